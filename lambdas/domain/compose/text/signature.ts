import type { Post } from '../../forum.ts';
import { joinLines, type Line } from './line-builder.ts';
import { GAP } from './sanitize.ts';
import { isLeadIn } from './sentences.ts';

const MAX_LINES = 10;
const MAX_LINE_LENGTH = 90;
const DATE =
  /\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[.:]\d\d ?- ?\d\d?[.:]\d\d|(?:19|20)\d\d ?- ?(?:19|20)\d\d/g;
const PHONE =
  /\+\d(?:[ ()./-]{0,2}\d){6}|(?<![\d.,])0\d(?:[ ()./-]{0,3}\d){6}|\d{3}\)?[ .-]\d{3}[.-]\d{4}|\b\d{3}-\d{4}\b|\d{3} \d{3} \d{3}/;
const TIME_OF_DAY = /\d[:h]\d\d|\d ?[ap]m\b/i;
/** The line that mail programs put above a signature. Discourse turns its two hyphens into a dash. */
const DELIMITER = /^(?:--|[–—])$/;

/** What a phone's mail program adds. It has no markup of its own. */
const MAIL_FOOTER =
  /^(?:sent from|von meinem|envoyé de|enviado d|inviato da|verstuurd vanaf).{0,20}(?:iPhone|iPad|Android|Galaxy|Outlook).{0,15}$/i;

/** A farewell, a name and a number on one line. */
const ONE_LINE = /^[\p{L} ]{2,20},(?: \p{Lu}\p{L}+){1,2}[ ,–-]+[\d +()./-]{7,20}$/u;

/** Digits of other scripts, such as Arabic, count too. */
export const hasPhoneNumber = (text: string): boolean =>
  PHONE.test(text.replace(/(?!\d)\p{Nd}/gu, '0').replace(DATE, ''));

/** A signature starts with a name or a farewell, has no sentences, and gives a phone number or an e-mail address. */
function isSignature(paragraph: Line[]): boolean {
  const parts = paragraph.flatMap(({ text }) => text.split(/ [|·] /));
  const [first = ''] = parts;
  if (parts.length < 2 || parts.length > MAX_LINES || /[\d:：•?？]/.test(first) || first.split(' ').length > 5)
    return false;
  const isProse = (text: string) =>
    text.length > MAX_LINE_LENGTH || (/[.!?。！]$/.test(text) && text.split(' ').length > 4);
  if (parts.some((text) => isProse(text) || TIME_OF_DAY.test(text))) return false;
  return parts.some((text) => text.includes(GAP) || hasPhoneNumber(text));
}

const SIGN_OFF = { lines: 3, length: 50, words: 4 };

/** Whether a short text ends with one of the names. After a word such as "to" or "by", the name belongs to a sentence. */
function endsWithName(text: string, names: string[]): boolean {
  if (text.length > SIGN_OFF.length) return false;
  const words = text.replace(/\uFE0F/g, '').replace(/[^\p{L}\p{N}\p{M}]+$/u, '');
  return names.some((name) => {
    if (!words.toLowerCase().endsWith(name.toLowerCase())) return false;
    const farewell = words.slice(0, -name.length);
    const isStatement = /[\d:：•?？]|[.。]\s?\S|(?:^| )\p{Ll}{1,3} $|\p{L}$/u.test(farewell);
    return !isStatement && farewell.trim().split(/\s/).length <= SIGN_OFF.words;
  });
}

/** Where a sign-off starts: a short last paragraph that ends with the author's own name. Otherwise -1. */
function findSignOff(lines: Line[], { name = '', username }: Pick<Post, 'name' | 'username'>): number {
  const names = [name, name.split(' ')[0] ?? '', username].filter((each) => each.length > 1);
  const last = lines.findLastIndex(({ opensParagraph }) => opensParagraph);
  const before = lines[last - 1];
  // The farewell may be a paragraph of its own.
  const starts = before?.opensParagraph && /[,،，]$/.test(before.text) ? [last - 1, last] : [last];
  return (
    starts.find((start) => {
      const previous = lines[start - 1];
      if (!previous || previous.isHeading || (isLeadIn(previous.text) && !previous.precedes)) return false;
      return lines.length - start <= SIGN_OFF.lines && endsWithName(joinLines(lines.slice(start)), names);
    }) ?? -1
  );
}

/** Removes a signature or a sign-off from the post's end. A post's first paragraph is never one. */
export function removeSignature(all: Line[], post: Post): { lines: Line[]; signature: Line[] } {
  const { lines, signature } = removeContactDetails(all);
  const start = findSignOff(lines, post);
  return start < 0
    ? { lines, signature }
    : { lines: lines.slice(0, start), signature: [...lines.slice(start), ...signature] };
}

function removeContactDetails(lines: Line[]): { lines: Line[]; signature: Line[] } {
  const last = lines.at(-1)?.text ?? '';
  if (lines.length > 1 && (MAIL_FOOTER.test(last) || (ONE_LINE.test(last) && hasPhoneNumber(last))))
    return { lines: lines.slice(0, -1), signature: lines.slice(-1) };
  const starts = lines.flatMap(({ opensParagraph }, index) => (opensParagraph && index > 0 ? index : [])).slice(-2);
  const delimiter = lines.findLastIndex(({ text }) => DELIMITER.test(text));
  const rest = lines.slice(delimiter + 1);
  if (
    delimiter > 0 &&
    rest.length <= MAX_LINES &&
    (isSignature(rest) || rest.every(({ text }) => text.length < 40 && !/[\d:.!]/.test(text)))
  )
    return { lines: lines.slice(0, delimiter), signature: rest };
  for (const [index, start] of starts.entries()) {
    const end = starts[index + 1] ?? lines.length;
    const [before, signature] = [lines[start - 1], lines.slice(start, end)];
    // An address under "Where:" or under a heading is part of the announcement.
    const isAnnounced = before && !before.precedes && (isLeadIn(before.text) || before.isHeading);
    if (!isAnnounced && isSignature(signature))
      return { lines: [...lines.slice(0, start), ...lines.slice(end)], signature };
  }
  // A mail program may make a paragraph of each line. Only a farewell with a comma shows where such a signature starts.
  const farewell = lines.findLastIndex(({ text, opensParagraph }) => opensParagraph && /[,،，]$/.test(text));
  return farewell > 0 && isSignature(lines.slice(farewell))
    ? { lines: lines.slice(0, farewell), signature: lines.slice(farewell) }
    : { lines, signature: [] };
}
