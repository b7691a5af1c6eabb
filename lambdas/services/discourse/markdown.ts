import { RIGHT_TO_LEFT } from '../../domain/compose/text/text-direction.ts';
import type { PlainCode, Reason, Wording } from '../../domain/language/reason.ts';

/** Writes outside text into a forum post so that no mention, link, Markdown or HTML in it takes effect. */

/**
 * Discourse looks for mentions, hashtags, emoji codes, dates and checkboxes after it has resolved escapes, but only
 * within one run of text. An element around one character ends the run. Unlike an invisible character, the element
 * does not come along when a person copies the text.
 */
const SET_APART = [
  /[@#](?!\s|$|\uFE0F|\u20E3)/u,
  // Emoji codes and smileys.
  /:(?=[\w+-]+:)|(?<![\p{L}\p{N}])[:;](?=\S)/u,
  // Addresses. A decimal point begins no domain.
  /:(?=\/\/)|\/(?=\/)|(?<=[^\s.])\.(?=[\p{L}\p{So}])|(?<=\d\.\d+)\.(?=\d)/u,
  // A bracket begins BBCode. In a link's text, Discourse reads a bar and `name=value` as options.
  /[[|]|(?<=\S)=/u,
];
const ESCAPED = /[\\\]<*`~$]|&(?=#?\w+;)|-(?=[->])|\+(?=-)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/u;
const SPECIAL = new RegExp(`(${SET_APART.map(({ source }) => source).join('|')})|${ESCAPED.source}`, 'gu');
/** A forum can read a backslash before a bracket as the start of a formula, so these characters become entities. */
const ENTITIES: Record<string, string> = { '[': '&#91;', ']': '&#93;', '\\': '&#92;', '|': '&#124;', '<': '&lt;' };
const BLOCK_MARKER = /^[#>+=-]|(?<=^\d+)[.)](?= |$)/;

const RIGHT_TO_LEFT_LANGUAGE = /^(?:ar|fa|he|ug|ur)\b/;
const DIRECTION_CONTROLS = /[\u202A-\u202E\u2066-\u2069]/g;
const HANDLE_OR_ADDRESS = /(?<!\w)@\w+(?:\.\w+)*|https?:\/\/[!-~]+/g;

const singleLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** The text keeps its own direction, and does not reorder the words around it. */
const isolate = (text: string) => `\u2068${text}\u2069`;

/** For a command that a person types. Inline code wraps on a phone, which a code block does not. */
export function verbatim(text: string): string {
  const line = singleLine(text);
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence} ${line} ${fence}`;
}

const escapeLine = (line: string): string =>
  line
    .replace(SPECIAL, (character, setApart?: string) =>
      setApart ? `<span>${ENTITIES[character] ?? character}</span>` : (ENTITIES[character] ?? `\\${character}`),
    )
    .replace(BLOCK_MARKER, '\\$&');

/** Text that is mostly punctuation is set as code, because its escapes could make a post too long for the forum. */
function escapeLines(lines: string[]): string[] {
  const escaped = lines.map(escapeLine);
  const fits = escaped.join('').length <= 4 * lines.join('').length + 200;
  return fits ? escaped : lines.map((line) => line && verbatim(line));
}

/** For a title, a sentence or the text of a link, on one line. */
export function inlineText(text: string): string {
  const line = singleLine(text.replace(DIRECTION_CONTROLS, ''));
  if (!RIGHT_TO_LEFT.test(line)) return escapeLines([line]).join('');
  return isolate(escapeLines([line.replace(HANDLE_OR_ADDRESS, isolate)]).join(''));
}

/**
 * For text of several lines, as a quotation. People copy a caption from it, so it gets no invisible characters.
 * `language` is that of the message around it.
 */
export function quotedText(text: string, language = 'en'): string {
  const lines = escapeLines(text.split(/\r\n?|\n/).map(singleLine));
  const hasOwnDirection = RIGHT_TO_LEFT.test(text) || RIGHT_TO_LEFT_LANGUAGE.test(language);
  return (hasOwnDirection ? ['<div dir="auto">', '', ...lines, '', '</div>'] : lines)
    .map((line) => `> ${line}`.trimEnd())
    .join('\n');
}

/**
 * Says a message whose values are Markdown already. In a right-to-left language, each value keeps its own direction.
 * The value `url` is a link's address, and stays as it is.
 */
export function sayInMarkdown(wording: Wording, message: Reason | PlainCode): string {
  if (typeof message === 'string' || !RIGHT_TO_LEFT_LANGUAGE.test(wording.language)) return wording.say(message);
  const isolated = Object.entries(message).flatMap(([name, value]) =>
    typeof value === 'string' && name !== 'code' && name !== 'url' ? [[name, isolate(value)]] : [],
  );
  return wording.say({ ...message, ...Object.fromEntries(isolated) });
}

/** Discourse refuses a title with several emoji, or with over 255 characters. */
export function messageTitle(prefix: string, text: string): string {
  const plain = text.replace(
    /:[\w+-]+:|[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]|\uFE0F|\u200D|\u20E3/gu,
    ' ',
  );
  return `${prefix} ${[...singleLine(plain)].slice(0, 100).join('')}`.trim();
}

/** For text that a person must copy exactly. Discourse gives a code block a button for that. */
export function codeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}
