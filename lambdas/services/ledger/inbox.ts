import * as z from 'zod';
import { INBOX_UPGRADES } from './format/state-upgrades.ts';
import type { ItemKind } from './item-store.ts';

const entrySchema = z.object({ id: z.number(), at: z.number() });

/** A place in one of the bot's lists. */
const positionSchema = z.object({
  /**
   * An entry is old if neither its id nor its date is above these. A reply by e-mail can have an old date, and a
   * restored forum uses ids again.
   */
  floor: entrySchema,
  /** The entries above the floor. They stay here for a while, in case an earlier entry appears late. */
  seen: z.array(entrySchema.extend({ seenAt: z.number() })),
  /** Set while a long list is read over several runs: where to go on, and the floor once the list is read. */
  unfinished: z.object({ next: z.number(), top: entrySchema }).optional(),
});

/** How far the bridge has read the bot's replies and mentions, and which of them are not handled yet. */
const inboxSchema = z.object({
  version: z.number(),
  replies: positionSchema,
  mentions: positionSchema,
  pendingReplies: z.array(
    z.object({
      postId: z.number(),
      accountId: z.string(),
      jobId: z.string(),
      authorId: z.number().optional(),
      since: z.number(),
    }),
  ),
  /** Mentions, and the posts of personal messages that are no known thread. */
  pendingMentions: z.array(
    z.object({
      postId: z.number(),
      since: z.number(),
      username: z.string(),
      /** The date and the topic of the mention's notification. */
      notifiedAt: z.number().optional(),
      topicId: z.number().optional(),
      isFromModerator: z.boolean(),
      /** The post has had its effect, or stops nothing. Only the rest of its work or its response is left. */
      isHeard: z.boolean().optional(),
    }),
  ),
  /** The polls that wait for a vote, oldest first. `votesHash` is that of the votes that have had their effect. */
  openPolls: z
    .array(
      z.object({
        postId: z.number(),
        accountId: z.string(),
        jobId: z.string(),
        withAuthor: z.boolean(),
        votesHash: z.string(),
      }),
    )
    .optional(),
  /** The last error in reading the inbox, and when to try again. */
  readProblem: z.object({ reason: z.string(), failures: z.number(), until: z.number() }).optional(),
  /** The last error in writing to a thread. */
  writeProblem: z.object({ reason: z.string(), jobId: z.string(), at: z.number() }).optional(),
});

export type Inbox = z.infer<typeof inboxSchema>;
export type InboxPosition = z.infer<typeof positionSchema>;

export const INBOX_ITEM: ItemKind<Inbox> = {
  prefix: 'inbox',
  schema: inboxSchema,
  upgrades: INBOX_UPGRADES,
  idOf: () => '',
};
