import { type Line, rewriteLines } from './line-builder.ts';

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
 * Skips what only seems to be a greeting, in any language. This is for cards, which have little room. The caption keeps
 * the line, so a mistake loses nothing.
 */
export function skipLikelyGreeting(lines: Line[]): Line[] {
  const [first, second, ...rest] = lines;
  if (!first || !second) return lines;
  const isGreeting = /[,،、，]$/.test(first.text)
    ? isFewWords(first, 3)
    : isFewWords(first, 4) && HAS_HELLO.test(first.text);
  return isGreeting ? [{ ...second, text: capitalise(second.text) }, ...rest] : lines;
}
