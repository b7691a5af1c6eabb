import { buffer } from 'node:stream/consumers';
import sharp from 'sharp';
import { messageOf, Setback } from '../job/setback.ts';
import type { Settings } from '../settings/schema.ts';
import type { Studio } from './studio.ts';

const WIDTH = 1080;
const [MIN_HEIGHT, MAX_HEIGHT] = [566, 1350];
const MAX_BYTES = 30 * 2 ** 20;

async function toJpeg(bytes: Buffer): Promise<Buffer> {
  const { width, height } = (await sharp(bytes).metadata()).autoOrient;
  const frame = Math.min(MAX_HEIGHT, Math.max(MIN_HEIGHT, Math.round((WIDTH * height) / width)));
  return sharp(bytes)
    .autoOrient()
    .resize(WIDTH, frame, { fit: 'contain', background: 'white' })
    .flatten({ background: 'white' })
    .jpeg({ quality: 90 })
    .toBuffer();
}

export interface StudioOptions {
  brand: Settings['brand'];
  /** What `brand.logo` and `brand.fonts` are relative to. */
  folder: string;
}

export function sharpStudio(_: StudioOptions): Studio {
  return {
    open: async ({ slides }, download) => ({
      async render(index) {
        const slide = slides[index];
        const bytes = await buffer(download(slide?.kind === 'photo' ? slide.source : '', MAX_BYTES));
        const jpeg = await toJpeg(bytes).catch((error: unknown) => {
          throw new Setback('permanent', `The picture cannot be read: ${messageOf(error)}`);
        });
        return { type: 'image/jpeg', size: jpeg.length, open: () => jpeg };
      },
      close: async () => {},
    }),
  };
}
