import sharp, { type Region, type Sharp } from 'sharp';
import { expect } from 'vitest';

export type Rgb = [number, number, number];

export const RED: Rgb = [200, 60, 50];
export const BLUE: Rgb = [20, 40, 160];
export const WHITE: Rgb = [255, 255, 255];

export const solidImage = (width: number, height: number, [r, g, b]: Rgb = RED): Sharp =>
  sharp({ create: { width, height, channels: 3, background: { r, g, b } } });

export const png = (width: number, height: number, colour?: Rgb) => solidImage(width, height, colour).png().toBuffer();

/** A block of colour in the middle of a transparent square. */
export const cutOut = (colour: Rgb) =>
  solidImage(200, 200, colour)
    .extend({ top: 200, bottom: 200, left: 200, right: 200, background: '#00000000' })
    .png()
    .toBuffer();

export async function sizeOf(jpeg: Buffer): Promise<[number, number]> {
  const { width, height } = await sharp(jpeg).metadata();
  return [width, height];
}

const isNear = (pixel: ArrayLike<number>, colour: Rgb, tolerance: number) =>
  colour.every((value, channel) => Math.abs(value - (pixel[channel] ?? 0)) <= tolerance);

export async function pixelAt(jpeg: Buffer, left: number, top: number): Promise<number[]> {
  return [...(await sharp(jpeg).extract({ left, top, width: 1, height: 1 }).raw().toBuffer())];
}

export async function expectColour(jpeg: Buffer, left: number, top: number, colour: Rgb, tolerance = 4) {
  const pixel = await pixelAt(jpeg, left, top);
  expect(isNear(pixel, colour, tolerance), `${pixel} at ${left},${top} should be ${colour}`).toBe(true);
}

/** How many pixels have about this colour, and the box around them. */
export async function find(
  jpeg: Buffer,
  colour: Rgb,
  { tolerance = 24, region }: { tolerance?: number; region?: Region } = {},
) {
  const image = region ? sharp(jpeg).extract(region) : sharp(jpeg);
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  const found = { count: 0, left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (let index = 0; index < data.length; index += 3) {
    if (Math.abs((data[index] ?? 0) - colour[0]) > tolerance) continue;
    if (!isNear([data[index] ?? 0, data[index + 1] ?? 0, data[index + 2] ?? 0], colour, tolerance)) continue;
    const [x, y] = [(index / 3) % info.width, Math.floor(index / 3 / info.width)];
    found.count++;
    found.left = Math.min(found.left, x);
    found.right = Math.max(found.right, x);
    found.top = Math.min(found.top, y);
    found.bottom = y;
  }
  return found;
}

export async function expectValidForInstagram(jpeg: Buffer): Promise<void> {
  const { width, height, ...rest } = await sharp(jpeg).metadata();
  expect(rest).toMatchObject({ format: 'jpeg', space: 'srgb', channels: 3, isProgressive: false });
  expect([rest.exif, rest.xmp, rest.icc, rest.orientation].filter(Boolean)).toEqual([]);
  expect(width).toBe(1080);
  expect(width / height).toBeGreaterThanOrEqual(4 / 5);
  expect(width / height).toBeLessThanOrEqual(1.91);
  expect(jpeg.length).toBeLessThan(8e6);
}

export const permanentError = (message: RegExp) => ({ kind: 'permanent', message: expect.stringMatching(message) });
