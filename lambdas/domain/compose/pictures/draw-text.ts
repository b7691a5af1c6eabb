import { isRightToLeft, LEFT_TO_RIGHT_MARK, markLeftToRightRuns, RIGHT_TO_LEFT_MARK } from '../text/text-direction.ts';
import { EMOJI_FAMILY } from './font-files.ts';
import { markLineBreaks, NO_BREAK_SPACE } from './line-breaks.ts';
import { sharp } from './load-sharp.ts';
import { type Raster, type Size, toRaster } from './raster.ts';
import { type FontFamily, registerFonts } from './register-fonts.ts';

export interface TextStyle {
  fonts: FontFamily[];
  /** In pixels. */
  size: number;
  colour: string;
  isBold?: boolean;
  /** The distance between lines, as a multiple of `size`. */
  lineHeight?: number;
  /** A language tag. Some fonts have special forms for a language, such as Bulgarian or Urdu. */
  language?: string;
  /** The pixels kept below the last baseline, so that the gap under the text does not depend on letters such as g. */
  descent?: number;
}

const PANGO_UNITS = 1024;
/** Scripts whose letters or accents are taller than Latin ones, and so need more line height. */
const TALL_SCRIPT = /[^\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{Script=Common}\p{Script=Inherited}]/u;
export const EMOJI = /\p{Emoji_Presentation}|\p{Emoji}(?:\ufe0f|\u20e3)|(?![©®™])\p{Extended_Pictographic}/u;
/** No text longer than this fits a card, so the rest need not be measured. */
const MAX_GRAPHEMES = 900;
/** The space between paragraphs, as a multiple of the font size. */
const PARAGRAPH_GAP = 0.65;

const segmenter = new Intl.Segmenter();
export const splitGraphemes = (text: string): string[] => Array.from(segmenter.segment(text), ({ segment }) => segment);

function escapeText(text: string): string {
  const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  if (!EMOJI.test(escaped)) return escaped;
  // Name the font for each emoji. Otherwise Pango draws the next space in the emoji font, where it is too wide.
  return splitGraphemes(escaped)
    .map((grapheme) => (EMOJI.test(grapheme) ? `<span face="${EMOJI_FAMILY}" size="88%">${grapheme}</span>` : grapheme))
    .join('');
}

const chooseLineHeight = (text: string, { isBold, lineHeight = 1.2 }: TextStyle): number =>
  Math.max(lineHeight, TALL_SCRIPT.test(text) ? (isBold ? 1.36 : 1.55) : 0);

function toPangoMarkup(text: string, style: TextStyle): string {
  const { size, colour, isBold, language = 'en' } = style;
  const heightOf = (factor: number) => `line_height="${Math.round(size * factor * PANGO_UNITS)}"`;
  const height = heightOf(chooseLineHeight(text, style));
  const [direction, ordered] = isRightToLeft(text)
    ? [RIGHT_TO_LEFT_MARK, markLeftToRightRuns(text, NO_BREAK_SPACE)]
    : [LEFT_TO_RIGHT_MARK, text];
  const lines = markLineBreaks(ordered, { keepsWordsWhole: isBold === true })
    .split('\n')
    .map((line) =>
      line
        ? `<span ${height}>${direction}${escapeText(line)}</span>`
        : `<span size="10%" ${heightOf(PARAGRAPH_GAP)}> </span>`,
    );
  const attributes = `color="${colour}" weight="${isBold ? 700 : 400}" lang="${language}" insert_hyphens="false"`;
  return `<span ${attributes}>${lines.join('\n')}</span>`;
}

/** Removes the last line, which holds only a full stop. Keeps `descent` pixels below the baseline, and all glyphs. */
function removeMarkerLine(raster: Raster, size: number, lineHeight: number, descent: number): Raster {
  const rowBytes = raster.width * raster.channels;
  const aboveMarker = raster.data.subarray(0, Math.max(1, raster.height - Math.ceil(size * 0.3)) * rowBytes);
  const lastInk = aboveMarker.findLastIndex((value, index) => index % 4 === 3 && value > 0);
  const baseline = Math.round(raster.height - size * lineHeight);
  const height = Math.max(baseline + descent, Math.floor(lastInk / rowBytes) + 1);
  return { ...raster, height, data: Buffer.concat([aboveMarker], height * rowBytes) };
}

