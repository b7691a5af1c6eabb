import { findCorrection } from './corrections.ts';
import { joinLines, type Line, rewriteLines } from './line-builder.ts';
import { isListItem, joinSentences, needsSequel, toSentences } from './sentences.ts';
import { shortenText } from './shorten.ts';

const LENGTH = { min: 100, target: 300, max: 340, whole: 500, fields: 240 };

const HELLO = `¡hola|안녕하세요|hi|hello|hey|hiya|howdy|greetings|dear|liebe|chers|queridos|estimados|good (?:morning|afternoon|evening|day)|hallo|moin|servus|guten (?:tag|morgen|abend)|bonjour|bonsoir|salut|coucou|hola|buenas|buenos días|olá|oi|bom dia|ciao|salve|hoi|hej|cześć|dzień dobry|привет|всем привет|здравствуйте|добрый день|سلام|درود|مرحبا|السلام عليكم|(?:皆さん|みなさん)?、?(?:こんにちは|こんばんは|はじめまして)|大家好|各位好|你好`;
const EVERYONE = `all|everyone|everybody|there|guys|folks|friends|team|community|people|y['’]all|again|zusammen|leute|à tous|tout le monde|a todos|a tutti|pessoal|всем|دوستان`;
const PUNCTUATION = String.raw`[,.!:;،、。！，：\p{Extended_Pictographic}\p{Emoji_Modifier}\uFE0F]`;
/**
 * A greeting at the start of a line, such as "Hi all,". Only known words may follow the first word, so that "Hello
 * Kitty cake!" is kept.
 */
const GREETING = new RegExp(
  `^(?:${HELLO})(?:,? (?:${EVERYONE})){0,2}(?: ?${PUNCTUATION}[-()]?){1,8}(?: [-–—])? ?`,
  'iu',
);
const GREETING_ALONE = new RegExp(
  String.raw`^(?:${HELLO})(?:(?:,? (?:${EVERYONE})){0,2}|(?: \S+){1,2} (?:${EVERYONE})[!.,]*|,? @\S+)$`,
  'iu',
);
/** A greeting that names anyone, as in "Dear Woodshop members,". */
const SALUTATION = new RegExp(String.raw`^(?:${HELLO})(?:,? \S+){1,2}[,،]$`, 'iu');
const HAS_HELLO = new RegExp(String.raw`(?<!\p{L})(?:${HELLO})(?!\p{L})`, 'iu');
/** A labelled fact, such as "When: Saturday 9am" or "Update: cancelled". */
const FIELD = /^(?:• )?[^\s:：.!?]{1,20}(?: [^\s:：.!?]{1,20}){0,2} ?(?:: |：)\S/;

// Words such as "iPhone" and "example.com" keep their lower-case first letter.
const capitalise = (text: string) =>
  text.replace(/^\p{Ll}(?=[\p{Ll}'’]*(?:[ ,]|$))/u, (letter) => letter.toUpperCase());

const normalise = (text: string) => text.toLowerCase().replace(/[.!。！]$/, '');

/** Skips a greeting, and opening lines that only repeat one of `titles`. Neither states a fact. */
export function skipIntroduction(lines: Line[], titles: string[]): Line[] {
  const repeated = titles.map(normalise);
  let hasBegun = false;
  let wasGreeted = false;
  return rewriteLines(lines, ({ text }, index) => {
    if (hasBegun) return text;
    const next = lines[index + 1];
    const runsOn = next && !next.opensParagraph && /^\p{Ll}/u.test(next.text);
    const isGreeting = GREETING_ALONE.test(text) || (SALUTATION.test(text) && !runsOn);
    const rest = isGreeting ? '' : text.replace(GREETING, '');
    wasGreeted ||= rest !== text;
    if (!rest || repeated.includes(normalise(rest))) return '';
    hasBegun = true;
    return wasGreeted ? capitalise(rest) : rest;
  });
}

const isFewWords = ({ text }: Line, words: number) =>
  text.length <= 40 && text.split(' ').length <= words && !/[\p{N}:：•○]/u.test(text);

/**
 * Skips what only seems to be a greeting or a farewell, in any language. This is for cards, which have little room. The
 * caption keeps these lines, so a mistake loses nothing.
 */
export function skipCourtesies(lines: Line[]): Line[] {
  const [first, second] = lines;
  const opensWithGreeting =
    first &&
    second &&
    (/[,،、，]$/.test(first.text) ? isFewWords(first, 3) : isFewWords(first, 4) && HAS_HELLO.test(first.text));
  const body = opensWithGreeting ? [{ ...second, text: capitalise(second.text) }, ...lines.slice(2)] : lines;
  const [farewell, name] = body.slice(-2);
  const endsWithFarewell =
    body.length > 2 &&
    farewell?.opensParagraph &&
    name &&
    !farewell.isHeading &&
    (!name.opensParagraph || farewell.text.endsWith(',')) &&
    isFewWords(farewell, 3) &&
    isFewWords(name, 4) &&
    !/[.!?。！]$/.test(name.text);
  return endsWithFarewell ? body.slice(0, -2) : body;
}

/** The labelled facts after the excerpt's end: those with a number, their neighbours, and one that ends the post. */
function findLaterFields(lines: Line[]): string[] {
  const isField = (line: Line | undefined) => line !== undefined && FIELD.test(line.text);
  const hasNumber = (line: Line | undefined) => isField(line) && /\p{N}/u.test(line?.text ?? '');
  let room = LENGTH.fields;
  let isInOtherList = false;
  return lines.flatMap((line, index) => {
    const matters = index === lines.length - 1 || lines.slice(Math.max(0, index - 1), index + 2).some(hasNumber);
    // An item of a list that is not all labelled facts means little without the items above it.
    isInOtherList = isListItem(line) && (isInOtherList || !isField(line));
    if (!isField(line) || isInOtherList || !matters || line.text.length > room) return [];
    room -= line.text.length;
    return line.text;
  });
}

/** A short post whole. Otherwise about 300 characters, to the end of a sentence, and the labelled facts that follow. */
export function extractExcerpt(lines: Line[]): string {
  const text = joinLines(lines);
  if (text.length <= LENGTH.whole) return text;

  const sentences = toSentences(lines);
  let best = { text: '', end: 1 };
  for (const [index, sentence] of sentences.entries()) {
    const head = joinSentences(sentences.slice(0, index + 1));
    if (head.length > LENGTH.max || (head.length > LENGTH.target && best.text.length >= LENGTH.target - LENGTH.min))
      break;
    // Part of a list reads as the whole list, and a lone item is a heading.
    const [before, after] = [sentences[index - 1]?.line, sentences[index + 1]?.line];
    const cutsList = isListItem(sentence.line) && (isListItem(after) || !isListItem(before));
    if (!needsSequel(sentence) && !(cutsList && best.text.length >= LENGTH.min))
      best = { text: head, end: lines.indexOf(sentence.line) + 1 };
  }
  if (best.text.length < LENGTH.min) best.text = shortenText(text, LENGTH.target);
  const correction = shortenText(findCorrection(lines)?.text ?? '', LENGTH.fields);
  const later = new Set([...findLaterFields(lines.slice(best.end)), correction]);
  const missing = [...later].filter((each) => !best.text.includes(each.replace(/…$/, '')));
  return [best.text, missing.join('\n')].filter(Boolean).join('\n\n');
}
