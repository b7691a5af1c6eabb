import * as z from 'zod';
import { text } from './values.ts';

export const DEFAULT_ANSWERS = { yes: 'yes, I agree', no: 'no, thank you' };

/** Letter case, punctuation and emoji make no difference to an answer. */
export const toAnswerWords = (typed: string): string =>
  typed
    .normalize('NFKC')
    .toLowerCase()
    .replace(/['‘’ʼ\u00ad\u200b]|\uFE0F/g, '')
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim();

const isLongEnough = (answer: string) =>
  [...answer].length >= (/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]/u.test(answer) ? 3 : 10);

const answer = text
  .max(100, 'is over 100 characters')
  .refine(
    (value) => !/[\r\n?？]/.test(value) && toAnswerWords(value) !== '',
    'must be one line of words, not a question',
  )
  .refine(isLongEnough, 'must have at least 10 characters, because Discourse refuses a shorter reply');

export const consentMessage = z
  .strictObject({
    question: text.max(4000, 'is over 4,000 characters').optional().meta({
      description: 'The words before the preview, in Markdown. Default: a short request in the author’s language.',
    }),
    yes: answer
      .default(DEFAULT_ANSWERS.yes)
      .meta({ description: 'The reply that agrees. Default: “yes, I agree”, in the author’s language.' }),
    no: answer
      .default(DEFAULT_ANSWERS.no)
      .meta({ description: 'The reply that refuses. Default: “no, thank you”, in the author’s language.' }),
  })
  .refine(
    ({ yes, no }) =>
      ![no, DEFAULT_ANSWERS.no].map(toAnswerWords).includes(toAnswerWords(yes)) &&
      toAnswerWords(no) !== toAnswerWords(DEFAULT_ANSWERS.yes),
    'has the same words for a yes and a no',
  );
