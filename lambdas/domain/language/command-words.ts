/** Removes the given characters from both ends. A regular expression for this takes quadratic time. */
export function trimCharacters(text: string, atStart: string, atEnd: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && atStart.includes(text.charAt(start))) start++;
  while (end > start && atEnd.includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Replaces the full-width characters, curly quotes, direction marks and special spaces that phones type. */
export const normalizeTyping = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/[\u00ad\u200b\u2060\u2066-\u2069\ufeff\p{Bidi_Control}]/gu, '')
    .replace(/[‘’‚ʼ]/g, "'")
    .replace(/[“”„«»「」『』]/g, '"')
    .replace(/[・、·]{2,}/g, '...')
    .replace(/[、،]/g, ',')
    .replaceAll('。', '.')
    .replace(/[\s\u200c]+/g, ' ')
    .trim();

/** The letters that people type in place of one another. */
const LETTER_VARIANTS: Record<string, string> = { ي: 'ی', ى: 'ی', ك: 'ک', ة: 'ه', ە: 'ه', ё: 'е', ß: 'ss' };

/** Lower case with ASCII digits, and without the accents, vowel marks and letter variants that differ by keyboard. */
export const foldSpelling = (text: string): string =>
  normalizeTyping(text)
    .toLowerCase()
    .normalize('NFD')
    .replace(/(?<=[a-z])[\u0300-\u036f]+|[\u064b-\u065f]|\u0670|\u0640/g, '')
    .normalize('NFC')
    .replace(/[يىكةەёß]/g, (letter) => LETTER_VARIANTS[letter] ?? letter)
    .replace(/[٠-٩۰-۹]/g, (digit) => String(digit.charCodeAt(0) % 16));

/** The scripts in which a space does not reliably end a word, for use inside a character class. */
export const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー';

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** A line in lower case, without emphasis, surrounding quotes or a closing full stop or exclamation mark. */
export function toPlainWords(line: string): string {
  const text = foldSpelling(line)
    .replace(/^\* /, '- ')
    .replace(/[*`"]|(?<![^ ])_{1,3}|_{1,3}(?![^ .!:])/g, '')
    .replace(/ +/g, ' ');
  // An ellipsis means that the writer hesitates, so it stays.
  return text.includes('..') ? text.trim() : trimCharacters(text, " '", " '.!");
}

/** Splits plain words at the first mention of the bot. */
export function splitAtMention(words: string, botUsername: string): { before: string; after: string } | undefined {
  const name = escapeRegExp(toPlainWords(`@${botUsername}`));
  const match = new RegExp(`(?<![\\p{L}\\p{N}])${name}(?![.-]?[\\p{L}\\p{N}_]) ?[,:]? ?`, 'u').exec(words);
  return match ? { before: words.slice(0, match.index), after: words.slice(match.index + match[0].length) } : undefined;
}

/** The plain words of a line, without a mention of the bot at its start. */
export function removeMention(text: string, botUsername: string): { words: string; isAddressed: boolean } {
  const words = toPlainWords(text);
  const mention = words.startsWith('@') ? splitAtMention(words, botUsername) : undefined;
  return mention?.before === '' ? { words: mention.after, isAddressed: true } : { words, isAddressed: false };
}

/** Whether a word is the wanted one, or differs by one added, missing, wrong or swapped letter. */
export function isCloseTo(word: string, wanted: string): boolean {
  let same = 0;
  while (same < wanted.length && word[same] === wanted[same]) same++;
  const [typed, rest] = [word.slice(same), wanted.slice(same)];
  return (
    typed.slice(1) === rest.slice(1) ||
    typed.slice(1) === rest ||
    typed === rest.slice(1) ||
    typed === rest.charAt(1) + rest.charAt(0) + rest.slice(2)
  );
}
