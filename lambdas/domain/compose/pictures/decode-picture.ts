import { BridgeError, messageOf } from '../../errors.ts';
import { describeReason, type Reason } from '../../language/reason.ts';
import { createFormatError, detectFormat, type Format } from './detect-format.ts';
import { sharp } from './load-sharp.ts';
import type { PictureLimits } from './picture-limits.ts';
import { type Raster, type Size, toRaster } from './raster.ts';
import { type HdrEncoding, readAvifHdr } from './read-avif-hdr.ts';
import { toneMap } from './tone-map.ts';

const MAX_SIDE = 30_000;
const FORMATS: (Format | undefined)[] = ['JPEG', 'PNG', 'WebP', 'AVIF', 'GIF'];

/** Many cameras write JPEGs that look fine but cause a warning, so only errors fail. A truncated file is an error. */
const READ_OPTIONS = { failOn: 'error', autoOrient: true, limitInputPixels: false } as const;

/** A picture whose format and size have been checked. The width and height are those after EXIF rotation. */
export interface Picture extends Size {
  /** The picture's name in error messages. */
  label: Reason;
  bytes: Buffer;
  isJpeg: boolean;
  hdr: HdrEncoding | undefined;
  /** Whether the decoder works row by row. Such a decoder needs little memory at any size. */
  decodesByRow: boolean;
  limits: PictureLimits;
}

function damagedFileError(label: Reason, cause: unknown): BridgeError {
  const [detail] = messageOf(cause).split('\n');
  return new BridgeError(
    'permanent',
    `${describeReason(label)} is damaged or incomplete (${detail}). Replace the file, then retry.`,
    {
      cause,
      reason: { code: 'fileDamaged', file: label },
    },
  );
}

function checkSize({ label, width, height, limits }: Picture, megapixels: number): void {
  const hasTooManyPixels = width * height > megapixels * 1e6;
  if (!hasTooManyPixels && Math.max(width, height) <= MAX_SIDE) return;
  const limit = `${megapixels} megapixels and ${MAX_SIDE} pixels a side`;
  const fix = `Use a smaller copy${hasTooManyPixels && limits.isReduced ? ', or raise the setting publisherMemory' : ''}.`;
  throw new BridgeError(
    'permanent',
    `${describeReason(label)} is ${width} × ${height}, over the limit of ${limit}. ${fix}`,
    { reason: { code: 'fileTooLarge', file: label } },
  );
}

export async function inspectPicture(bytes: Buffer, label: Reason, limits: PictureLimits): Promise<Picture> {
  const format = detectFormat(bytes);
  if (!FORMATS.includes(format))
    throw createFormatError(bytes, label, 'A picture must be JPEG, PNG, WebP, AVIF or GIF.');
  const { autoOrient, isProgressive, depth, hdr } = await sharp(bytes, READ_OPTIONS)
    .metadata()
    .then((metadata) => ({ ...metadata, hdr: format === 'AVIF' ? readAvifHdr(bytes) : undefined }))
    .catch((error: unknown) => Promise.reject(damagedFileError(label, error)));
  const { width, height } = autoOrient;
  const isJpeg = format === 'JPEG';
  const decodesByRow = (isJpeg || format === 'PNG') && !isProgressive;
  const picture = { label, bytes, width, height, isJpeg, hdr, decodesByRow, limits };
  const avifMegapixels = depth === 'uchar' ? limits.avifMegapixels : limits.deepAvifMegapixels;
  checkSize(picture, format === 'AVIF' ? avifMegapixels : limits.megapixels);
  return picture;
}

const LARGE_PICTURE_PIXELS = 13e6;

/** Decodes the picture, or an animation's first frame, at exactly this size. Any excess is cropped evenly. */
export function decodePicture(picture: Picture, size: Size): Promise<Raster> {
  const { hdr } = picture;
  const image = sharp(picture.bytes, { ...READ_OPTIONS, ignoreIcc: hdr !== undefined });
  const scale = Math.max(size.width / picture.width, size.height / picture.height);
  // Crop before enlarging. Otherwise a thin strip would first grow to millions of rows.
  if (scale > 1) {
    const [width, height] = [Math.round(size.width / scale) || 1, Math.round(size.height / scale) || 1];
    image.extract({ width, height, left: (picture.width - width) >> 1, top: (picture.height - height) >> 1 });
  }
  image.resize(size.width, size.height, { fit: 'cover' });

  const { limitDecodes, limitLargeDecodes } = picture.limits;
  const run = () => limitDecodes(() => (hdr ? toneMap(image, hdr) : toRaster(image)));
  const needsLittleMemory = picture.decodesByRow || picture.width * picture.height < LARGE_PICTURE_PIXELS;
  return (needsLittleMemory ? run() : limitLargeDecodes(run)).catch((error: unknown) =>
    Promise.reject(damagedFileError(picture.label, error)),
  );
}
