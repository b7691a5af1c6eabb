import { hashOf } from '../../hash.ts';
import type { Card, CardLayout } from '../../job/content.ts';
import type { Reason } from '../../language/reason.ts';
import { takeShownOptions } from '../poll-grid.ts';
import { MAX_ALT } from './alt-text.ts';
import { findCorrection } from './corrections.ts';
import type { Poll } from './html-to-text.ts';
import type { Line } from './line-builder.ts';
import type { Words } from './read-words.ts';
import { joinSentences, needsSequel, type Sentence, takeParagraphs, toSentences } from './sentences.ts';
import { shortenText } from './shorten.ts';

export type Credits = Pick<Card, 'title' | 'author' | 'forum'>;

export interface Cards {
  cards: Card[];
  notes: Reason[];
}

const HEADLINE = { length: 260, lines: 7, question: 220 };
const SECTION = { length: 420, heading: 100 };
const MAX_POLL_OPTION_LENGTH = 100;

function describeLayout(layout: CardLayout | undefined): (string | undefined)[] {
  if (layout?.kind === 'event') return [layout.when, layout.where];
  return layout?.kind === 'poll' ? [layout.options.join(' / ')] : [];
}

function createCard({ title, author, forum }: Credits, text: string, layout?: CardLayout): Card {
  const words = [title, text, ...describeLayout(layout)].filter(Boolean);
  const alt = shortenText(words.join(' — ').replace(/\n+/g, ' '), MAX_ALT) || undefined;
  const fingerprint = hashOf(title, text, author, forum, ...(layout ? [layout] : []));
  return { kind: 'card', title, text, author, forum, alt, fingerprint, ...(layout && { layout }) };
}

/** Whole paragraphs or nothing, because the end of a paragraph may overrule its start. */
const takeOpening = (sentences: Sentence[]): Sentence[] => takeParagraphs(sentences, HEADLINE.length, HEADLINE.lines);

/** A correction comes before all other text in getting room, so that a card never announces what has been called off. */
function takeOpeningWithCorrection(lines: Line[]): Sentence[] {
  const sentences = toSentences(lines);
  const opening = takeOpening(sentences);
  const corrected = findCorrection(lines);
  if (!corrected || opening.some(({ line }) => line === corrected)) return opening;
  const room = HEADLINE.length - corrected.text.length;
  if (room < 0) return [];
  return [
    ...takeParagraphs(sentences, room, HEADLINE.lines - 2),
    { text: corrected.text, separator: '\n\n', line: corrected },
  ];
}

function createHeadlineCard(credits: Credits, { event }: Words, opening: Sentence[]): Card {
  if (!event) return createCard(credits, joinSentences(opening));
  // A topic's title may say more than the event's name, such as "Cancelled: Open workshop".
  const title = credits.title || event.name;
  return createCard({ ...credits, title }, joinSentences(opening), {
    kind: 'event',
    when: event.when,
    where: event.where,
  });
}

function createPollCard(credits: Credits, { question, options }: Poll, sentences: Sentence[]): Cards {
  const end = sentences.findIndex(({ text }) => text.startsWith('○ '));
  const before = sentences.slice(0, Math.max(0, end));
  const asked = question || before.findLast(({ text }) => /[?？؟]$/.test(text))?.text;
  const text = asked ? shortenText(asked, HEADLINE.question) : joinSentences(takeOpening(before));
  const shown = takeShownOptions(options).map((option) => shortenText(option, MAX_POLL_OPTION_LENGTH));
  const more = options.length - shown.length;
  return {
    cards: [
      createCard(credits, text === credits.title ? '' : text, {
        kind: 'poll',
        options: shown,
        ...(more > 0 && { more }),
      }),
    ],
    notes: more > 0 ? [{ code: 'pollCut', shown: shown.length, count: options.length }] : [],
  };
}

/** The card that goes before photos, or that covers a reel. */
export const createCover = (credits: Credits, words: Words): Card =>
  createHeadlineCard(credits, words, takeOpeningWithCorrection(words.lines));

