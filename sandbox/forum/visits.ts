import type { ForumState } from './forum-state.ts';
import type { Post } from './records.ts';

/** What Discourse counts of people who read a topic in a browser. */

export const linksIn = ({ cooked }: Post): string[] => [
  ...new Set([...cooked.matchAll(/<a href="(https?:[^"]+)"/g)].flatMap(([, url]) => url ?? [])),
];

/** Each visitor is a different person, because Discourse counts the same person only once in several hours. */
export function visit(site: ForumState, topicId: number, visitors = 1): void {
  const topic = site.topic(topicId);
  topic.views = (topic.views ?? 0) + visitors;
}

export function clickLink(site: ForumState, postId: number, url: string, visitors = 1): void {
  const post = site.post(postId);
  if (!linksIn(post).includes(url)) throw new Error(`Post ${postId} has no link to ${url}.`);
  post.clicks = { ...post.clicks, [url]: (post.clicks?.[url] ?? 0) + visitors };
}

/** Discourse deletes a link's count together with the link. */
export function forgetRemovedLinks(post: Post): void {
  post.clicks &&= Object.fromEntries(Object.entries(post.clicks).filter(([url]) => linksIn(post).includes(url)));
}
