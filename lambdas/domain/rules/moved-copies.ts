import * as z from 'zod';
import type { Post } from '../forum.ts';
import { hashOf } from '../hash.ts';
import { MINUTE, SECOND } from '../time.ts';

const copyEntrySchema = z.object({
  id: z.number(),
  body: z.string(),
  topicId: z.number().optional(),
  isRewritten: z.boolean().optional(),
});

/**
 * When a moderator moves a first post, Discourse makes a copy with a new id, the same author and the same date.
 * To detect such copies, the posts that are published are grouped by author and date.
 */
export const copyGroupSchema = z.object({
  version: z.number(),
  key: z.string(),
  posts: z.array(copyEntrySchema),
});

export type CopyEntry = z.infer<typeof copyEntrySchema>;
export type CopyGroup = z.infer<typeof copyGroupSchema>;

export type DatedPost = Pick<Post, 'id' | 'topicId' | 'userId' | 'username' | 'createdAt' | 'updatedAt'>;

export const copyGroupKey = (accountId: string, post: Pick<Post, 'userId' | 'username' | 'createdAt'>): string =>
  hashOf(accountId, post.userId ?? post.username, post.createdAt);

export function toCopyEntry({ id, topicId, createdAt, updatedAt }: DatedPost, body: string): CopyEntry {
  // An edited copy has a different body. But a copy is always updated later than its creation date.
  // Imported posts are too, and they can share a date if the old forum kept no seconds. So whole minutes are left out.
  return { id, body, topicId, isRewritten: updatedAt > createdAt + SECOND && createdAt % MINUTE !== 0 };
}

/** The posts in the group that may be a copy of this post, or its original. */
export const findDuplicates = (own: CopyEntry, { posts }: CopyGroup): { id: number; isSure: boolean }[] =>
  posts
    .filter(({ id, body, isRewritten }) => id !== own.id && (body === own.body || isRewritten || own.isRewritten))
    // Publishing a draft gives all the posts of its topic one date.
    .map(({ id, body, topicId }) => ({ id, isSure: body === own.body || topicId !== own.topicId }));
