import { FULL_SCREEN, GRID_RATIO } from './frame-size.ts';
import type { Size } from './raster.ts';

/** A picture's size, and the area in it that text may use. The area is centred between the sides. */
export interface Page {
  frame: Size;
  area: Size & { top: number };
}

const SIDE_MARGIN = 88;
const FULL_WIDTH = FULL_SCREEN.width - 2 * SIDE_MARGIN;

/**
 * On a square or taller slide, the text stays in the column that the profile grid shows. On a wide slide that column is
 * too narrow for text that can be read in the feed, so the text takes the whole width.
 */
export function feedPage(frame: Size): Page {
  const isWide = frame.height < frame.width;
  const width = isWide ? frame.width - 128 : Math.min(FULL_WIDTH, Math.round(frame.height * GRID_RATIO) - 56);
  const top = Math.round(Math.max(48, frame.height * 0.066));
  return { frame, area: { width, top, height: frame.height - 2 * top } };
}

/** The feed shows the middle square of a reel's cover, which is from 420 to 1500. */
export const REEL_COVER_PAGE: Page = { frame: FULL_SCREEN, area: { width: FULL_WIDTH, top: 460, height: 1000 } };

/** Instagram's own controls cover about 250 pixels at the top of a story, and 340 at the bottom. */
export const STORY_PAGE: Page = { frame: FULL_SCREEN, area: { width: FULL_WIDTH, top: 280, height: 1270 } };
