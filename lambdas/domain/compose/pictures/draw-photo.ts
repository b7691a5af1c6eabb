import type { OverlayOptions, Sharp } from 'sharp';
import type { Content } from '../../job/content.ts';
import { decodePicture, type Picture } from './decode-picture.ts';
import { fillsFrame, MAX_THIN_SHARE, paddingShare, scaleToFit } from './frame-size.ts';
import { chooseBackground } from './palette.ts';
import { createCanvas, encodeJpeg, placeCentred, type Raster, type Size, toRaster, toSharp } from './raster.ts';

export interface PhotoStyle {
  frame: Size;
  fit: Content['style']['fit'];
  background: string;
  /** The logo and the code stamp. */
  overlays: OverlayOptions[];
}

/**
 * Blurs a small copy and enlarges it, which is much faster than blurring at full size. The result is dimmed so that the
 * photo stands out.
 */
async function drawBlurredBackground(photo: Raster, frame: Size): Promise<Sharp> {
  const small = toSharp(photo).resize(frame.width >> 3, frame.height >> 3);
  return toSharp(await toRaster(small.blur(6).linear(0.82))).resize({ ...frame, fit: 'fill' });
}

/** Continues the photo's outermost pixels to the frame's sides. The blur keeps them from showing as stripes. */
async function drawExtendedEdges(photo: Raster, frame: Size): Promise<Sharp> {
  const [across, down] = [frame.width - photo.width, frame.height - photo.height];
  const [left, top] = [Math.round(across / 2), Math.round(down / 2)];
  const margins = { left, top, right: across - left, bottom: down - top };
  const extended = await toRaster(toSharp(photo).extend({ ...margins, extendWith: 'copy' }));
  return toSharp(await toRaster(toSharp(extended).blur(3)));
}

function drawBehind(photo: Raster, frame: Size, fit: PhotoStyle['fit'], colour: string): Sharp | Promise<Sharp> {
  if (fit === 'blur') return drawBlurredBackground(photo, frame);
  return paddingShare(photo, frame) < MAX_THIN_SHARE ? drawExtendedEdges(photo, frame) : createCanvas(frame, colour);
}

export async function drawPhoto(picture: Picture, { frame, fit, background, overlays }: PhotoStyle): Promise<Buffer> {
  const isFull = fit === 'crop' || fillsFrame(picture, frame);
  const decoded = await decodePicture(picture, isFull ? frame : scaleToFit(picture, frame));
  const backdrop = chooseBackground(decoded, background);
  const photo = decoded.channels < 4 ? decoded : await toRaster(toSharp(decoded).flatten({ background: backdrop }));

  const subject = picture.isJpeg ? 'photo' : 'graphic';
  if (isFull) return encodeJpeg(toSharp(photo).composite(overlays), subject);
  const canvas = await drawBehind(photo, frame, fit, backdrop);
  return encodeJpeg(canvas.composite([placeCentred(photo, frame), ...overlays]), subject);
}
