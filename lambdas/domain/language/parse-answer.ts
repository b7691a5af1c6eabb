import { DEFAULT_ANSWERS, toAnswerWords } from '../settings/consent-message.ts';
import type { Settings } from '../settings/schema.ts';
import { hasOtherLines, readOwnLines, withoutTrimmedMail } from './own-lines.ts';
import type { Correspondents } from './phrases.ts';
import { Phrases } from './phrases.ts';

/** Reads an author's reply to a request for consent. Anything but a plain yes, a plain no or a courtesy is `other`. */

export interface Answer {
  kind: 'yes' | 'no' | 'courtesy' | 'other';
  /** The reply says more than the bridge understands, so a person must read it. */
  hasOtherText: boolean;
}

/** A `wholeNo` is a no also where a sentence follows it. An `aside` may stand beside a yes or a no, and is neither. */
type Meaning = 'yes' | 'no' | 'wholeNo' | 'asideOfYes' | 'asideOfNo';

const forIt = (...verbs: string[]) => verbs.flatMap((verb) => [verb.replace('%', 'it'), verb.replace('%', 'this')]);

const PHRASES: Record<Meaning, string[]> = {
  yes: ['yes', 'yeah', 'yep', 'sure', 'of course', 'absolutely', 'I agree', 'I consent', 'go ahead', 'I’d love that'],
  asideOfYes: ['ok', 'okay'],
  no: [
    ...['no', 'nope', 'I do not agree', 'I don’t agree', 'I withdraw my consent', 'I’d rather not'],
    ...forIt('take % down', 'remove %', 'delete %', 'don’t share %', 'do not share %'),
  ],
  wholeNo: [DEFAULT_ANSWERS.no, 'no thanks'],
  asideOfNo: ['sorry', 'I changed my mind'],
};

export function parseAnswer(
  typed: string,
  wording: Pick<Settings['consentMessage'], 'yes' | 'no'>,
  correspondents: Correspondents,
): Answer {
  const own = (phrase: string, meaning: Meaning) =>
    [phrase, toAnswerWords(phrase)].map((each): [string, Meaning] => [each, meaning]);
  const known = (['yes', 'asideOfYes', 'no', 'wholeNo', 'asideOfNo'] as const).flatMap((meaning) =>
    PHRASES[meaning].map((phrase): [string, Meaning] => [phrase, meaning]),
  );
  const phrases = new Phrases(correspondents, [...known, ...own(wording.yes, 'yes'), ...own(wording.no, 'wholeNo')]);
  const raw = withoutTrimmedMail(typed);
  const ownLines = readOwnLines(raw);
  const lines = ownLines.map(({ text }) => phrases.read(text));
  const meanings = lines.flatMap((line) => line.meanings);
  const hasOtherText = hasOtherLines(raw, ownLines) || lines.some(({ isWhole }) => !isWhole);

  const isNo = lines.some(
    (line) => line.meanings.includes('wholeNo') || (line.isWhole && line.meanings.includes('no')),
  );
  const hasYes =
    meanings.includes('yes') ||
    ownLines.some(({ text }) => toAnswerWords(text).includes(toAnswerWords(DEFAULT_ANSWERS.yes)));
  if (isNo && !hasYes) return { kind: 'no', hasOtherText };
  if (hasOtherText || lines.length === 0) return { kind: 'other', hasOtherText: true };
  if (meanings.length === 0) return { kind: 'courtesy', hasOtherText };
  const isYes = hasYes && meanings.every((meaning) => meaning === 'yes' || meaning === 'asideOfYes');
  return isYes ? { kind: 'yes', hasOtherText } : { kind: 'other', hasOtherText: true };
}
