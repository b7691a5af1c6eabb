import * as z from 'zod';
import type { Forum } from './forum.ts';
import { timestamp } from './responses.ts';

/** Reads the bot's two lists, newest first: the posts in its personal messages, and its notifications. */

const PRIVATE_POSTS_PAGE = 50;
const NOTIFICATIONS_PAGE = 60;
const MENTION = 1;

export interface InboxEntry {
  id: number;
  /** By the forum's clock. For a reply by e-mail, this may be the mail's date. */
  at: number;
}

export interface InboxPage<E extends InboxEntry> {
  entries: E[];
  /** Where the next page starts, if there is one. */
  next: number | undefined;
}

export interface PrivatePost extends InboxEntry {
  topicId: number;
  number: number;
  username: string;
  isOwn: boolean;
  raw: string;
}

const privatePostsResponse = z.object({
  private_posts: z.array(
    z.object({
      id: z.int(),
      topic_id: z.int(),
      post_number: z.int(),
      created_at: timestamp,
      username: z.string().nullish(),
      yours: z.boolean().nullish(),
      raw: z.string().nullish(),
    }),
  ),
});

/** Replies are read here and not from notifications, because Discourse keeps only one of those for each topic. */
export async function fetchPrivatePosts(forum: Forum, before: number | undefined): Promise<InboxPage<PrivatePost>> {
  const query = before === undefined ? '' : `?before=${before}`;
  const { private_posts: posts } = await forum.require(`/private-posts.json${query}`, privatePostsResponse);
  return {
    entries: posts.map(({ id, topic_id, post_number, created_at, username, yours, raw }) => ({
      id,
      at: created_at,
      topicId: topic_id,
      number: post_number,
      username: username ?? '',
      isOwn: yours === true,
      raw: raw ?? '',
    })),
    next: posts.length < PRIVATE_POSTS_PAGE ? undefined : Math.min(...posts.map(({ id }) => id)),
  };
}

export interface Notification extends InboxEntry {
  /** Undefined for any other kind of notification. */
  mention: { postId: number; topicId: number | undefined; username: string } | undefined;
}

const notificationsResponse = z.object({
  notifications: z.array(
    z.object({
      id: z.int(),
      notification_type: z.number(),
      topic_id: z.int().nullish(),
      created_at: timestamp,
      data: z
        .object({ original_post_id: z.int().nullish(), original_username: z.string().nullish() })
        .nullish()
        .catch(undefined),
    }),
  ),
});

export async function fetchNotifications(forum: Forum, offset = 0): Promise<InboxPage<Notification>> {
  const path = `/notifications.json?limit=${NOTIFICATIONS_PAGE}&offset=${offset}`;
  const { notifications } = await forum.require(path, notificationsResponse);
  return {
    entries: notifications.map(({ id, notification_type, topic_id, created_at: at, data }) => {
      const postId = notification_type === MENTION && data?.original_post_id;
      const [topicId, username] = [topic_id ?? undefined, data?.original_username ?? ''];
      return { id, at, mention: postId ? { postId, topicId, username } : undefined };
    }),
    next: notifications.length < NOTIFICATIONS_PAGE ? undefined : offset + NOTIFICATIONS_PAGE,
  };
}
