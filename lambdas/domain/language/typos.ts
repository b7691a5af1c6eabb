import { foldSpelling, isCloseTo } from './command-words.ts';

/** Tells a typo's correction from a change of meaning, without a dictionary. In doubt, an edit is a change. */

/** A number keeps its sign and its separators. */
const NUMBER = String.raw`(?:-|> ?|(?<![\p{L}.])\.)?\p{N}+(?:[.,:/-]\p{N}+)*`;
/** "No, está vendido" says the opposite of "No está vendido". */
const NO_WITH_COMMA = '(?:no|non|nao),';
/** Of the punctuation only a question mark counts. Markdown's quotes and tables do not count either. */
const WORD = new RegExp(String.raw`${NUMBER}|${NO_WITH_COMMA}|[\p{L}\p{M}]+|[%?؟]|(?![\x60|>])\p{S}`, 'gu');
/** In other scripts, one character or one pause is often a word or a negation. */
const SPELLED = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]+$/u;
/** Such as XIV and XXL. */
const ROMAN_NUMBER_OR_SIZE = /^[ivxls]+$/;
/** Many short words are one letter away from another word, such as "house" and "horse", or "kein" and "klein". */
const MIN_LETTERS = { swapped: 3, doubled: 4, wrong: 8 };
/** A word's first letters can negate it, and its last letter can change its tense or number. */
const PREFIX_LETTERS = 3;

const toWords = (text: string): string[] =>
  foldSpelling(text)
    .replace(/'|\uFE0F/g, '')
    .replace(/(?<=\p{N}) ?\p{Pd} ?(?=\p{N})|\p{Pd}/gu, '-')
    .match(WORD) ?? [];

/** Swapped or doubled letters may make another word too, but nobody turns "dairy" into "diary" to say something new. */
function isMisspelling(a: string, b: string): boolean {
  if (!SPELLED.test(a + b) || ROMAN_NUMBER_OR_SIZE.test(a + b) || !isCloseTo(a, b)) return false;
  const length = Math.max(a.length, b.length);
  const isSameAfter = (change: (word: string) => string) => change(a) === change(b);
  if (isSameAfter((word) => [...word].sort().join(''))) return length >= MIN_LETTERS.swapped;
  if (isSameAfter((word) => word.replace(/(.)\1/gu, '$1'))) return length >= MIN_LETTERS.doubled;
  return length >= MIN_LETTERS.wrong && isSameAfter((word) => word.slice(0, PREFIX_LETTERS) + word.slice(-1));
}

const isSplit = (word: string, first = '', second = ''): boolean => word === first + second && SPELLED.test(word);

/** Whether two texts have the same words in the same order, apart from spelling. */
export function differsOnlyByTypos(before: string, after: string): boolean {
  if (before === after) return true;
  const [old, now] = [toWords(before), toWords(after)];
  let [i, j] = [0, 0];
  while (i < old.length || j < now.length) {
    const [a = '', b = ''] = [old[i], now[j]];
    if (a === b || isMisspelling(a, b)) [i, j] = [i + 1, j + 1];
    else if (isSplit(a, b, now[j + 1])) [i, j] = [i + 1, j + 2];
    else if (isSplit(b, a, old[i + 1])) [i, j] = [i + 2, j + 1];
    else if (a === old[i - 1] && SPELLED.test(a)) i++;
    else return false;
  }
  return true;
}
