import { domainToUnicode } from 'node:url';

/** Controls, direction overrides and invisible breaks. Joiners stay, since Persian and emoji need them. */
const UNPRINTABLE =
  /[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\u00AD\u200B\u202A-\u202E\u2060\u2066-\u2069\uFEFF\uFFFC]/gu;

/** A URL ends before the sentence's punctuation, and before text in a script that has no spaces. */
const ENDS_ADDRESS = String.raw`\s<>"“”«»\u3000-\u30FF\u4E00-\u9FFF\uFF00-\uFFEF`;
const WEB_ADDRESS = new RegExp(
  String.raw`\b(?:https?://|www\.)[^${ENDS_ADDRESS}]*(?:[^${ENDS_ADDRESS}.,;:!?)\]'’])(?:(?<=[\w/]\([^\s():]{1,100})\))?`,
  'gi',
);

/** Stands where a file or an e-mail address was. It is a private-use character, and is never published. */
export const GAP = '\uF8F0';

/** Stands where a web address was that is too long to type. It is never published either. */
export const ADDRESS_GAP = '\uF8F1';
const LONGEST_ADDRESS = 40;

const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}`;
const MAILBOX = String.raw`[${LETTER}\d_.+%'-]`;
const EMAIL = new RegExp(
  String.raw`(?:mailto:|@)?(?<!${MAILBOX})${MAILBOX}+@(?:[${LETTER}\d-]{1,63}\.){1,8}[${LETTER}]{2,63}`,
  'gu',
);

/**
 * Links in a caption are not clickable, so an address is worth showing only if a reader can type it. A part of an address
 * leads somewhere else, so it is shown whole or not at all.
 */
export function toShortAddress(address: string): string | undefined {
  const url = URL.parse(address.includes('//') ? address : `https://${address}`);
  if (!url || url.username || url.password || url.search || url.hash) return undefined;
  const host = domainToUnicode(url.hostname).replace(/^www\./, '') + (url.port && `:${url.port}`);
  const short = host + url.pathname.replace(/\/$/, '');
  return short.length <= LONGEST_ADDRESS && !/[@%]/.test(short) ? short : undefined;
}

export const writeAddress = (address: string): string => toShortAddress(address) ?? ADDRESS_GAP;

export const removeUnprintable = (text: string): string => text.replace(/[^\S\uFEFF]+/g, ' ').replace(UNPRINTABLE, '');

/** Replaces each long URL with an `ADDRESS_GAP`, and each e-mail address with a `GAP`. */
export function sanitizeWithGaps(text: string): string {
  // Few fonts have these signs, which look the same as the usual one.
  const line = removeUnprintable(text).replace(/[⨯✕]/g, '×').replace(WEB_ADDRESS, writeAddress);
  return (line.includes('@') ? line.replace(EMAIL, GAP) : line).replace(/ {2,}/g, ' ').trim();
}

/** Makes one line of forum text safe to publish: removes e-mail addresses and long URLs. */
export const sanitizeLine = (text: string): string =>
  sanitizeWithGaps(text)
    .replace(new RegExp(` ?(?:[(<][${GAP}${ADDRESS_GAP}][)>]|[${GAP}${ADDRESS_GAP}])`, 'g'), '')
    .trim();
