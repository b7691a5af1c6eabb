import type { OverlayOptions, Sharp } from 'sharp';
import { sharp } from './load-sharp.ts';

export interface Size {
  width: number;
  height: number;
}

/** Pixels in sRGB, with alpha if there are four channels. */
export interface Raster extends Size {
  data: Buffer;
  channels: 1 | 2 | 3 | 4;
}

export async function toRaster(image: Sharp): Promise<Raster> {
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height, channels: info.channels };
}

export const toSharp = ({ data, ...raw }: Raster): Sharp => sharp(data, { raw });

export const createCanvas = ({ width, height }: Size, background: string): Sharp =>
  sharp({ create: { width, height, channels: 3, background } });

export function placeAt({ data, ...raw }: Raster, left: number, top: number): OverlayOptions {
  return { input: data, raw, left: Math.round(left), top: Math.round(top) };
}

export const placeCentred = (raster: Raster, on: Size): OverlayOptions =>
  placeAt(raster, (on.width - raster.width) / 2, (on.height - raster.height) / 2);

/** A filled rectangle with antialiased round corners. A square with the largest radius gives a circle. */
export function drawRoundedRect({ width, height }: Size, radius: number, colour: string): Raster {
  const data = Buffer.alloc(width * height * 4, `${colour.slice(1)}ff`, 'hex');
  const cornerRadius = Math.min(radius, width / 2, height / 2);
  const distanceIntoCorner = (position: number, length: number) =>
    Math.max(0, Math.abs(position + 0.5 - length / 2) - (length / 2 - cornerRadius));
  for (let y = 0; y < height; y++) {
    const dy = distanceIntoCorner(y, height);
    for (let x = 0; x < width / 2 && dy > 0; x++) {
      const inside = cornerRadius + 0.5 - Math.sqrt(distanceIntoCorner(x, width) ** 2 + dy ** 2);
      if (inside >= 1) break;
      const alpha = 255 * Math.max(0, inside);
      data[(y * width + x) * 4 + 3] = alpha;
      data[(y * width + width - 1 - x) * 4 + 3] = alpha;
    }
  }
  return { data, width, height, channels: 4 };
}

/** Puts a rounded rectangle behind the raster, so that it is visible on any background. */
export function addBackingPlate(raster: Raster, colour: string, padding: number): Promise<Raster> {
  const size = { width: raster.width + 2 * padding, height: raster.height + 2 * padding };
  return toRaster(toSharp(drawRoundedRect(size, padding, colour)).composite([placeCentred(raster, size)]));
}

/** sharp writes baseline JPEG without metadata by default. Graphics keep full chroma, or coloured text would blur. */
export function encodeJpeg(image: Sharp, subject: 'photo' | 'graphic'): Promise<Buffer> {
  return image.jpeg({ quality: 90, chromaSubsampling: subject === 'photo' ? '4:2:0' : '4:4:4' }).toBuffer();
}
