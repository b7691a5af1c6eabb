import type { Sharp } from 'sharp';
import type { Raster } from './raster.ts';
import type { HdrEncoding } from './read-avif-hdr.ts';

/** The brightness of white paper in an HDR picture, in nits, by ITU-R BT.2408. */
const PAPER_WHITE = 203;
/** Light up to this share of paper white is kept as it is. Brighter light is compressed into the rest. */
const KNEE = 0.75;
const STEPS = 4095;

/** From a signal between 0 and 1 to nits, by ITU-R BT.2100. HLG is for a display of 1000 nits. */
const TO_NITS = {
  PQ(signal: number) {
    const power = signal ** (1 / 78.84375);
    return 10_000 * (Math.max(0, power - 0.8359375) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125);
  },
  HLG(signal: number) {
    const scene = signal <= 0.5 ? signal ** 2 / 3 : (Math.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return 1000 * scene ** 1.2;
  },
};

type Row = [number, number, number];
type Matrix = [Row, Row, Row];

const FROM_BT_2020: Matrix = [
  [1.6605, -0.5876, -0.0728],
  [-0.1246, 1.1329, -0.0083],
  [-0.0182, -0.1006, 1.1187],
];
/** From linear light to linear sRGB, by the code of the primaries: 1 is sRGB's own, and 12 is Display P3. */
const FROM_OTHER_PRIMARIES: Record<number, Matrix> = {
  1: [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ],
  12: [
    [1.2249, -0.2249, 0],
    [-0.0421, 1.0421, 0],
    [-0.0196, -0.0786, 1.0983],
  ],
};

const mix = (row: Row, r: number, g: number, b: number) => Math.max(0, row[0] * r + row[1] * g + row[2] * b);
const encodeSrgb = (light: number) => (light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055);
const compress = (light: number) => KNEE + ((1 - KNEE) * (light - KNEE)) / (light - KNEE + (1 - KNEE));

/** Decodes an HDR picture to sRGB. sharp ignores the encoding, and would show white as grey. */
export async function toneMap(image: Sharp, { transfer, primaries }: HdrEncoding): Promise<Raster> {
  const { data, info } = await image
    .toColourspace('rgb16')
    .raw({ depth: 'ushort' })
    .toBuffer({ resolveWithObject: true });
  const { width, height, channels } = info;
  const signals = new Uint16Array(data.buffer, data.byteOffset, data.length / 2);
  const lights = Float32Array.from({ length: STEPS + 1 }, (_, step) => TO_NITS[transfer](step / STEPS) / PAPER_WHITE);
  const levels = Uint8Array.from({ length: STEPS + 1 }, (_, step) => Math.round(255 * encodeSrgb(step / STEPS)));
  const lightAt = (index: number) => lights[(signals[index] ?? 0) >> 4] ?? 0;
  const [toRed, toGreen, toBlue] = FROM_OTHER_PRIMARIES[primaries] ?? FROM_BT_2020;

  const pixels = Buffer.alloc(signals.length);
  for (let index = 0; index < signals.length; index += channels) {
    const [r, g, b] = [lightAt(index), lightAt(index + 1), lightAt(index + 2)];
    const [red, green, blue] = [mix(toRed, r, g, b), mix(toGreen, r, g, b), mix(toBlue, r, g, b)];
    // One factor for the three channels keeps the hue of a highlight.
    const peak = Math.max(red, green, blue);
    const scale = STEPS * (peak > KNEE ? compress(peak) / peak : 1);
    pixels[index] = levels[Math.round(red * scale)] ?? 255;
    pixels[index + 1] = levels[Math.round(green * scale)] ?? 255;
    pixels[index + 2] = levels[Math.round(blue * scale)] ?? 255;
    if (channels === 4) pixels[index + 3] = (signals[index + 3] ?? 0) >> 8;
  }
  return { data: pixels, width, height, channels };
}
