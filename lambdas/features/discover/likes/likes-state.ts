import * as z from 'zod';
import type { ItemKind } from '../../../services/ledger/item-store.ts';

/** A topic that was read. It is not read again until its likes change, or for a while. */
const checkedTopicSchema = z.object({
  id: z.number(),
  /** A restored forum uses ids again. */
  createdAt: z.number(),
  /** The likes of all its posts, as its list showed them. */
  likes: z.number(),
  at: z.number(),
  /** `settled` means that its job is the last word on it. A `candidate` can be picked for a time slot. */
  result: z.enum(['settled', 'candidate', 'notSelected', 'unreadable']),
  firstPostLikes: z.number().optional(),
});

const picksSchema = z.object({
  /** The time of the time slot. */
  at: z.number(),
  /** The posts that were picked for it, in order. Each replaced the one before. */
  postIds: z.array(z.number()),
  /** When a search last found no post. */
  emptyAt: z.number().optional(),
});

const ruleLikesSchema = z.object({
  key: z.string(),
  /** The start of the last round of sweeps in which the rule had its turn. */
  sweptAt: z.number(),
  /** Where the next sweep goes on in a list that is too long for one sweep. */
  nextPage: z.number().optional(),
  checkedTopics: z.array(checkedTopicSchema),
  timeSlots: z.array(picksSchema),
});

/** What the poller remembers about one account's rules that go by likes. */
const likesStateSchema = z.object({
  version: z.number(),
  accountId: z.string(),
  rules: z.array(ruleLikesSchema),
});

export type CheckedTopic = z.infer<typeof checkedTopicSchema>;
export type Picks = z.infer<typeof picksSchema>;
export type RuleLikesState = z.infer<typeof ruleLikesSchema>;
export type LikesState = z.infer<typeof likesStateSchema>;

export const LIKES_STATE_ITEM: ItemKind<LikesState> = {
  prefix: 'likes#',
  schema: likesStateSchema,
  idOf: ({ accountId }) => accountId,
};
