import { hashOf } from '../hash.ts';
import type { Reason } from '../language/reason.ts';
import { addHashtags } from './added-hashtags.ts';
import { type Content, contentKey, type Slide } from './content.ts';
import { findEditableCard, rewordCard, withChosenCard } from './edited-card.ts';
import type { Job } from './job.ts';
import type { Edits } from './parts.ts';

/** A card is still the same slide after its text has changed. */
export function slideId(slide: Slide): string {
  if (slide.kind !== 'card') return slide.fingerprint;
  if (slide.layout?.kind === 'section') return `section-${slide.layout.number}`;
  return slide.layout?.kind === 'poll' ? 'poll' : 'card';
}

/** For a hash. These edits count only when they are set, so that stored hashes keep their meaning. */
export const listSmallEdits = ({ hashtags, card, cardReplaces, alts, fit, noStory }: Partial<Edits> = {}): unknown[] =>
  Object.entries({
    hashtags,
    card: card && [card.title, card.text],
    cardReplaces,
    // The ledger does not keep the order of keys.
    alts:
      alts &&
      Object.keys(alts)
        .sort()
        .map((id) => [id, alts[id]]),
    fit,
    noStory,
  }).filter(([, value]) => value !== undefined);

export const changesContent = (edits: Edits | undefined): boolean =>
  edits !== undefined &&
  ((edits.caption ?? edits.firstComment ?? edits.slides) !== undefined || listSmallEdits(edits).length > 0);

export function pickSlides(all: Slide[], ids: string[] | undefined): { slides: Slide[]; notes: Reason[] } {
  if (!ids) return { slides: all, notes: [] };
  const slides = ids.flatMap((id) => all.find((slide) => slideId(slide) === id) ?? []);
  if (slides.length === 0) return { slides: all, notes: [{ code: 'chosenSlidesGone' }] };
  const notes: Reason[] = slides.length < ids.length ? [{ code: 'chosenSlideGone' }] : [];
  const dropped = all.flatMap((slide, index) => (slides.includes(slide) ? [] : index + 1));
  if (dropped.length > 0)
    notes.push({ code: 'slidesDropped', count: dropped.length, numbers: dropped.join(', '), total: all.length });
  return { slides, notes };
}

const withNotes = (content: Content, ...notes: Reason[]): Content => ({
  ...content,
  notes: [...content.notes, ...notes],
});

function withSlides(unedited: Content, { slides: ids }: Edits): Content {
  const { slides, notes } = pickSlides(unedited.slides, ids);
  const slideNumbers = slides.map((slide) => unedited.slides.indexOf(slide) + 1);
  return withNotes({ ...unedited, slides, slideNumbers }, ...notes);
}

function withTexts(content: Content, edits: Edits): Content {
  const { caption, notes } = addHashtags(edits.caption ?? content.caption, edits.hashtags);
  const firstComment = (edits.firstComment ?? content.firstComment) || undefined;
  return withNotes({ ...content, caption, firstComment }, ...notes);
}

function withCard(content: Content, { card: words }: Edits, unedited: Content): Content {
  if (!words) return content;
  const card = findEditableCard(unedited);
  if (!card) return withNotes(content, { code: 'editedCardGone' });
  const { slides, cover, story } = content;
  const reworded = rewordCard(card, words);
  // A story draws the cover or the first slide again, under the story's own title.
  const isInStory = card === (cover ?? slides[0]);
  return {
    ...content,
    slides: slides.map((slide) => (slide === card ? reworded : slide)),
    cover: cover && reworded,
    story: story && isInStory ? { ...story, title: words.title } : story,
  };
}

/** No picture shows its alt text, so a note does. */
function withAlts(content: Content, { alts = {} }: Edits): Content {
  const notes: Reason[] = [];
  const slides = content.slides.map((slide, index) => {
    const text = alts[slideId(slide)];
    if (text === undefined || slide.kind === 'video') return slide;
    const number = content.slideNumbers?.[index] ?? index + 1;
    notes.push(text ? { code: 'altEdited', number, text } : { code: 'altRemoved', number });
    return { ...slide, alt: text || undefined };
  });
  return withNotes({ ...content, slides }, ...notes);
}

const FIT_NOTES = { pad: 'fitPadded', blur: 'fitBlurred', crop: 'fitCropped' } as const;

const withFit = (content: Content, { fit }: Edits): Content =>
  fit ? withNotes({ ...content, style: { ...content.style, fit } }, { code: FIT_NOTES[fit] }) : content;

const withoutStory = (content: Content, { noStory }: Edits): Content =>
  noStory && content.story ? withNotes({ ...content, story: undefined }, { code: 'storyDropped' }) : content;

/** The alt texts come after the card, because a reworded card gets a new alt text. */
const STEPS = [withSlides, withTexts, withCard, withAlts, withFit, withoutStory];

/** `fingerprint` is that of the post as it is now. */
export function applyEdits(
  unedited: Content,
  { accountId, postId, edits }: Pick<Job, 'accountId' | 'postId' | 'edits'>,
  fingerprint: string,
): Content {
  if (!edits || !changesContent(edits)) return unedited;
  const base = withChosenCard(unedited, edits);
  const edited = STEPS.reduce((content, step) => step(content, edits, base), base);
  const inputHash = hashOf(
    unedited.inputHash,
    edits.caption,
    edits.firstComment,
    edits.slides,
    ...listSmallEdits(edits),
  );
  const wordsKey = contentKey(accountId, postId, edited);
  // The drawing hash covers the fit too, but a command has no renderer, and a publication stores no drawing hash.
  const visibleKey = edits.fit ? hashOf(wordsKey, edits.fit) : wordsKey;
  // An edited caption hides the author's later changes, such as "cancelled". So an approval covers the post too.
  return { ...edited, inputHash, visibleKey, key: hashOf(visibleKey, fingerprint) };
}
