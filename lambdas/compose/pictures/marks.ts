import type { OverlayOptions } from 'sharp';
import { STAMP_FONTS } from './fonts.ts';
import { shrunk } from './logo.ts';
import { groundFor, type Palette } from './palette.ts';
import { at, plated, type Raster, type Size } from './raster.ts';
import { typeset } from './typeset.ts';

/** Clear of what the profile grid cuts from a 4:5 post. */
const INSET = 48;
const PADDING = 14;

/** The post's code, in the lower right corner. */
export async function stamp(code: string, frame: Size, { text, background }: Palette): Promise<OverlayOptions> {
  const letters = await typeset(code, { fonts: STAMP_FONTS, size: 30, colour: background, isBold: true }, frame.width);
  const mark = await plated(letters, text, PADDING);
  return at(mark, frame.width - INSET - mark.width, frame.height - INSET - mark.height);
}

/** The logo on a photo, in the lower left corner. */
export async function badge(logo: Raster, frame: Size, { background }: Palette): Promise<OverlayOptions> {
  const mark = await plated(await shrunk(logo, { width: 220, height: 56 }), groundFor(logo, background), PADDING);
  return at(mark, INSET, frame.height - INSET - mark.height);
}
