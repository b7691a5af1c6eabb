import * as z from 'zod';
import type { Post } from '../../domain/forum.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';
import { timestamp, topicPostsResponse } from './responses.ts';

/** Reads the bot's personal messages. */

const POSTS_PER_REQUEST = 20;

const messageResponse = z
  .object({
    id: z.int(),
    archetype: z.string(),
    deleted_at: z.string().nullish(),
    created_at: timestamp,
    post_stream: z.object({ stream: z.array(z.int()).default([]) }),
    details: z
      .object({
        allowed_users: z.array(z.object({ id: z.number() })).nullish(),
        allowed_groups: z.array(z.unknown()).nullish(),
      })
      .optional(),
  })
  .transform(({ id, archetype, deleted_at, created_at, post_stream, details }) => ({
    id,
    /** False after a moderator has deleted the message, or made it a public topic. */
    isPrivate: archetype === 'private_message' && !deleted_at,
    createdAt: created_at,
    postIds: post_stream.stream,
    /** The people in the message. The forum leaves out those who are in it through a group. */
    userIds: details?.allowed_users?.map((user) => user.id) ?? [],
    hasGroups: Boolean(details?.allowed_groups?.length),
  }));

export type PersonalMessage = z.infer<typeof messageResponse>;

export const externalIdOf = (id: string): string => `ig-bridge-${id}`;

/** A message is found by our own id, because a restored forum gives its topic ids to other topics. */
export async function findMessage(forum: Forum, id: string): Promise<PersonalMessage | undefined> {
  const message = await forum.get(`/t/external_id/${externalIdOf(id)}.json`, messageResponse, 'bridge');
  return message instanceof NotAccessible ? undefined : message;
}

/** Returns undefined if the topic is no personal message. */
export async function fetchMessage(forum: Forum, topicId: number): Promise<PersonalMessage | undefined> {
  const message = await forum.get(`/t/${topicId}.json`, messageResponse, 'bridge');
  return message instanceof NotAccessible || !message.isPrivate ? undefined : message;
}

/** The message's posts, oldest first, with their Markdown. */
export async function fetchMessagePosts(forum: Forum, message: PersonalMessage): Promise<Post[]> {
  const ids = message.postIds;
  const posts: Post[] = [];
  for (let from = 0; from < ids.length; from += POSTS_PER_REQUEST) {
    const query = ids.slice(from, from + POSTS_PER_REQUEST).map((id) => `post_ids[]=${id}`);
    const response = await forum.require(
      `/t/${message.id}/posts.json?include_raw=true&${query.join('&')}`,
      topicPostsResponse,
    );
    posts.push(...response.post_stream.posts);
  }
  return posts.sort((a, b) => a.id - b.id);
}
