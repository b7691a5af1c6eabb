import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { BridgeError } from '../../errors.ts';
import { CharacterSet } from './character-set.ts';
import { orderCjkFamilies } from './cjk-forms.ts';
import { EMOJI, splitGraphemes } from './draw-text.ts';
import { EMOJI_FAMILY, TEXT_FAMILY } from './font-files.ts';
import { assertFontsBuilt, BUNDLED_FONTS, characterSetPath, type FontFamily } from './register-fonts.ts';

/** Spaces, joiners and variation selectors. They need no glyph. */
const INVISIBLE = /[\s\p{Default_Ignorable_Code_Point}]/u;
/** Pango markup cannot hold the first three classes. Direction controls would reorder the card's other text. */
const CONTROL_CHARACTERS = /(?!\s)[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\p{Bidi_Control}]/gu;
const MAX_LISTED_CHARACTERS = 8;

interface Font extends FontFamily {
  characters: CharacterSet;
}

async function loadBrandFont(file: string): Promise<Font> {
  // fontkit is slow to load, and only brand fonts need it.
  const [{ readFontCharacters }, bytes] = await Promise.all([import('./read-font.ts'), readFile(file)]);
  try {
    return { ...readFontCharacters(bytes), files: [file] };
  } catch (cause) {
    const message = `${basename(file)} in brand.fonts is not a font. It must be one TTF or OTF font.`;
    throw new BridgeError('permanent', message, { cause });
  }
}

async function loadBundledFont(font: FontFamily): Promise<Font> {
  return { ...font, characters: new CharacterSet(await readFile(characterSetPath(font.family))) };
}

const cleanText = (text: string) =>
  text
    .replace(CONTROL_CHARACTERS, '')
    .normalize('NFC')
    // Keep at most four accents on a letter. More would overlap the lines above and below.
    .replace(/(\p{M}{4})\p{M}+/gu, '$1')
    .replace(/[^\S\n]+/g, ' ')
    .split('\n')
    .map((line) => ([...line].every((character) => INVISIBLE.test(character)) ? '' : line.trim()))
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();

/** Knows which characters the fonts can draw. Pango draws a box for any other character, and reports no error. */
export class FontCoverage {
  private constructor(
    private readonly brandFonts: Font[],
    private readonly bundledFonts: Font[],
  ) {}

  static async load(brandFontFiles: string[]): Promise<FontCoverage> {
    assertFontsBuilt();
    return new FontCoverage(
      await Promise.all(brandFontFiles.map(loadBrandFont)),
      await Promise.all(BUNDLED_FONTS.map(loadBundledFont)),
    );
  }

  #covers(text: string): boolean {
    const fonts = [...this.brandFonts, ...this.bundledFonts];
    return [...text].every(
      (character) => INVISIBLE.test(character) || fonts.some(({ characters }) => characters.has(character)),
    );
  }

  /** `brand.fonts` come first, and the emoji font comes last. */
  #orderFonts(text: string, locale: string): Font[] {
    const named = (name: string) => this.bundledFonts.filter(({ family }) => family === name);
    const covers = (name: string, character: string) => named(name).some(({ characters }) => characters.has(character));
    const last = [...orderCjkFamilies(text, locale, covers), EMOJI_FAMILY].flatMap(named);
    return [...this.brandFonts, ...this.bundledFonts.filter((font) => !last.includes(font)), ...last];
  }

  /** Returns only the fonts that the text needs, in the order in which to try them. A large font is slow to register. */
  chooseFonts(text: string, locale = ''): FontFamily[] {
    const fonts = this.#orderFonts(text, locale);
    const needed = new Set([TEXT_FAMILY]);
    for (const grapheme of new Set(splitGraphemes(text))) {
      if (EMOJI.test(grapheme)) needed.add(EMOJI_FAMILY);
      const candidates = EMOJI.test(grapheme) ? fonts.toReversed() : fonts;
      for (const character of grapheme) {
        const font = INVISIBLE.test(character)
          ? undefined
          : candidates.find(({ characters }) => characters.has(character));
        if (font) needed.add(font.family);
      }
    }
    return fonts.filter(({ family }) => needed.has(family));
  }

  /**
   * Returns text that the fonts can draw, or throws an error that lists the missing characters. Decorative letters,
   * such as mathematical bold, become plain letters.
   */
  toDrawableText(text: string, label: string, missingSymbols: 'drop' | 'refuse' = 'refuse'): string {
    const missing = new Set<string>();
    const graphemes = splitGraphemes(cleanText(text)).map((grapheme) => {
      const drawable = [grapheme, grapheme.normalize('NFKC')].find((form) => this.#covers(form));
      if (!drawable && (missingSymbols === 'refuse' || /[\p{L}\p{Nd}]/u.test(grapheme))) missing.add(grapheme);
      return drawable ?? '';
    });
    if (missing.size === 0) return cleanText(graphemes.join(''));

    const listed =
      [...missing].slice(0, MAX_LISTED_CHARACTERS).join(' ') + (missing.size > MAX_LISTED_CHARACTERS ? ' …' : '');
    const fix = 'Add a font that has them to brand.fonts, then retry.';
    throw new BridgeError(
      'permanent',
      `The card cannot be drawn, because no font has these characters in ${label}: ${listed}. ${fix}`,
      { reason: { code: 'cardCharacters', characters: listed } },
    );
  }
}
