import * as z from 'zod';
import { shownVersionSchema } from '../../domain/job/shown.ts';
import { parseJson } from '../../services/http/http.ts';

/**
 * Each post of the bridge in a thread begins with an HTML comment, which readers do not see.
 * A reply has no idempotency key, so after a crash or a lost response the markers show what was already posted.
 */

const markerSchema = z.object({
  /** The id of the reply that this post responds to. */
  answers: z.number().optional(),
  /** The job's notice that this post tells. */
  tells: z.string().optional(),
  /** The content that this post shows in full. */
  preview: shownVersionSchema
    .extend({ forUserId: z.number().optional(), isOwnEdit: z.boolean().optional() })
    .optional(),
  /** The number of the job's last warning that this post tells. */
  warnedTo: z.number().optional(),
  /** This post says what can be replied, after a reply that the bridge did not understand. */
  isHint: z.boolean().optional(),
  /** The reply that this post responds to was an edit that failed. */
  isFailedEdit: z.boolean().optional(),
  /** This post ends with a poll. For a held post, `heldAt` is the time of its intent. */
  poll: z.object({ heldAt: z.number().optional() }).optional(),
  /** This post responds to votes. These are all the votes that stood in the thread then. */
  votes: z.array(z.string()).optional(),
  /** The ids of the followers' comments that this post shows, by their numbers. */
  comments: z.record(z.string(), z.string().regex(/^\w+$/)).optional(),
  /** Makes each post's text unique, because Discourse drops a repeated request. */
  at: z.number(),
});

export type Marker = z.infer<typeof markerSchema>;

/** Only the very start of a post counts, where no member's text can be. */
const MARKER = /^<!-- ig-bridge (\{[^\n]*\}) -->/;

export const hasMarker = (raw: string): boolean => MARKER.test(raw);

export const withMarker = (marker: Marker, text: string): string =>
  `<!-- ig-bridge ${JSON.stringify(marker)} -->\n\n${text}`;

export const readMarker = (raw = ''): Marker | undefined =>
  markerSchema.safeParse(parseJson(MARKER.exec(raw)?.[1] ?? '')).data;
