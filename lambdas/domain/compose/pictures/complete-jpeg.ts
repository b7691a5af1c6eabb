import type { Picture } from './decode-picture.ts';
import { sharp } from './load-sharp.ts';

const START_OF_SCAN = Buffer.from([0xff, 0xda]);
const END_OF_IMAGE = Buffer.from([0xff, 0xd9]);

/** Adds the end marker to a JPEG that lacks nothing else. With the marker, missing pixels cause only a warning. */
export async function completeJpeg(picture: Picture): Promise<Picture> {
  const { bytes, limits } = picture;
  if (bytes.lastIndexOf(END_OF_IMAGE) > bytes.lastIndexOf(START_OF_SCAN)) return picture;
  const completed = Buffer.concat([bytes, END_OF_IMAGE]);
  // Reading the last pixel decodes every row. A reduced copy can leave the last rows unread.
  const decode = async () => {
    const image = sharp(completed, { failOn: 'warning', limitInputPixels: false });
    const { width, height } = await image.metadata();
    await image
      .extract({ left: width - 1, top: height - 1, width: 1, height: 1 })
      .raw()
      .toBuffer();
  };
  return limits
    .limitLargeDecodes(() => limits.limitDecodes(decode))
    .then(
      () => ({ ...picture, bytes: completed }),
      () => picture,
    );
}
