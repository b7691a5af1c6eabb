import * as z from 'zod';
import { reasonSchema } from '../language/reason.ts';
import type { Content } from './content.ts';
import { visibleKeyOf } from './content.ts';
import { outboxEntrySchema } from './outbox.ts';

/** Written before `media_publish` is called. While a job has an intent, its post may be live. */
export const intentSchema = z.object({
  containerId: z.string(),
  contentKey: z.string(),
  inputHash: z.string().optional(),
  caption: z.string(),
  mediaType: z.enum(['IMAGE', 'CAROUSEL_ALBUM', 'VIDEO']),
  at: z.number(),
  /** The call is never made after this time. */
  deadline: z.number(),
});

/** The story that follows a post. */
const storySchema = z.discriminatedUnion('state', [
  z.object({ state: z.literal('pending'), attempts: z.number(), notBefore: z.number() }),
  /** Written before `media_publish` is called, which never happens after the deadline. */
  z.object({
    state: z.literal('sent'),
    deadline: z.number(),
    mediaId: z.string().optional(),
    goneAt: z.number().optional(),
  }),
]);

/** When the reply with the link was last tried, and the topic's newest post id before the first try. */
export const replyTrySchema = z.object({ at: z.number(), after: z.number() });

export const publicationSchema = z.object({
  intent: intentSchema,
  /** When the post went live. Without `latestAt`, it cannot have been later. */
  at: z.number(),
  /** For a post that a person found: the latest time at which it can have gone live. */
  latestAt: z.number().optional(),
  mediaId: z.string().optional(),
  permalink: z.string().optional(),
  /** Set if an earlier try got no clear response. That try may yet turn out to be live. */
  firstTryAt: z.number().optional(),
  /** When the post was found to be off Instagram. */
  goneAt: z.number().optional(),
  /** What has left the forum post, and may stay on Instagram by a person's decision. */
  keptDespite: z.array(z.string()).optional(),
  story: storySchema.optional(),
  outbox: z.array(outboxEntrySchema).optional(),
  /** How many private replies with the forum link Meta has accepted, by month, such as 2027-01. */
  linksSent: z.record(z.string(), z.number()).optional(),
  /** What did not go as the preview showed. The job's thread tells these notes. */
  notes: z.array(reasonSchema).optional(),
});

/** Instagram's containers for one version of the content: one for each slide, and then the carousel's own. */
export const containersSchema = z.object({
  contentKey: z.string(),
  drawingHash: z.string().optional(),
  at: z.number(),
  slides: z.array(z.string().nullable()),
  parent: z.string().optional(),
  /** When the newest container was created. */
  madeAt: z.number().optional(),
  isCollaboratorRefused: z.boolean().optional(),
  /** What was found while uploading, such as a refused collaborator. */
  notes: z.array(reasonSchema).optional(),
});

/** Says that a published post should be off Instagram, and is not yet known to be. */
export const removalSchema = z.object({
  by: z.enum(['forum', 'person']),
  cause: reasonSchema,
  /** True if the bridge deletes the post. Otherwise a person decides. */
  deletes: z.boolean(),
  isRefused: z.boolean().optional(),
  /** Set if the post is still on the forum: the uploads, or the author's name, that have left it. */
  withdrawn: z.array(z.string()).optional(),
  since: z.number(),
});

export type Intent = z.infer<typeof intentSchema>;
export type Publication = z.infer<typeof publicationSchema>;
export type Story = z.infer<typeof storySchema>;
export type Containers = z.infer<typeof containersSchema>;
export type Removal = z.infer<typeof removalSchema>;

/** For the gates and other checks, which must not assume too early a time. */
export const latestTimeOf = ({ at, latestAt = at }: Publication): number => Math.max(at, latestAt);

/** The part of an intent that says what is published. */
export const describeForIntent = (content: Content): Omit<Intent, 'containerId' | 'at' | 'deadline'> => ({
  contentKey: visibleKeyOf(content),
  inputHash: content.inputHash,
  caption: content.caption,
  mediaType: content.slides.length > 1 ? 'CAROUSEL_ALBUM' : content.slides[0]?.kind === 'video' ? 'VIDEO' : 'IMAGE',
});

/** A later release may word the same post differently, so equal inputs count as a repeat too. */
export function isRepeatOf({ intent }: Publication, content: Content, postUpdatedAt: number): boolean {
  const { key, visibleKey, inputHash } = content;
  if (intent.contentKey === (visibleKey ?? key)) return true;
  // Release 0.1 stored no hash of the inputs. Only a change by the author or an editor is then certain to be real.
  if (intent.inputHash === undefined) return visibleKey === undefined && postUpdatedAt <= intent.at;
  return intent.inputHash === inputHash;
}

/** The publications that new content must differ from. */
export const listUnrepeatable = (publications: Publication[], mayRepeatRemoved = false): Publication[] =>
  publications.filter(({ goneAt }) => !(mayRepeatRemoved && goneAt));
