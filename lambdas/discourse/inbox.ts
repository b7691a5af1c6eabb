import * as z from 'zod';
import type { Forum } from './forum.ts';
import { timestamp } from './responses.ts';

/** Reads what is new for the bot: posts in its personal messages, and mentions. Each is one request unless much is new. */

const MAX_PAGES = 20;
const PRIVATE_POSTS_PAGE = 50;
const NOTIFICATIONS_PAGE = 60;
const MENTION = 1;

export interface InboxEntry {
  postId: number;
  topicId: number;
  /** By the forum's clock. */
  at: number;
}

export interface PrivatePost extends InboxEntry {
  raw: string;
}

const privatePostsResponse = z.object({
  private_posts: z.array(
    z.object({ id: z.int(), topic_id: z.int(), created_at: timestamp, raw: z.string().nullish() }),
  ),
});

/** Replies are read here and not from notifications, because Discourse keeps only one of those for each topic. */
export async function fetchPrivatePosts(forum: Forum, since: number): Promise<PrivatePost[]> {
  const entries = new Map<number, PrivatePost>();
  for (let page = 0, query = ''; page < MAX_PAGES; page++) {
    const { private_posts: posts } = await forum.require(`/private-posts.json${query}`, privatePostsResponse);
    const recent = posts.filter(({ created_at }) => created_at >= since);
    for (const { id, topic_id, created_at, raw } of recent)
      entries.set(id, { postId: id, topicId: topic_id, at: created_at, raw: raw ?? '' });
    if (recent.length < PRIVATE_POSTS_PAGE) break;
    query = `?before=${Math.min(...posts.map(({ id }) => id))}`;
  }
  return [...entries.values()];
}

const notificationsResponse = z.object({
  notifications: z.array(
    z.object({
      notification_type: z.number(),
      created_at: timestamp,
      topic_id: z.int().nullish(),
      data: z.object({ original_post_id: z.int().nullish() }).nullish().catch(undefined),
    }),
  ),
});

export async function fetchMentions(forum: Forum, since: number): Promise<InboxEntry[]> {
  const entries = new Map<number, InboxEntry>();
  for (let page = 0; page < MAX_PAGES; page++) {
    const path = `/notifications.json?limit=${NOTIFICATIONS_PAGE}&offset=${page * NOTIFICATIONS_PAGE}`;
    const recent = (await forum.require(path, notificationsResponse)).notifications.filter(
      ({ created_at }) => created_at >= since,
    );
    for (const { notification_type, created_at: at, topic_id: topicId, data } of recent) {
      const postId = data?.original_post_id;
      if (notification_type === MENTION && postId && topicId) entries.set(postId, { postId, topicId, at });
    }
    if (recent.length < NOTIFICATIONS_PAGE) break;
  }
  return [...entries.values()];
}