/** Draws text wrapped at `width`, and crops the result to the glyphs. The text must not be blank. */
export async function drawText(text: string, style: TextStyle, width: number, mayBreakWords = true): Promise<Raster> {
  await registerFonts(style.fonts);
  const font = `${style.fonts.map(({ family }) => family).join(',')}, ${style.size}`;
  const wrap = mayBreakWords ? 'word-char' : 'word';
  const { size, descent } = style;
  // sharp does not report the baseline. A full stop on an extra line is exactly one line height below the baseline.
  const markup = toPangoMarkup(descent === undefined ? text : `${text}\n.`, style);
  const raster = await toRaster(sharp({ text: { text: markup, font, width, wrap, dpi: 72, rgba: true } }));
  return descent === undefined ? raster : removeMarkerLine(raster, size, chooseLineHeight(text, style), descent);
}

/**
 * Finds the largest of `count` drawings that fits the box. A higher index must give a larger drawing. The search tries
 * the guess and its neighbour, and then halves the rest.
 */
async function findLargestThatFits(count: number, guess: number, box: Size, draw: (index: number) => Promise<Raster>) {
  let best: Raster | undefined;
  for (let low = 0, high = count - 1, next = guess; low <= high; ) {
    const block = await draw(next);
    // Glyphs may extend a few pixels past the wrap width.
    const fits = block.height <= box.height && block.width <= box.width + 12;
    if (fits) [best, low] = [block, next + 1];
    else high = next - 1;
    next = next === guess ? next + (fits ? 1 : -1) : (low + high) >> 1;
  }
  return best;
}

/** Keeps up to `count` graphemes and adds an ellipsis. Cuts at a space if there is one near the end. */
function truncateGraphemes(graphemes: string[], count: number): string {
  if (count >= graphemes.length) return graphemes.join('');
  const space = graphemes.findLastIndex((grapheme, index) => index <= count && /\s/.test(grapheme));
  const kept = graphemes.slice(0, space > 0 && count - space < 16 ? space : count).join('');
  return `${kept.replace(/[\s.,:;،、。…–—-]+$/u, '')}…`;
}

/** Font sizes in ascending order. */
export type Sizes = [number, ...number[]];
export type UnsizedStyle = Omit<TextStyle, 'size'>;

/** Draws the whole text at the largest size that fits the box without breaking a word, if there is such a size. */
export async function fitWholeText(text: string, style: UnsizedStyle, sizes: Sizes, box: Size) {
  const { length } = splitGraphemes(text);
  const sizesFor = (letterArea: number) =>
    sizes.filter((size) => length * letterArea * size ** 2 < box.width * box.height);
  // Even narrow letters take a fifth of a square each, so larger sizes need not be tried. Most take two thirds.
  const possible = sizesFor(1 / 5);
  const guess = Math.max(0, sizesFor(2 / 3).length - 1);
  if (length === 0 || length > MAX_GRAPHEMES) return undefined;
  const draw = (index: number) => drawText(text, { ...style, size: possible[index] ?? sizes[0] }, box.width, false);
  return findLargestThatFits(possible.length, guess, box, draw);
}

/** Like `fitWholeText`, but if no size fits, draws as much text as fits at the smallest size. */
export async function fitText(text: string, style: UnsizedStyle, sizes: Sizes, box: Size): Promise<Raster | undefined> {
  const graphemes = splitGraphemes(text).slice(0, MAX_GRAPHEMES + 1);
  const drawTruncated = (index: number) =>
    drawText(truncateGraphemes(graphemes, index + 1), { ...style, size: sizes[0] }, box.width);
  const count = Math.min(graphemes.length, MAX_GRAPHEMES);
  return (await fitWholeText(text, style, sizes, box)) ?? findLargestThatFits(count, count - 1, box, drawTruncated);
}
