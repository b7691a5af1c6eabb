import type { Line } from './line-builder.ts';

/** A sentence, or a line that has no full stop, such as a heading or a list item. */
export interface Sentence {
  text: string;
  /** The white space before the sentence. */
  separator: string;
  line: Line;
}

const END =
  /(?<![.!?…؟۔।։])[.!?…؟۔।։]+["”“’»)]*(?: ?\p{Extended_Pictographic}|\p{Emoji_Modifier}|\uFE0F|\u200D){0,12} |[。！？]+[」』）]* ?/gu;
/** Initials, list numbers and short forms whose full stop does not end a sentence. */
const ABBREVIATION =
  /(?:(?:^|[ .(])(?:\p{L}|Mrs?|Ms|Dra?|Prof|Sra?|Mme|St|Nr|No|vs|ca|approx|bzw|inkl|Tel|ul|ул|Av|Mt|godz)|^\d+|\b(?:[Aa]m|de[mnr]|die|das|zu[mr]|vom|bis|im|und) \d\d?|, \d\d?|\d\.? ?– ?\d\d?)\. $/u;
const LONGEST_ABBREVIATION = 12;

/** Each sentence keeps the space after it. `Intl.Segmenter` is not used, because it takes quadratic time. */
export function splitSentences(text: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(END)) {
    const end = index + mark.length;
    const before = text.slice(Math.max(0, end - LONGEST_ABBREVIATION), end);
    const next = text.slice(end, end + 2);
    const isOrdinal = /(?:^|\s)\d\d?\. $/.test(before) && GERMAN_MONTH.test(text.slice(end, end + 10));
    if (/^(?:\p{Ll}|\p{Extended_Pictographic})/u.test(next) || ABBREVIATION.test(before) || isOrdinal) continue;
    if (/\p{L}\. $/u.test(before) && /^\d/.test(next) && / \p{Lu}\p{Ll}{1,3}\. $/u.test(before)) continue;
    sentences.push(text.slice(start, end));
    start = end;
  }
  return start < text.length ? [...sentences, text.slice(start)] : sentences;
}

/** Other languages that write "9. March" begin their months with a small letter. */
const GERMAN_MONTH = /^(?:Januar|Februar|März|April|Mai|Ju[nl]i|August|September|Oktober|November|Dezember)\b/;

export function toSentences(lines: Line[]): Sentence[] {
  return lines.flatMap((line) => {
    let separator = line.opensParagraph ? '\n\n' : '\n';
    return (line.isHeading ? [line.text] : splitSentences(line.text)).map((text) => {
      const sentence = { text: text.trimEnd(), separator, line };
      separator = text.endsWith(' ') ? ' ' : '';
      return sentence;
    });
  });
}

export const joinSentences = (sentences: Sentence[]): string =>
  sentences.map(({ text, separator }, index) => (index === 0 ? text : separator + text)).join('');

/** Whether text announces what follows it, with a colon or an arrow. */
export const isLeadIn = (text: string): boolean =>
  /(?:[:：][-–—]?|[👇⬇↓⤵][\uFE0F\p{Emoji_Modifier}]?)$/u.test(text.slice(-4));

/** Stands where words were left out. */
export const OMISSION = '[…]';

/** Whether a text may not stop after this sentence. */
export const needsSequel = ({ text, line }: Sentence): boolean =>
  isLeadIn(text) || text.endsWith(OMISSION) || /[,،、，]$/.test(text) || (line.isHeading && !/[.!。！]$/.test(text));

export const isListItem = (line: Line | undefined): boolean => /^(?:[•○☑☐]|\d+\.) /.test(line?.text ?? '');

/** Words that point further down without a colon. They count only in the sentence just before something that is left out. */
export const POINTS =
  /(?<!\p{L})(?:attached|below|anbei|anhang|unten|ci-joint|ci-dessous|adjunt[oa]|abajo|anexo|abaixo|allegato|bijlage|hieronder|poniżej|załączniku|ниже|вложении)(?!\p{L})|添付|下記|附件|下方|첨부|아래/iu;

const isRow = (line: Line | undefined): boolean => isListItem(line) || Boolean(line?.text.includes(' · '));

/** Whether a shortened text may end here: not at a heading, a lead-in or a pointer, and not in or after a list's first item. */
export function canStopAfter(sentences: Sentence[], index: number): boolean {
  const [sentence, next] = [sentences[index], sentences[index + 1]];
  if (!sentence || !next) return true;
  if (needsSequel(sentence) || POINTS.test(sentence.text)) return false;
  if (!isRow(sentence.line)) return true;
  if (next.line === sentence.line) return !isListItem(sentence.line);
  const previous = sentences.slice(0, index).findLast(({ line }) => line !== sentence.line);
  return isRow(previous?.line) || !(isListItem(sentence.line) || isRow(next.line));
}

/** The sentences of as many whole paragraphs from the start as fit. */
export function takeParagraphs(sentences: Sentence[], maxLength: number, maxLines = maxLength): Sentence[] {
  let end = 0;
  for (let index = 0; index < sentences.length; index++) {
    const text = joinSentences(sentences.slice(0, index + 1));
    if (text.length > maxLength || text.split('\n').length > maxLines) break;
    if ((sentences[index + 1]?.separator ?? '\n\n') === '\n\n' && canStopAfter(sentences, index)) end = index + 1;
  }
  return sentences.slice(0, end);
}

/** Turns a lead-in into a sentence that stands alone. */
export function closeLeadIn(text: string): string {
  const open =
    text.slice(0, -12) + text.slice(-12).replace(/(?:[:：][-–—]|[\s:：👇⬇↓⤵]|\uFE0F|\p{Emoji_Modifier})+$/u, '');
  if (!/[\p{L}\p{N})]$/u.test(open.slice(-2))) return open;
  return open + (/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]$/u.test(open.slice(-2)) ? '。' : '.');
}
