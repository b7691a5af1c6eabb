import { appendHashtags, findHashtagProblem, findNewHashtags } from '../../domain/job/added-hashtags.ts';
import type { Content, Fit, Slide } from '../../domain/job/content.ts';
import { findEditableCard, withChosenCard } from '../../domain/job/edited-card.ts';
import { pickSlides, slideId } from '../../domain/job/edits.ts';
import type { Edits } from '../../domain/job/parts.ts';
import { type Reason, withDetails } from '../../domain/language/reason.ts';
import { InvalidRequestError } from '../../domain/refusals.ts';
import { checkChosenTime } from './chosen-time.ts';

/** What is not given stays as it is. */
export interface EditRequest {
  /** Drops all earlier edits before the others are applied. */
  reset?: boolean | undefined;
  /** Replaces the whole caption, with the hashtags that earlier edits added. */
  caption?: string | undefined;
  /** Added to the caption. With or without #, and separated by spaces or commas. */
  hashtags?: string | undefined;
  /** An empty text removes the first comment. */
  firstComment?: string | undefined;
  /** The words of the post's card or cover. The first line is the headline. */
  card?: string | undefined;
  /** Numbered from 1, as in the unedited preview. A slide that is not listed is dropped. */
  slides?: number[] | undefined;
  /** Alt texts, by the same numbers. An empty text removes the slide's alt text. */
  alts?: Record<number, string> | undefined;
  fit?: Fit | undefined;
  /** `false` brings the story back. */
  noStory?: boolean | undefined;
  /** `null` removes the chosen time. */
  at?: number | null | undefined;
}

type Changes = Omit<Edits, 'madeOn'>;

/** A request whose texts are tidy. Its slides still have numbers. */
type CheckedRequest = Omit<Changes, 'slides' | 'alts'> & { slides?: number[]; alts?: [number, string][] };

const PARTS = [
  ['caption', 'caption'],
  ['hashtags', 'editedHashtags'],
  ['firstComment', 'firstComment'],
  ['card', 'editedCard'],
  ['slides', 'slides'],
  ['alts', 'editedAlts'],
  ['fit', 'editedFit'],
  ['noStory', 'editedStory'],
  ['at', 'time'],
] as const;

/** For the job's history. Throws if the request is empty. */
export function describeEditRequest(request: EditRequest): Reason {
  const parts = PARTS.flatMap(([field, code]) => (request[field] === undefined ? [] : { code }));
  const edited: Reason | false = parts.length > 0 && { code: 'edited', parts };
  if (request.reset) return withDetails({ code: 'editsReset' }, edited);
  if (edited) return edited;
  throw new InvalidRequestError({ code: 'editIsEmpty' });
}

/** Checks all that needs no request to the forum. */
export async function checkEditRequest(request: EditRequest, now: number): Promise<CheckedRequest> {
  const { caption, hashtags, firstComment, card, slides, alts, fit, noStory, at } = request;
  const { checkEditedAlt, checkEditedText, parseCardWords, parseHashtags } = await import(
    '../../domain/compose/text/edited-caption.ts'
  );
  const checked: CheckedRequest = { slides, fit, noStory };
  if (caption !== undefined) checked.caption = checkEditedText('caption', caption);
  if (checked.caption === '') throw new InvalidRequestError({ code: 'editedCaptionEmpty' });
  if (hashtags !== undefined) checked.hashtags = parseHashtags(hashtags);
  if (firstComment !== undefined) checked.firstComment = checkEditedText('firstComment', firstComment);
  if (card !== undefined) checked.card = parseCardWords(card);
  if (alts) checked.alts = Object.entries(alts).map(([number, text]) => [Number(number), checkEditedAlt(text)]);
  if (at !== undefined) checked.at = at === null ? undefined : checkChosenTime(at, now);
  return checked;
}

function slideAt(number: number, { slides }: Content): Slide {
  const slide = slides[number - 1];
  if (!slide) throw new InvalidRequestError({ code: 'noSuchSlide', number, count: slides.length });
  return slide;
}

function toSlideIds(numbers: number[], unedited: Content): string[] {
  if (numbers.length === 0) throw new InvalidRequestError({ code: 'noSlideKept' });
  if (new Set(numbers).size < numbers.length) throw new InvalidRequestError({ code: 'slideListedTwice' });
  return numbers.map((number) => slideId(slideAt(number, unedited)));
}

function mergeAlts(earlier: Changes['alts'], alts: [number, string][], unedited: Content): Changes['alts'] {
  const merged = { ...earlier };
  for (const [number, text] of alts) {
    const slide = slideAt(number, unedited);
    if (slide.kind === 'video') throw new InvalidRequestError({ code: 'videoHasNoAlt', number });
    merged[slideId(slide)] = text;
  }
  return Object.keys(merged).length > 0 ? merged : undefined;
}

function mergeHashtags(caption: string, hashtags: string[]): Changes['hashtags'] {
  const added = findNewHashtags(caption, hashtags);
  const problem = findHashtagProblem(appendHashtags(caption, added));
  if (problem) throw new InvalidRequestError(problem);
  return added.length > 0 ? added : undefined;
}

/** Adds a request to the earlier edits. Throws if the post lacks a part that the request changes. */
export function mergeEdits(earlier: Changes, request: CheckedRequest, composed: Content): Changes {
  const { hashtags, slides, alts, fit, noStory, ...replaced } = request;
  const edits = { ...earlier, ...replaced };
  const unedited = withChosenCard(composed, edits);
  if (slides) edits.slides = toSlideIds(slides, unedited);
  if (alts) edits.alts = mergeAlts(earlier.alts, alts, unedited);
  if (request.caption !== undefined) edits.hashtags = undefined;
  if (hashtags)
    edits.hashtags = mergeHashtags(edits.caption ?? unedited.caption, [...(edits.hashtags ?? []), ...hashtags]);

  const shown = pickSlides(unedited.slides, edits.slides).slides;
  const card = findEditableCard(unedited);
  if (request.card && !(card && [unedited.cover, ...shown].includes(card)))
    throw new InvalidRequestError({ code: 'noCardToEdit' });
  if (fit && !shown.some(({ kind }) => kind === 'photo')) throw new InvalidRequestError({ code: 'noPhotoToFit' });
  if (fit) edits.fit = fit === unedited.style.fit ? undefined : fit;
  if (noStory && !unedited.story) throw new InvalidRequestError({ code: 'noStoryToDrop' });
  if (noStory !== undefined) edits.noStory = noStory || undefined;
  return edits;
}
