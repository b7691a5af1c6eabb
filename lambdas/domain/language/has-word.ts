import { escapeRegExp, foldSpelling, UNSPACED } from './command-words.ts';

/** A letter or a digit of a script that puts spaces between words. */
const SPACED = `(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}_]`;

/** Whether a text holds the whole word, in any case and with or without accents. A handle such as @link does not count. */
export function hasWord(text: string, word: string): boolean {
  const wanted = foldSpelling(word).replaceAll('\uFE0F', '');
  const start = new RegExp(`^${SPACED}`, 'u').test(wanted) ? `(?<!${SPACED})` : '';
  const end = new RegExp(`${SPACED}$`, 'u').test(wanted) ? `(?!${SPACED})` : '';
  const words = foldSpelling(text)
    .replaceAll('\uFE0F', '')
    .replace(/@[\w.]+/g, ' ');
  return new RegExp(start + escapeRegExp(wanted) + end, 'u').test(words);
}
