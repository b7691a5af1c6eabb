import * as z from 'zod';
import type { ItemKind } from './item-store.ts';

/** An account's link-in-bio topic. The topic itself is found by its external id, so losing this item loses nothing. */
const linkPageSchema = z.object({
  version: z.number(),
  accountId: z.string(),
  topicId: z.number().optional(),
  /** Stored before each edit is sent, so an edit whose response is lost counts too. */
  editedAt: z.number().optional(),
  /** The revisions of this post are hidden up to this number. */
  hidden: z.object({ postId: z.number(), createdAt: z.number(), upTo: z.number() }).optional(),
  /** When the page was last found to be right, and a hash of the published jobs at that time. */
  verified: z.object({ at: z.number(), jobsHash: z.string() }).optional(),
  /** The Markdown of each thumbnail on the page, by a hash of what it shows. */
  thumbnails: z.record(z.string(), z.string()),
  /** Why the last update failed. */
  problem: z.string().optional(),
});

export type LinkPage = z.infer<typeof linkPageSchema>;

export const LINK_PAGE_ITEM: ItemKind<LinkPage> = {
  prefix: 'linkPage#',
  schema: linkPageSchema,
  idOf: ({ accountId }) => accountId,
};
