import type { Size } from './raster.ts';

const WIDTH = 1080;
/** The heights for Instagram's ratio limits, 1.91:1 and 4:5, rounded to stay within the limits. */
const [MIN_HEIGHT, MAX_HEIGHT] = [566, 1350];
/** Padding below this share of the frame looks like a mistake, so the picture is cropped slightly instead. */
export const MAX_CROPPED_SHARE = 0.02;
/** Padding below this share is too thin to look like a frame. A 3:4 photo leaves 6.25%. */
export const MAX_THIN_SHARE = 0.08;

/** The size of a story, and of a reel's cover. */
export const FULL_SCREEN: Size = { width: WIDTH, height: 1920 };

/** The profile grid shows the middle of a post, at this ratio. */
export const GRID_RATIO = 3 / 4;

/** The share of the frame that stays empty when the picture is scaled to fit. */
export function paddingShare(picture: Size, frame: Size): number {
  const stretch = picture.width / picture.height / (frame.width / frame.height);
  return 1 - Math.min(stretch, 1 / stretch);
}

export const fillsFrame = (picture: Size, frame: Size): boolean => paddingShare(picture, frame) < MAX_CROPPED_SHARE;

/**
 * Chooses the size that all slides of a post share: the one with the least total padding. That size always has the
 * ratio of one of the pictures, or the nearest ratio that Instagram allows. On a tie, the earlier picture wins.
 */
export function chooseFrame(pictures: Size[]): Size {
  const candidates = pictures.map(({ width, height }) => {
    const own = Math.round((WIDTH * height) / width);
    const frame = { width: WIDTH, height: Math.min(MAX_HEIGHT, Math.max(MIN_HEIGHT, own)) };
    return { frame, empty: pictures.reduce((sum, picture) => sum + paddingShare(picture, frame), 0) };
  });
  const least = Math.min(...candidates.map(({ empty }) => empty));
  return candidates.find(({ empty }) => empty < least + 0.001)?.frame ?? { width: WIDTH, height: MAX_HEIGHT };
}

/** The largest size that fits in the box and keeps the picture's ratio. */
export function scaleToFit({ width, height }: Size, box: Size): Size {
  const scale = Math.min(box.width / width, box.height / height);
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}
