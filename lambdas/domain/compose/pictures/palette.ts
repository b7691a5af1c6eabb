import { colord, extend, type RgbColor } from 'colord';
import a11yPlugin from 'colord/plugins/a11y';
import mixPlugin from 'colord/plugins/mix';
import type { Raster } from './raster.ts';

extend([a11yPlugin, mixPlugin]);

const [WHITE, BLACK, CHARCOAL, GREY] = ['#ffffff', '#000000', '#1c1c1e', '#808080'];
/** WCAG's least contrast for text. */
const MIN_TEXT_CONTRAST = 4.5;
/** Below this contrast, a shape is hard to see against its background. */
const MIN_SHAPE_CONTRAST = 1.6;
/** WCAG's least contrast for large text. */
const MIN_LETTERING_CONTRAST = 3;
const MIN_VIVID_CONTRAST = 2.2;

/** Each is `#rrggbb`. */
export interface Palette {
  background: string;
  text: string;
  /** The colour of the excerpt and the forum's name. */
  secondaryText: string;
}

type Colour = string | RgbColor;

export const contrastRatio = (one: Colour, other: Colour): number => colord(one).contrast(other);

const mixColours = (from: string, to: string, share: number) => colord(from).mix(to, share, 'rgb').toHex();

const pickBlackOrWhite = (background: string) =>
  contrastRatio(background, WHITE) >= contrastRatio(background, BLACK) ? WHITE : BLACK;

/**
 * Moves a text colour up to 30% towards white or black until it is readable. If that is not enough, uses charcoal,
 * black or white.
 */
function makeReadable(colour: string, background: string): string {
  const nearby = [0, 0.1, 0.2, 0.3].map((share) => mixColours(colour, pickBlackOrWhite(background), share));
  return (
    [...nearby, CHARCOAL].find((each) => contrastRatio(each, background) >= MIN_TEXT_CONTRAST) ??
    pickBlackOrWhite(background)
  );
}

const removeAlpha = (colour: string) => colord(colour).alpha(1).toHex();

export function createPalette(wantedBackground = WHITE, wantedText?: string): Palette {
  const background = removeAlpha(wantedBackground);
  const text = makeReadable(removeAlpha(wantedText ?? background), background);
  const secondaryText = mixColours(text, background, 0.2);
  return {
    background,
    text,
    secondaryText: contrastRatio(secondaryText, background) >= MIN_TEXT_CONTRAST ? secondaryText : text,
  };
}

/**
 * A faint variant of the background on which text is still readable. A dark background is lightened instead of tinted,
 * because a tint makes it look dirty.
 */
export function tintBackground({ background, secondaryText }: Palette, tint: string): string {
  const isDark = pickBlackOrWhite(background) === WHITE;
  const faint = isDark ? colord(background).lighten(0.05).toHex() : mixColours(background, tint, 0.1);
  return contrastRatio(faint, secondaryText) >= MIN_TEXT_CONTRAST
    ? faint
    : mixColours(background, isDark ? BLACK : WHITE, 0.14);
}

/** Keeps about `count` items, evenly spaced. Comparing colours is slow, and a few hundred pixels are enough. */
function thinOut<Item>(items: Item[], count: number): Item[] {
  const step = Math.floor(items.length / count) | 1;
  return items.filter((_, index) => index % step === 0);
}

/** Samples a few thousand pixels. Returns the opaque ones, and their share of the sample. */
function sampleOpaquePixels({ data, channels }: Raster): { opaquePixels: RgbColor[]; share: number } {
  // An odd step avoids sampling the same few columns in every row.
  const step = channels * (Math.floor(data.length / channels / 4000) | 1);
  const opaquePixels: RgbColor[] = [];
  for (let index = 0; index < data.length; index += step) {
    const [r = 0, g = 0, b = 0, alpha = 255] = data.subarray(index, index + channels);
    if (alpha > 127) opaquePixels.push({ r, g, b });
  }
  return { opaquePixels, share: opaquePixels.length / Math.ceil(data.length / step) };
}

