import { hashOf } from '../../../domain/hash.ts';
import type { FeedRow } from '../../../services/discourse/responses.ts';
import type { KnownPost } from './cursor-item.ts';

/** Compares the feed with the newest posts that it showed before. That reveals a forum that went back to a backup. */

const MAX_KNOWN_POSTS = 12;

const shortHash = (...parts: unknown[]) => hashOf(...parts).slice(0, 6);

function toKnownPosts(rows: FeedRow[]): KnownPost[] {
  return rows.flatMap(({ id, post, title, categoryId = 0 }): KnownPost[] =>
    post
      ? [
          [
            id,
            post.createdAt,
            categoryId,
            shortHash(post.userId, post.topicId),
            shortHash(title, post.raw, post.cooked),
          ],
        ]
      : [],
  );
}

const highestFirst = (posts: KnownPost[]) => posts.toSorted(([a], [b]) => b - a);

/** A post that has left the feed stays known, because its id may come back with another post. */
export function mergeKnownPosts(known: readonly KnownPost[], rows: FeedRow[]): KnownPost[] {
  const newest = rows
    .filter(({ post }) => post)
    .sort((a, b) => b.id - a.id)
    .slice(0, MAX_KNOWN_POSTS);
  const byId = new Map([...known, ...toKnownPosts(newest)].map((post) => [post[0], post]));
  return highestFirst([...byId.values()]).slice(0, MAX_KNOWN_POSTS);
}

/**
 * Editing or moving a post keeps its date. Staff can change the date, but that keeps the content, author and topic.
 * A draft can get a last edit and a new date at once, but it then also changes its category.
 */
function isAnotherPost([, date, category, owner, content]: KnownPost, [, ...now]: KnownPost): boolean {
  const [dateNow, categoryNow, ownerNow, contentNow] = now;
  if (date === dateNow) return false;
  return owner !== ownerNow || (content !== contentNow && category === categoryNow);
}

/**
 * The rows that are newer than any post seen so far, although their ids are among the known ones. Each is a draft that
 * was just published, or a new post after a restore that is not certain yet. A post with only a new date is left out.
 */
export function findNewlyDated(known: readonly KnownPost[], rows: FeedRow[], latestDateSeen: number): FeedRow[] {
  const [lowestId = 0] = known[MAX_KNOWN_POSTS - 1] ?? [];
  return rows.filter((row) => {
    // This runs in every poll, so the date is compared before the post is hashed.
    if (row.id < lowestId || !row.post || row.post.createdAt <= latestDateSeen) return false;
    const [now] = toKnownPosts([row]);
    return (
      now !== undefined &&
      !known.some(([id, date, , , content]) => id === row.id && (date === now[1] || content === now[4]))
    );
  });
}

/** `rows` must be the page of the feed that holds the highest known id, or would hold it. */
export function showsRestore(known: readonly KnownPost[], rows: FeedRow[], latestDateSeen: number): boolean {
  // A restore loses every id above some point. So a post that has kept its date rules out a restore below its id.
  let hasRedatedPost = false;
  for (const before of known) {
    const [now] = toKnownPosts(rows.filter(({ id }) => id === before[0]));
    if (!now) continue;
    if (isAnotherPost(before, now)) return true;
    if (now[1] === before[1]) return false;
    hasRedatedPost = true;
  }
  if (hasRedatedPost) return false;
  // Every known post is gone. If they were only deleted, the next post below them is an old one.
  const [lowestId = 0] = known[MAX_KNOWN_POSTS - 1] ?? [];
  const [, date = 0] = highestFirst(toKnownPosts(rows)).find(([id]) => id < lowestId) ?? [];
  return date > latestDateSeen;
}
