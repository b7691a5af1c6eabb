import { colord, type RgbColor } from 'colord';
import type { Raster } from './raster.ts';

const [WHITE, BLACK, CHARCOAL] = ['#ffffff', '#000000', '#1c1c1e'];
/** WCAG's least contrast for text. */
const LEGIBLE = 4.5;
/** Below this a shape melts into its ground. */
const VISIBLE = 1.6;

/** Each is `#rrggbb`. */
export interface Palette {
  background: string;
  text: string;
  /** For what stands behind the title in rank. */
  quiet: string;
}

type Colour = string | RgbColor;

function luminance(colour: Colour): number {
  const { r, g, b } = typeof colour === 'string' ? colord(colour).toRgb() : colour;
  const linear = (value: number) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);
}

export function contrast(one: Colour, other: Colour): number {
  const ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

export function mix(from: string, to: string, share: number): string {
  const [a, b] = [colord(from).toRgb(), colord(to).toRgb()];
  const part = (channel: 'r' | 'g' | 'b') => a[channel] + (b[channel] - a[channel]) * share;
  return colord({ r: part('r'), g: part('g'), b: part('b') }).toHex();
}

const opposite = (ground: string) => (contrast(ground, WHITE) >= contrast(ground, BLACK) ? WHITE : BLACK);

/** The colour, taken towards white or black as far as it needs. One that is far off is given up. */
function legible(colour: string, ground: string): string {
  const nearby = [0, 0.1, 0.2, 0.3].map((share) => mix(colour, opposite(ground), share));
  return [...nearby, CHARCOAL].find((each) => contrast(each, ground) >= LEGIBLE) ?? opposite(ground);
}

const solid = (colour: string) => colord(colour).alpha(1).toHex();

export function paletteOf(wantedBackground = WHITE, wantedText?: string): Palette {
  const background = solid(wantedBackground);
  const text = legible(solid(wantedText ?? background), background);
  const quiet = mix(text, background, 0.2);
  return { background, text, quiet: contrast(quiet, background) >= LEGIBLE ? quiet : text };
}

/** A faint variant of the background, on which the text still reads. A tint would turn a dark one muddy. */
export function wash({ background, quiet }: Palette, tint: string): string {
  const isDark = opposite(background) === WHITE;
  const faint = isDark ? colord(background).lighten(0.05).toHex() : mix(background, tint, 0.1);
  return contrast(faint, quiet) >= LEGIBLE ? faint : mix(background, isDark ? BLACK : WHITE, 0.14);
}

/** Some thousands of the pixels, without the clear ones, and what share of all they are. */
function inkOf({ data, channels }: Raster): { ink: RgbColor[]; share: number } {
  // An odd step does not keep to the same few columns.
  const step = channels * (Math.floor(data.length / channels / 4000) | 1);
  const ink: RgbColor[] = [];
  for (let index = 0; index < data.length; index += step) {
    const [r = 0, g = 0, b = 0, alpha = 255] = data.subarray(index, index + channels);
    if (alpha > 127) ink.push({ r, g, b });
  }
  return { ink, share: ink.length / Math.ceil(data.length / step) };
}

/** What to lay a picture on: the background, unless the picture is a cut-out that would vanish there. */
export function groundFor(raster: Raster, background: string): string {
  if (raster.channels < 4) return background;
  const { ink, share } = inkOf(raster);
  if (share > 0.75) return background;
  const lostOn = (ground: string) => ink.filter((pixel) => contrast(pixel, ground) < VISIBLE).length;
  const other = opposite(background) === WHITE ? WHITE : CHARCOAL;
  const lost = lostOn(background);
  return lost > ink.length / 4 && lostOn(other) < lost / 2 ? other : background;
}

/** The logo's commonest strong colour that shows on the background, or else the text's. */
export function accentOf({ background, text }: Palette, logo: Raster | undefined): string {
  const { ink } = logo ? inkOf(logo) : { ink: [] };
  const byHue: RgbColor[][] = Array.from({ length: 13 }, () => []);
  for (const pixel of ink) {
    const { h, s, v } = colord(pixel).toHsv();
    if (s > 40 && v > 35 && contrast(pixel, background) >= VISIBLE) byHue[Math.floor(h / 30)]?.push(pixel);
  }
  const [commonest = []] = byHue.sort((a, b) => b.length - a.length);
  const middle = commonest.sort((a, b) => luminance(a) - luminance(b))[commonest.length >> 1];
  return middle && commonest.length > ink.length / 30 ? colord(middle).toHex() : text;
}
