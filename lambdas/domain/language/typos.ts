import { foldSpelling, isCloseTo } from './command-words.ts';

/** Tells a typo's correction from a change of meaning. In doubt, an edit is a change. */

/** Numbers keep their signs and separators. Other punctuation does not count, and neither do Markdown's quotes and tables. */
const WORD = /-?\p{N}+(?:[.,:/-]\p{N}+)*|[\p{L}\p{M}]+|%|(?![`|>])\p{S}/gu;
/** In other scripts, one character is often a word or a negation. */
const SPELLED = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]+$/u;
const MIN_LETTERS = { swapped: 3, doubled: 4, wrong: 5 };
/** Each of these is one letter away from another number. */
const NUMBER_WORDS = 'eight eighth eighty fifth fifty sixth sixty seventh seventy sesenta setenta'.split(' ');

const toWords = (text: string): string[] =>
  foldSpelling(text)
    .replace(/'|\uFE0F/g, '')
    .match(WORD) ?? [];

/** The months and weekdays of a language, in which June and July may differ by one letter. */
function listCalendarWords(language: string): string[] {
  const format = new Intl.DateTimeFormat(language, { weekday: 'long', month: 'long', day: 'numeric', timeZone: 'UTC' });
  const month = new Intl.DateTimeFormat(language, { month: 'long', timeZone: 'UTC' });
  const days = Array.from({ length: 12 }, (_, index) => Date.UTC(2024, index, 1));
  return days.flatMap((day) => toWords(`${format.format(day)} ${month.format(day)}`));
}

/** By language. One of these words is never a misspelling of another. */
const exactWords = new Map<string, Set<string>>();

function isMisspelling(a: string, b: string): boolean {
  if (!SPELLED.test(a + b) || !isCloseTo(a, b)) return false;
  const length = Math.max(a.length, b.length);
  const isSameAfter = (change: (word: string) => string) => change(a) === change(b);
  if (isSameAfter((word) => [...word].sort().join(''))) return length >= MIN_LETTERS.swapped;
  if (isSameAfter((word) => word.replace(/(.)\1/gu, '$1'))) return length >= MIN_LETTERS.doubled;
  // A first letter can negate a word, as in "ever" and "never".
  return length >= MIN_LETTERS.wrong && a[0] === b[0];
}

/** Whether two texts have the same words in the same order, apart from spelling. `language` is a BCP 47 tag. */
export function differsOnlyByTypos(before: string, after: string, language: string): boolean {
  if (before === after) return true;
  const [old, now] = [toWords(before), toWords(after)];
  const exact = exactWords.get(language) ?? new Set([...NUMBER_WORDS, ...listCalendarWords(language)]);
  exactWords.set(language, exact);
  const isSplit = (word: string, first = '', second = '') => word === first + second && /^\p{L}+$/u.test(word);
  let [i, j] = [0, 0];
  while (i < old.length || j < now.length) {
    const [a = '', b = ''] = [old[i], now[j]];
    if (a === b || (isMisspelling(a, b) && !(exact.has(a) && exact.has(b)))) [i, j] = [i + 1, j + 1];
    else if (isSplit(a, b, now[j + 1])) [i, j] = [i + 1, j + 2];
    else if (isSplit(b, a, old[i + 1])) [i, j] = [i + 2, j + 1];
    else if (a === old[i - 1] && SPELLED.test(a)) i++;
    else return false;
  }
  return true;
}
