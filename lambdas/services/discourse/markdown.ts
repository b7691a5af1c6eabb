/** Writes outside text into a forum post so that no mention, link, Markdown or HTML in it takes effect. */

const WORD = String.raw`["“(]?[\p{L}\p{N}\p{Extended_Pictographic}](?:[\p{L}\p{M}\p{N}\p{Extended_Pictographic}\u200D’']|-(?!-)|_(?=[\p{L}\p{N}]))*[,.:;?!]{0,3}["”)]{0,2}[,.:;?!]?`;
const HARMLESS_WORD = new RegExp(`^(?:${WORD}|[&–—])$`, 'u');
const LIST_MARKER = /^\d+[.)]$/;

/** Inline code wraps on a phone, which a code block does not. */
export function verbatim(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence} ${line} ${fence}`;
}

const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean);
const isHarmless = (word: string, index: number) =>
  HARMLESS_WORD.test(word) && !(index === 0 && LIST_MARKER.test(word));

/** For a title or a sentence, on one line. Only the words that Discourse might interpret are set as code. */
export const inlineText = (text: string): string =>
  wordsOf(text)
    .map((word, index) => (isHarmless(word, index) ? word : verbatim(word)))
    .join(' ');

/**
 * For the text of a link. No address within a link becomes a link, so escapes are enough for most words. A word is still
 * set as code if it has a mention, a hashtag or a bar, after which Discourse reads a link's options. Brackets are never
 * escaped, because a forum can read that as the start of a formula.
 */
export const linkText = (text: string): string =>
  wordsOf(text)
    .map((word) => (/[@#|[\]]/.test(word) ? verbatim(word) : word.replace(/[!-'*-/:-?\\^-`{-~]/g, '\\$&')))
    .join(' ');

/** For text of several lines, as a quotation. A line that Discourse might interpret is set as code. */
export const quotedText = (text: string): string =>
  text
    .split(/\r\n?|\n/)
    .map((line) => `> ${wordsOf(line).every(isHarmless) ? wordsOf(line).join(' ') : verbatim(line)}`.trimEnd())
    .join('\n');

/** Discourse refuses a title with several emoji, or with over 255 characters. */
export function messageTitle(prefix: string, text: string): string {
  const plain = text.replace(
    /:[\w+-]+:|[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]|\uFE0F|\u200D|\u20E3/gu,
    ' ',
  );
  return `${prefix} ${[...wordsOf(plain).join(' ')].slice(0, 100).join('')}`.trim();
}

/** For text that a person must copy exactly. Discourse gives a code block a button for that. */
export function codeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}