/** Samples the opaque pixels that have a transparent pixel, or the picture's border, to their left or right. */
function sampleOutline({ data, width, height }: Raster): { outline: RgbColor[]; perRow: number } {
  const rowStep = Math.ceil(height / 100);
  const offsets: number[] = [];
  for (let y = 0; y < height; y += rowStep) {
    const isOpaque = (x: number) => x >= 0 && x < width && (data[(y * width + x) * 4 + 3] ?? 0) > 127;
    for (let x = 0; x < width; x++) {
      if (isOpaque(x) && !(isOpaque(x - 1) && isOpaque(x + 1))) offsets.push((y * width + x) * 4);
    }
  }
  const outline = thinOut(offsets, 300).map((offset) => ({
    r: data[offset] ?? 0,
    g: data[offset + 1] ?? 0,
    b: data[offset + 2] ?? 0,
  }));
  return { outline, perRow: offsets.length / Math.ceil(height / rowStep) };
}

/** How hard a pixel is to see, from 0 to 1. A vivid colour also stands out by its hue, so it needs less contrast. */
function rateHidden(pixel: RgbColor, background: string): number {
  const isVivid = Math.max(pixel.r, pixel.g, pixel.b) - Math.min(pixel.r, pixel.g, pixel.b) > 100;
  const contrast = contrastRatio(pixel, background);
  if (isVivid && colord(pixel).isLight()) return contrast < MIN_SHAPE_CONTRAST ? 0.25 : 0;
  return contrast < (isVivid ? MIN_VIVID_CONTRAST : MIN_LETTERING_CONTRAST) ? 1 : 0;
}

/**
 * Returns the background, or a neutral colour if a partly transparent picture would be hard to see on it. The picture's
 * outline decides, and not its area, because lettering has a long outline and a small area.
 */
export function chooseBackground(raster: Raster, background: string): string {
  if (raster.channels < 4) return background;
  const { outline, perRow } = sampleOutline(raster);
  const isOneSolidShape = perRow < 2.1 && sampleOpaquePixels(raster).share > 0.75;
  if (isOneSolidShape) return background;

  const hiddenShareOn = (colour: string) =>
    outline.reduce((sum, pixel) => sum + rateHidden(pixel, colour), 0) / Math.max(1, outline.length);
  let best = { colour: background, hidden: hiddenShareOn(background) };
  // Grey is for a picture that has both black and white lettering.
  for (const colour of [WHITE, CHARCOAL, GREY]) {
    if (best.hidden < (best.colour === background ? 0.08 : 0.25)) break;
    const hidden = hiddenShareOn(colour);
    if (hidden < best.hidden * 0.75) best = { colour, hidden };
  }
  return best.colour;
}

/** The logo's most common saturated colour that is visible on the background. */
function findLogoColour(logo: Raster | undefined, background: string): string | undefined {
  const { opaquePixels } = logo ? sampleOpaquePixels(logo) : { opaquePixels: [] };
  const byHue: { pixel: RgbColor; brightness: number }[][] = Array.from({ length: 13 }, () => []);
  const sample = thinOut(opaquePixels, 300);
  for (const pixel of sample) {
    const { h, s, v } = colord(pixel).toHsv();
    if (s > 40 && v > 35 && contrastRatio(pixel, background) >= MIN_SHAPE_CONTRAST)
      byHue[Math.floor(h / 30)]?.push({ pixel, brightness: colord(pixel).brightness() });
  }
  const [commonest = []] = byHue.sort((a, b) => b.length - a.length);
  const median = commonest.sort((a, b) => a.brightness - b.brightness)[commonest.length >> 1];
  return median && commonest.length > sample.length / 30 ? colord(median.pixel).toHex() : undefined;
}

function isNeutral(colour: string): boolean {
  const { r, g, b } = colord(colour).toRgb();
  return Math.max(r, g, b) - Math.min(r, g, b) < 32;
}

/**
 * The logo's colour comes first. A card that would be all grey takes the category's colour, darkened or lightened until
 * it is visible. Any other card uses its text colour, because a category's colour could clash with the brand.
 */
export function chooseAccent({ background, text }: Palette, logo: Raster | undefined, category?: string): string {
  const isGrey = isNeutral(background) && isNeutral(text);
  const shades =
    category && isGrey && !isNeutral(category)
      ? [0, 0.1, 0.2, 0.3, 0.4].map((share) => mixColours(category, pickBlackOrWhite(background), share))
      : [];
  const visible = shades.find((shade) => contrastRatio(shade, background) >= MIN_VIVID_CONTRAST);
  return findLogoColour(logo, background) ?? visible ?? text;
}
