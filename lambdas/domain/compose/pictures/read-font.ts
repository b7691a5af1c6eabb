import { create } from 'fontkit';
import { CharacterSet } from './character-set.ts';

/** Throws if the bytes are not a single font. */
export function readFontCharacters(bytes: Buffer): { family: string; characters: CharacterSet } {
  const font = create(bytes);
  if (!('characterSet' in font)) throw new Error('The file is a collection of fonts.');
  return {
    family: font.getName('preferredFamily') ?? font.familyName ?? '',
    characters: CharacterSet.of(font.characterSet.filter((codePoint) => font.hasGlyphForCodePoint(codePoint))),
  };
}
