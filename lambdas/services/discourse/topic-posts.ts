import { BridgeError } from '../../domain/errors.ts';
import type { Post } from '../../domain/forum.ts';
import { NotAccessible, type Reader } from './client.ts';
import type { Forum } from './forum.ts';
import { topicPostsResponse } from './responses.ts';

/** The address stays under 3 KB, which proxies accept. */
const IDS_PER_REQUEST = 100;

/**
 * Reads the first of a topic's posts with these ids, in one request, and returns the ids that remain.
 * A forum may return fewer posts than it was asked for, so an id is given up only when none is returned.
 */
export async function fetchNextPosts(
  forum: Forum,
  topicId: number,
  ids: number[],
  reader: Reader,
  options = '',
): Promise<{ posts: Post[]; remainingIds: number[] } | NotAccessible> {
  const asked = ids.slice(0, IDS_PER_REQUEST);
  const query = asked.map((id) => `post_ids[]=${id}`).join('&');
  const response = await forum.get(`/t/${topicId}/posts.json?${options}${query}`, topicPostsResponse, reader);
  if (response instanceof NotAccessible) return response;
  const posts = response.post_stream.posts.filter(({ id }) => asked.includes(id));
  const done = new Set(posts.length > 0 ? posts.map(({ id }) => id) : asked);
  return { posts, remainingIds: ids.filter((id) => !done.has(id)) };
}

/** A topic's posts with these ids, oldest first, with their Markdown. */
export async function fetchPosts(forum: Forum, topicId: number, ids: number[]): Promise<Post[]> {
  const posts: Post[] = [];
  for (let left = ids; left.length > 0; ) {
    const page = await fetchNextPosts(forum, topicId, left, 'bridge', 'include_raw=true&');
    if (page instanceof NotAccessible)
      throw new BridgeError('transient', `The forum no longer shows the topic ${topicId}.`);
    posts.push(...page.posts);
    left = page.remainingIds;
  }
  return posts.sort((a, b) => a.id - b.id);
}
