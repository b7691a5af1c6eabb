import { findCorrection } from './corrections.ts';
import { type Line, rewriteLines } from './line-builder.ts';
import { ADDRESS_GAP, GAP } from './sanitize.ts';
import { closeLeadIn, isLeadIn, isListItem, OMISSION, POINTS, splitSentences } from './sentences.ts';

const SHORT = 30;
const LONGEST_POINTER = 70;
const GAPS = GAP + ADDRESS_GAP;
const HAS_GAP = new RegExp(`[${GAPS}]`);
const GAP_IN_BRACKETS = new RegExp(` ?[(<（][^()<>（）${GAPS}]{0,30}[${GAPS}][^()<>（）]{0,30}[)>）]`, 'g');

/** Words that may state a fact are kept: the post's first sentence, a long one, or one with a number. */
const mayStateFact = (words: string, isOpening: boolean): boolean =>
  words.length > LONGEST_POINTER || /\p{N}/u.test(words) || (isOpening && words.length > SHORT / 2);

/** A sentence without its long address, or nothing if the sentence only leads to the address. */
function keepWithoutAddress(sentence: string, isOpening: boolean): string {
  const [before = '', ...after] = sentence.split(ADDRESS_GAP).map((part) => part.trim());
  const words = [before, ...after].join('');
  if (!mayStateFact(words, isOpening) && !/[,;，；] ?\p{L}/u.test(words)) return '';
  const isAtEnd = !/[\p{L}\p{N}]/u.test(after.join(''));
  return isAtEnd && isLeadIn(before) ? `${closeLeadIn(before)} ` : sentence.replaceAll(ADDRESS_GAP, OMISSION);
}

/** The clauses before the one that held the gap, if they state a fact: "Open day is 6 June, write to …". */
function keepFacts(sentence: string, isOpening: boolean): string {
  const clauses = sentence
    .slice(0, sentence.indexOf(GAP))
    .split(/(?<=[,;] |[，；]| [–—-] )/)
    .slice(0, -1);
  const facts = clauses.join('').trimEnd().slice(0, -1).trimEnd();
  return /\p{N}/u.test(facts) && (isOpening || clauses.length > 1) ? `${closeLeadIn(facts)} ` : '';
}

/** Removes each sentence that held a file, an e-mail address or a long web address. */
function removeSentencesWithGaps(text: string, isFirstLine: boolean, removed: string[]): string {
  const kept: string[] = [];
  for (const sentence of splitSentences(text.replace(GAP_IN_BRACKETS, ''))) {
    if (!HAS_GAP.test(sentence)) kept.push(sentence);
    else if (/[\p{L}\p{N}]/u.test(sentence)) {
      // "Questions?" means nothing without its answer.
      const previous = kept.at(-1) ?? '';
      const isPrompt = previous.length < SHORT && /[?？؟] ?$/.test(previous) && (kept.length > 1 || !isFirstLine);
      const isOpening = isFirstLine && kept.length === 0;
      const hasOnlyAddresses = !sentence.includes(GAP);
      const facts = hasOnlyAddresses
        ? keepWithoutAddress(sentence, isOpening)
        : keepFacts(sentence, isOpening).replaceAll(ADDRESS_GAP, OMISSION);
      const prompt = isPrompt && !facts ? kept.pop() : '';
      if (!hasOnlyAddresses || !facts) removed.push(prompt + sentence.slice(facts.length).trim());
      if (facts) kept.push(facts);
    }
  }
  return kept.join('').trim();
}

/** Thai and Lao end their sentences without a mark. */
const OPEN_END = /(?:(?![\p{sc=Thai}\p{sc=Lao}])[\p{L}\p{M}\p{N},;，、،=→…–—-]|\.\.)$/u;

/** Whether the line's last sentence has no end, because the block after it was its end. */
const runsIntoBlock = (line: Line): boolean =>
  line.precedes?.inset !== undefined &&
  !line.isHeading &&
  !isListItem(line) &&
  !line.text.includes(' · ') &&
  OPEN_END.test(line.text.slice(-3));

/**
 * Removes the line's last sentence, which leads into something that is left out. Where that could lose news, the sentence
 * stays and shows its gap. News is told before a link or a quote, but a sentence before code is about that code.
 */
function removeLeadIn(line: Line, next: Line | undefined, isFirstLine: boolean, removed: string[]): string {
  const { text, precedes } = line;
  const sentences = splitSentences(text);
  const leadIn = sentences.pop() ?? '';
  const isOpening = isFirstLine && sentences.length === 0;
  const isContinued = runsIntoBlock(line) && /^\p{Ll}/u.test(next?.text ?? '');
  const isCorrection =
    sentences.length === 0 &&
    findCorrection([
      { ...line, text: closeLeadIn(text) },
      { ...line, text: '' },
    ]) !== undefined;
  const mayBeNews =
    precedes?.inset === 'code'
      ? isOpening && (leadIn.length > SHORT || !isLeadIn(text))
      : mayStateFact(leadIn, isOpening);
  if (!mayBeNews && !isContinued && !isCorrection) {
    removed.push(leadIn);
    return sentences.join('').trim();
  }
  if (precedes?.kind !== 'other' || !(isLeadIn(text) || runsIntoBlock(line))) return closeLeadIn(text);
  return `${text} ${precedes.address ?? OMISSION}`;
}

/** Removes the words that point to something that is left out. `removed` holds them, for a note. */
export function removePointers(all: Line[]): { lines: Line[]; removed: string[] } {
  const removed: string[] = [];
  const texts = all.map(({ text }, index) =>
    HAS_GAP.test(text) ? removeSentencesWithGaps(text, index === 0, removed) : text,
  );
  // Going backwards, a line knows whether anything is left of what it introduces.
  let next: Line | undefined;
  for (const [index, original] of [...all.entries()].reverse()) {
    const isNextGone = texts[index + 1] === '' && (!next || next.opensParagraph);
    const precedes = original.precedes ?? (isNextGone ? { kind: 'other' as const } : undefined);
    const line = { ...original, text: texts[index] ?? '', precedes };
    const isLabel = line.isHeading && line.text.length < SHORT && !/[\p{N}.!。！]/u.test(line.text);
    if (precedes?.kind === 'contents' && line.text.length < SHORT && (isLabel || isLeadIn(line.text)))
      texts[index] = '';
    else if (precedes?.kind === 'other' && isLeadIn(line.text) && original.text.includes(`<${GAP}>`)) {
      // A mail program names the sender and the date above a quote.
      texts[index] = '';
    } else if (precedes?.kind === 'other' && isLabel && index > 0 && (!next || next.isHeading)) {
      removed.push(line.text);
      texts[index] = '';
    } else if (isLeadIn(line.text) && (precedes || !next)) {
      const isPointer = precedes?.kind === 'other' || (precedes && index > 0 && line.text.length < SHORT / 2);
      texts[index] = isPointer ? removeLeadIn(line, next, index === 0, removed) : closeLeadIn(line.text);
    } else if (
      runsIntoBlock(line) ||
      (precedes?.kind === 'other' && POINTS.test(splitSentences(line.text).at(-1) ?? ''))
    )
      texts[index] = removeLeadIn(line, next, index === 0, removed);
    else if (texts[index + 1] === '' && line.text.length > SHORT && line.text.endsWith(','))
      texts[index] = closeLeadIn(line.text.slice(0, -1));
    if (texts[index]) next = line;
  }
  return { lines: rewriteLines(all, (_, index) => texts[index] ?? ''), removed };
}
