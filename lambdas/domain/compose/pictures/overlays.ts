import type { OverlayOptions } from 'sharp';
import { drawText } from './draw-text.ts';
import { resizeLogo } from './logo-cache.ts';
import { chooseBackground, type Palette } from './palette.ts';
import { addBackingPlate, placeAt, type Raster, type Size } from './raster.ts';
import { STAMP_FONTS } from './register-fonts.ts';

/** The distance from the edges. It keeps overlays out of the area that the profile grid crops from a 4:5 post. */
const INSET = 48;
const PADDING = 14;

export async function drawCodeStamp(code: string, { text, background }: Palette): Promise<Raster> {
  const codeText = await drawText(code, { fonts: STAMP_FONTS, size: 30, colour: background, isBold: true }, 1000);
  return addBackingPlate(codeText, text, PADDING);
}

/** The code stamp on a photo, in the lower right corner. */
export const placeCodeStamp = (stamp: Raster, frame: Size): OverlayOptions =>
  placeAt(stamp, frame.width - INSET - stamp.width, frame.height - INSET - stamp.height);

/** The logo on a photo, in the lower left corner. */
export async function drawLogoOverlay(logo: Raster, frame: Size, { background }: Palette): Promise<OverlayOptions> {
  const overlay = await addBackingPlate(
    await resizeLogo(logo, { width: 220, height: 56 }),
    chooseBackground(logo, background),
    PADDING,
  );
  return placeAt(overlay, INSET, frame.height - INSET - overlay.height);
}
