import { hashOf } from '../hash.ts';
import type { Reason } from '../language/reason.ts';
import { type Content, contentKey, type Slide } from './content.ts';
import type { Job } from './job.ts';
import type { Edits } from './parts.ts';

/** A card is still the same slide after its text has changed. */
export function slideId(slide: Slide): string {
  if (slide.kind !== 'card') return slide.fingerprint;
  if (slide.layout?.kind === 'section') return `section-${slide.layout.number}`;
  return slide.layout?.kind === 'poll' ? 'poll' : 'card';
}

export const changesContent = (edits: Edits | undefined): boolean =>
  edits !== undefined && (edits.caption ?? edits.firstComment ?? edits.slides) !== undefined;

function pickSlides(all: Slide[], ids: string[] | undefined): { slides: Slide[]; notes: Reason[] } {
  if (!ids) return { slides: all, notes: [] };
  const slides = ids.flatMap((id) => all.find((slide) => slideId(slide) === id) ?? []);
  if (slides.length === 0) return { slides: all, notes: [{ code: 'chosenSlidesGone' }] };
  const notes: Reason[] = slides.length < ids.length ? [{ code: 'chosenSlideGone' }] : [];
  const dropped = all.flatMap((slide, index) => (slides.includes(slide) ? [] : index + 1));
  if (dropped.length > 0)
    notes.push({ code: 'slidesDropped', count: dropped.length, numbers: dropped.join(', '), total: all.length });
  return { slides, notes };
}

/** `fingerprint` is that of the post as it is now. */
export function applyEdits(
  unedited: Content,
  { accountId, postId, edits }: Pick<Job, 'accountId' | 'postId' | 'edits'>,
  fingerprint: string,
): Content {
  if (!edits || !changesContent(edits)) return unedited;
  const { slides, notes } = pickSlides(unedited.slides, edits.slides);
  const edited = {
    ...unedited,
    slides,
    slideNumbers: slides.map((slide) => unedited.slides.indexOf(slide) + 1),
    caption: edits.caption ?? unedited.caption,
    firstComment: (edits.firstComment ?? unedited.firstComment) || undefined,
    notes: [...unedited.notes, ...notes],
    inputHash: hashOf(unedited.inputHash, edits.caption, edits.firstComment, edits.slides),
  };
  const visibleKey = contentKey(accountId, postId, edited);
  // An edited caption hides the author's later changes, such as "cancelled". So an approval covers the post too.
  return { ...edited, visibleKey, key: hashOf(visibleKey, fingerprint) };
}
