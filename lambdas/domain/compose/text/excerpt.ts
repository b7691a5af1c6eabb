import { findCorrection } from './corrections.ts';
import { joinLines, type Line } from './line-builder.ts';
import { canStopAfter, joinSentences, OMISSION, type Sentence, takeParagraphs, toSentences } from './sentences.ts';
import { shortenText } from './shorten.ts';

const LENGTH = { max: 500, enough: 150, correction: 240 };

function takeSentences(sentences: Sentence[]): Sentence[] {
  let end = 0;
  for (let index = 0; index < sentences.length; index++) {
    if (joinSentences(sentences.slice(0, index + 1)).length > LENGTH.max) break;
    if (canStopAfter(sentences, index)) end = index + 1;
  }
  return sentences.slice(0, end);
}

/** One unbroken run from the start: whole paragraphs, or else whole sentences. Only a correction comes from further down. */
export function extractExcerpt(lines: Line[]): string {
  const text = joinLines(lines);
  if (text.length <= LENGTH.max) return text;

  const sentences = toSentences(lines);
  const paragraphs = joinSentences(takeParagraphs(sentences, LENGTH.max));
  const run = paragraphs.length >= LENGTH.enough ? paragraphs : joinSentences(takeSentences(sentences));
  // Text without full stops, such as Thai, can only be cut between words.
  const opening = run ? `${run} ${OMISSION}` : shortenText(text, LENGTH.max);
  const correction = shortenText(findCorrection(lines)?.text ?? '', LENGTH.correction);
  return opening.includes(correction.replace(/…$/, '')) ? opening : `${opening}\n\n${correction}`;
}
