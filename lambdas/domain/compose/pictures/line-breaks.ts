const [ZERO_WIDTH_SPACE, WORD_JOINER] = ['\u200b', '\u2060'];
export const NO_BREAK_SPACE = '\u00a0';
/** These scripts have no spaces between words, and sharp's build of Pango has no dictionary for them. */
const UNSPACED = /[\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]+/gu;
const KOREAN_WORD = /[\p{Script=Hangul}\d]*\p{Script=Hangul}/gu;
const CHINESE_OR_JAPANESE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}ー]+/gu;
/** A time or a range of times, such as `10:00–14:00` or `9:30 AM – 2:00 PM`. */
const TIMES = /(?<!\d)(?:\d{1,2}[:.]\d\d(?: [AP]M)? ?[–-] ?)?\d{1,2}[:.]\d\d(?!\d)(?: [AP]M\b)?/gi;
/** A longer run may be wider than a line, so it stays breakable. */
const MAX_JOINED = 8;

const segmenter = new Intl.Segmenter('en', { granularity: 'word' });
const splitWords = (text: string) => Array.from(segmenter.segment(text), ({ segment }) => segment);
const keepWhole = (word: string) => (word.length > MAX_JOINED ? word : [...word].join(WORD_JOINER));

/** Japanese endings and particles are written in hiragana, and belong to the word before them. */
function splitPhrases(text: string): string[] {
  const phrases: string[] = [];
  for (const word of splitWords(text)) {
    const joined = `${phrases.at(-1)}${word}`;
    if (phrases.length > 0 && /^\p{Script=Hiragana}+$/u.test(word) && joined.length <= MAX_JOINED)
      phrases[phrases.length - 1] = joined;
    else phrases.push(word);
  }
  return phrases;
}

/**
 * Adds invisible marks that say where a line may end. Chinese and Japanese may break anywhere, but a headline reads
 * better with `keepsWordsWhole`.
 */
export function markLineBreaks(text: string, { keepsWordsWhole }: { keepsWordsWhole: boolean }): string {
  const marked = text
    .replace(TIMES, (times) => times.replaceAll(' ', NO_BREAK_SPACE).replace(/[–-]/, `$&${WORD_JOINER}`))
    .replace(UNSPACED, (run) => splitWords(run).join(ZERO_WIDTH_SPACE))
    .replace(KOREAN_WORD, keepWhole);
  return keepsWordsWhole
    ? marked.replace(CHINESE_OR_JAPANESE, (run) => splitPhrases(run).map(keepWhole).join(''))
    : marked;
}
