import * as z from 'zod';
import { shownVersionSchema } from '../../domain/job/shown.ts';
import { unusableUploadSchema } from '../../domain/job/unusable-uploads.ts';
import { reasonSchema } from '../../domain/language/reason.ts';
import { withSentencesAsReasons } from '../../services/ledger/format/upgrade.ts';
import type { ItemKind } from '../../services/ledger/item-store.ts';

const previewSchema = shownVersionSchema.extend({
  postNumber: z.number(),
  /** By the forum's clock. */
  at: z.number(),
  /** The moderator whose reply this preview responds to. */
  forUserId: z.number().optional(),
  /** The preview differs from the one before only by that moderator's own edit. */
  isOwnEdit: z.boolean().optional(),
  /** An edit of this preview failed, so the preview is not what the moderators want. */
  hasFailedEdit: z.boolean().optional(),
});

/** A job's message thread on the forum. All of it can be worked out again from the thread's own posts. */
const threadSchema = z.object({
  version: z.number(),
  jobId: z.string(),
  /** Counts the earlier threads of this job, which were deleted or made public. */
  replaced: z.number(),
  topicId: z.number().optional(),
  /** The posts up to this id have been handled. */
  readTo: z.number(),
  /** The edits of those posts up to this time, by the forum's clock, have been handled too. */
  editsReadTo: z.number().optional(),
  /** A hash of the replies when they were last handled. It shows a new, edited or deleted reply. */
  repliesHash: z.string().optional(),
  /** The last previews among those posts, oldest first. */
  previews: z.array(previewSchema),
  /** The last notice that was posted. */
  told: z.string().optional(),
  /** The number of the job's last warning that was posted. */
  warnedTo: z.number().optional(),
  /** The Markdown of each slide that was last uploaded, that of the cover and the story, and a hash of what was drawn. */
  pictures: z
    .object({
      hash: z.string(),
      markdown: z.array(z.string()),
      cover: z.string().optional(),
      story: z.string().optional(),
      notes: z.array(reasonSchema).optional(),
      unusable: z.array(unusableUploadSchema).optional(),
    })
    .optional(),
  /** Only one worker at a time writes to the thread. */
  leasedUntil: z.number().optional(),
});

export type Thread = z.infer<typeof threadSchema>;
export type ShownPreview = z.infer<typeof previewSchema>;

export const THREAD_ITEM: ItemKind<Thread> = {
  prefix: 'thread#',
  schema: threadSchema,
  upgrades: { 2: withSentencesAsReasons },
  idOf: ({ jobId }) => jobId,
};

/** The message in which a job's author is asked for consent. */
export const AUTHOR_THREAD_ITEM: ItemKind<Thread> = { ...THREAD_ITEM, prefix: 'consent#' };

const threadTopicSchema = z.object({
  version: z.number(),
  topicId: z.number(),
  accountId: z.string(),
  jobId: z.string(),
  /** Set if the message is to the post's author, and not to the moderators. */
  authorId: z.number().optional(),
  /** Set once a restore of the forum has given the topic's id to a person's own message. */
  isReplaced: z.literal(true).optional(),
});

/** Says which job a personal message is about. */
export type ThreadTopic = z.infer<typeof threadTopicSchema>;

export const THREAD_TOPIC_ITEM: ItemKind<ThreadTopic> = {
  prefix: 'message#',
  schema: threadTopicSchema,
  idOf: ({ topicId }) => String(topicId),
};
