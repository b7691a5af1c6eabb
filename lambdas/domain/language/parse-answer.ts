import { DEFAULT_ANSWERS, toAnswerWords } from '../settings/consent-message.ts';
import type { Settings } from '../settings/schema.ts';
import { hasOtherLines, readOwnLines, withoutTrimmedMail } from './own-lines.ts';
import type { Correspondents } from './phrases.ts';
import { Phrases, toPhraseKey, withMeaning } from './phrases.ts';
import { ENGLISH_WORDING } from './reason.ts';
import { listForms, listWords } from './vocabulary.ts';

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
  answers: Pick<Settings['consentMessage'], 'yes' | 'no'>,
  correspondents: Correspondents,
): Answer {
  const { wording = ENGLISH_WORDING } = correspondents;
  const phrases = new Phrases<Meaning>(correspondents, [
    ...(['yes', 'asideOfYes', 'no', 'wholeNo', 'asideOfNo'] as const).flatMap((each) =>
      withMeaning(each, PHRASES[each]),
    ),
    ...withMeaning('yes', [...listWords(wording, 'yes'), ...listForms(wording, 'YES')]),
    ...withMeaning('no', listWords(wording, 'no')),
    ...withMeaning('wholeNo', listForms(wording, 'NO')),
    ...withMeaning('yes', [answers.yes, toAnswerWords(answers.yes)]),
    ...withMeaning('wholeNo', [answers.no, toAnswerWords(answers.no)]),
  ]);
  const raw = withoutTrimmedMail(typed);
  const ownLines = readOwnLines(raw);
  const lines = ownLines.map(({ text }) => phrases.read(text));
  const meanings = lines.flatMap((line) => line.meanings);
  const hasOtherText = hasOtherLines(raw, ownLines) || lines.some(({ isWhole }) => !isWhole);

  const isNo = lines.some(
    (line) => line.meanings.includes('wholeNo') || (line.isWhole && line.meanings.includes('no')),
  );
  const noKeys = [answers.no, wording.say('NO')].map(toPhraseKey);
  const yesKeys = listForms(wording, 'YES')
    .map(toPhraseKey)
    .filter((yes) => !noKeys.some((no) => no.includes(yes)));
  const hasYes =
    meanings.includes('yes') || ownLines.some(({ text }) => yesKeys.some((yes) => toPhraseKey(text).includes(yes)));
  if (isNo && !hasYes) return { kind: 'no', hasOtherText };
  if (hasOtherText || lines.length === 0) return { kind: 'other', hasOtherText: true };
  if (meanings.length === 0) return { kind: 'courtesy', hasOtherText };
  const isYes = hasYes && meanings.every((meaning) => meaning === 'yes' || meaning === 'asideOfYes');
  return isYes ? { kind: 'yes', hasOtherText } : { kind: 'other', hasOtherText: true };
}
