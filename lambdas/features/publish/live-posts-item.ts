import * as z from 'zod';
import type { ItemKind } from '../../services/ledger/item-store.ts';

/** An Instagram post, with what is needed to find its job. */
const livePostSchema = z.object({
  id: z.string(),
  at: z.number(),
  captionHash: z.string(),
  /** The forum post that the caption links to, if it links to exactly one. */
  postId: z.number().optional(),
});

/** An account's newest posts, as they were listed when the ledger was found to be behind. */
const livePostsSchema = z.object({
  version: z.number(),
  accountId: z.string(),
  restoreNoticedAt: z.number(),
  /** The list was read late enough to show every forgotten post. */
  isComplete: z.boolean().optional(),
  posts: z.array(livePostSchema),
});

export type LivePost = z.infer<typeof livePostSchema>;
export type LivePosts = z.infer<typeof livePostsSchema>;

export const LIVE_POSTS_ITEM: ItemKind<LivePosts> = {
  prefix: 'live#',
  schema: livePostsSchema,
  idOf: ({ accountId }) => accountId,
};