/** The one card of a post without photos: its event, or else its poll, or else its headline. */
export function createSingleCard(credits: Credits, words: Words): Cards {
  if (words.poll && !words.event) return createPollCard(credits, words.poll, toSentences(words.lines));
  return { cards: [createCover(credits, words)], notes: [] };
}

/** Splits a sentence that is longer than a slide between words. */
function splitToFit(sentence: Sentence): Sentence[] {
  const pieces: Sentence[] = [];
  let { text, separator } = sentence;
  while (text.length > SECTION.length) {
    const head = shortenText(text, SECTION.length) || `${text.slice(0, 1)}…`;
    pieces.push({ ...sentence, text: head, separator });
    text = text.slice(head.length - 1).replace(/^[\s,;:.…]+/, '');
    separator = ' ';
  }
  return [...pieces, { ...sentence, text, separator }];
}

interface Section {
  heading: string;
  sentences: Sentence[];
}

/** A heading starts a section. A section that is too long goes on in the next, from a paragraph's start if possible. */
function splitIntoSections(sentences: Sentence[]): Section[] {
  const sections: Section[] = [];
  const pieces = sentences.flatMap(splitToFit);
  for (const [index, sentence] of pieces.entries()) {
    const { line, text } = sentence;
    const current = sections.at(-1);
    const following = pieces[index + 1];
    if (line.isHeading && text.length <= SECTION.heading && following && !following.line.isHeading)
      sections.push({ heading: text.replace(/ ?[:：]$/, ''), sentences: [] });
    else if (!current) sections.push({ heading: '', sentences: [sentence] });
    else if (joinSentences([...current.sentences, sentence]).length <= SECTION.length) current.sentences.push(sentence);
    else {
      const start = [...current.sentences, sentence].findLastIndex(({ separator }) => separator === '\n\n');
      const previous = current.sentences[start - 1];
      const from = previous && needsSequel(previous) ? start - 1 : start;
      const canMove = from > 0 && joinSentences([...current.sentences.slice(from), sentence]).length <= SECTION.length;
      sections.push({ heading: '', sentences: [...(canMove ? current.sentences.splice(from) : []), sentence] });
    }
  }
  return sections;
}

/** A cover, and one slide for each section, up to `maxSlides` in all. A post that fits one card gets only that card. */
export function createTextSlides(credits: Credits, words: Words, maxSlides: number): Cards {
  const all = toSentences(words.lines);
  const poll = words.poll && maxSlides > 1 ? createPollCard(credits, words.poll, all) : undefined;
  const options = new Set(poll && words.poll?.options.map((option) => `○ ${option}`));
  const sentences = all.filter(({ line }) => !options.has(line.text));
  const firstHeading = sentences.findIndex(({ line }) => line.isHeading);
  const opening = takeOpening(firstHeading < 0 ? sentences : sentences.slice(0, firstHeading));
  if (opening.length === sentences.length) return createSingleCard(credits, words);

  const sections = splitIntoSections(sentences.slice(opening.length));
  const shown = sections.slice(0, maxSlides - (poll ? 2 : 1));
  const cards = shown.map(({ heading, sentences }, index) =>
    createCard({ ...credits, title: heading }, joinSentences(sentences), {
      kind: 'section',
      number: index + 1,
      of: shown.length,
    }),
  );
  const notes = [...(poll?.notes ?? [])];
  const firstLeftOut = sections[shown.length];
  if (firstLeftOut) {
    const start = shortenText(firstLeftOut.heading || (firstLeftOut.sentences[0]?.text ?? ''), 60);
    notes.push({ code: 'textBeyondLimit', start, room: maxSlides });
  }
  const cover = findCorrection(words.lines) ? createCover(credits, words) : createHeadlineCard(credits, words, opening);
  return { cards: [cover, ...cards, ...(poll?.cards ?? [])], notes };
}
