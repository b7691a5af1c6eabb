import { isRightToLeft } from '../text/text-direction.ts';
import { type Block, shift } from './block.ts';
import { fitText, fitWholeText, type Sizes, type UnsizedStyle } from './draw-text.ts';
import type { FontCoverage } from './font-coverage.ts';
import type { Raster, Size } from './raster.ts';

export type Look = Pick<UnsizedStyle, 'colour' | 'isBold' | 'lineHeight' | 'descent'>;
/** What happens to a text that does not fit. */
export type Overflow = 'cut' | 'omit';

/** Draws the texts of one card. The card's main text decides the direction, and the form of Han characters. */
export class Typesetter {
  readonly isMirrored: boolean;

  constructor(
    private readonly coverage: FontCoverage,
    private readonly locale: string | undefined,
    private readonly main: { title: string; text: string },
  ) {
    this.isMirrored = isRightToLeft(main.title || main.text);
  }

  #style(text: string, look: Look): UnsizedStyle {
    const fonts = this.coverage.chooseFonts(`${this.main.title} ${this.main.text} ${text}`, this.locale);
    // Only the letters of the locale are used, because they go into markup.
    return { ...look, fonts, language: this.locale?.match(/^[a-z]{2,3}/)?.[0] };
  }

  /** Text that runs against the card's direction goes to the other side of the box. */
  #align(text: string, raster: Raster | undefined, box: Size): Block | undefined {
    const isOpposite = /\p{L}/u.test(text) && isRightToLeft(text) !== this.isMirrored;
    return raster && shift(raster, isOpposite ? box.width - raster.width : 0, 0);
  }

  /** A short text, such as a name. It is cut if it does not fit. `name` says what it is in an error. */
  label(text: string, name: string, look: Look, sizes: Sizes, box: Size): Promise<Raster | undefined> {
    const line = this.coverage.toDrawableText(text.replaceAll('\n', ' '), name);
    return fitText(line, this.#style(line, look), sizes, box);
  }

  /** The title or the text. */
  async paragraphs(part: 'title' | 'text', look: Look, sizes: Sizes, box: Size, overflow: Overflow = 'cut') {
    const text = this.main[part];
    const fit = overflow === 'cut' ? fitText : fitWholeText;
    return this.#align(text, await fit(text, this.#style('', look), sizes, box), box);
  }
}

/** Throws a permanent `BridgeError` if no font has a letter of the title or the text. */
export function createTypesetter(
  words: { title: string; text: string },
  coverage: FontCoverage,
  locale: string | undefined,
) {
  const title = coverage.toDrawableText(words.title.replaceAll('\n', ' '), 'the title');
  return new Typesetter(coverage, locale, {
    // A short last word stays with the word before it, so that it is not alone on a line.
    title: title.replace(/(?<=\S \S+ \S{1,7}) (?=\S{1,3}$)/u, '\u00a0'),
    text: coverage.toDrawableText(words.text.slice(0, 2000), 'the opening lines', 'drop'),
  });
}
