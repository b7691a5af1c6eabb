/** Removes the given characters from both ends. A regular expression for this takes quadratic time. */
export function trimCharacters(text: string, atStart: string, atEnd: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && atStart.includes(text.charAt(start))) start++;
  while (end > start && atEnd.includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Replaces the full-width characters, curly quotes and special spaces that phones type. */
export const normalizeTyping = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g, '')
    .replace(/[‘’‚ʼ]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replaceAll('。', '.')
    .replace(/\s+/g, ' ')
    .trim();

/** A line in lower case, without emphasis, surrounding quotes or a closing full stop or exclamation mark. */
export function toPlainWords(line: string): string {
  const text = normalizeTyping(line)
    .toLowerCase()
    .replace(/^\* /, '- ')
    .replace(/[*`"]|(?<![^ ])_{1,3}|_{1,3}(?![^ .!:])/g, '')
    .replace(/ +/g, ' ');
  // An ellipsis means that the writer hesitates, so it stays.
  return text.includes('..') ? text.trim() : trimCharacters(text, " '", " '.!");
}

/** Splits plain words at the first mention of the bot. */
export function splitAtMention(words: string, botUsername: string): { before: string; after: string } | undefined {
  const name = toPlainWords(`@${botUsername}`).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const match = new RegExp(`(?<![\\p{L}\\p{N}])${name}(?![.-]?[\\p{L}\\p{N}_]) ?[,:]? ?`, 'u').exec(words);
  return match ? { before: words.slice(0, match.index), after: words.slice(match.index + match[0].length) } : undefined;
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
