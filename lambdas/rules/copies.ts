import * as z from 'zod';
import { MINUTE, SECOND } from '../job/clock.ts';
import { fingerprint } from '../job/content.ts';
import type { Post } from '../job/post.ts';

/**
 * A moderator who moves a first post makes a copy with a new id, the same author and the same date.
 * So the posts that go out are listed under their author and date.
 */
export const originSchema = z.object({
  version: z.number(),
  key: z.string(),
  posts: z.array(z.object({ id: z.number(), topicId: z.number().optional(), body: z.string() })),
});

export type Origin = z.infer<typeof originSchema>;

export const originKey = (accountId: string, post: Post): string =>
  fingerprint(accountId, post.userId ?? post.username, post.createdAt);

/** The id of the post that this one is a copy or the original of, if that one is listed. */
export function twinOf(post: Post, body: string, { posts }: Origin): number | undefined {
  // An edit hides a copy's likeness, but a copy is written later than it is dated. So is an imported post,
  // and those can share a date when the old forum kept no seconds.
  const isRewritten = post.updatedAt > post.createdAt + SECOND && post.createdAt % MINUTE !== 0;
  // Publishing a draft gives all its posts one date, but a copy stands in another topic.
  const isTwin = (other: Origin['posts'][number]) =>
    other.body === body || (isRewritten && other.topicId !== post.topicId);
  return posts.find((other) => other.id !== post.id && isTwin(other))?.id;
}
