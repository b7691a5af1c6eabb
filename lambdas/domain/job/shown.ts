import * as z from 'zod';
import { type Card, type Content, invitedHandleOf, type Slide } from './content.ts';
import type { Job } from './job.ts';
import { isIn } from './job.ts';
import type { PostChange } from './parts.ts';
import { postChangeOf } from './post-change.ts';

/** What a person is shown of a job, and how an approval or an edit names it. Every front end uses both. */

/** A part that a command leaves out, such as the drawing, is taken to be the job's present one. */
export const shownVersionSchema = z.object({
  key: z.string(),
  drawingHash: z.string().optional(),
  /** Zero if no time is chosen. */
  chosenTime: z.number().optional(),
  doubtCount: z.number().optional(),
});

export type ShownVersion = z.infer<typeof shownVersionSchema>;

export const shownVersionOf = ({ content, edits, doubtCount = 0 }: Job): ShownVersion => ({
  key: content?.key ?? '',
  drawingHash: content?.drawingHash,
  chosenTime: edits?.at ?? 0,
  doubtCount,
});

export const isShownVersion = (shown: ShownVersion, current: ShownVersion): boolean =>
  shownVersionSchema.keyof().options.every((name) => (shown[name] ?? current[name]) === current[name]);

export type ShownPart =
  | { kind: 'change'; change: PostChange }
  | { kind: 'slides'; slides: { slide: Slide; number: number }[]; hasNumbers: boolean }
  | { kind: 'cover'; card: Card }
  | { kind: 'caption' | 'firstComment' | 'collaborator'; text: string }
  | { kind: 'story'; title: string; credit: string }
  | { kind: 'time'; at: number };

/** All that goes out, in the order in which it is shown. Without a job, as for an author, the content alone. */
export function listShownParts(content: Content, job?: Job): ShownPart[] {
  const { slides, slideNumbers, cover, caption, firstComment, story } = content;
  const collaborator = invitedHandleOf(content);
  const isUnsent = job && isIn(job, 'waiting', 'review', 'failed');
  const change = isUnsent && postChangeOf(job);
  const at = isUnsent && job.edits?.at;
  const parts: (ShownPart | false | undefined | '' | 0)[] = [
    change && { kind: 'change', change },
    {
      kind: 'slides',
      slides: slides.map((slide, index) => ({ slide, number: slideNumbers?.[index] ?? index + 1 })),
      hasNumbers: job !== undefined && (slides.length > 1 || slideNumbers !== undefined),
    },
    cover && { kind: 'cover', card: cover },
    { kind: 'caption', text: caption },
    firstComment && { kind: 'firstComment', text: firstComment },
    collaborator && { kind: 'collaborator', text: collaborator },
    story && { kind: 'story', ...story },
    at && { kind: 'time', at },
  ];
  return parts.filter((part) => typeof part === 'object');
}
