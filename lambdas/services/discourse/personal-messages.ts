import * as z from 'zod';
import type { Post } from '../../domain/forum.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';
import { timestamp } from './responses.ts';
import { fetchPosts } from './topic-posts.ts';

/** Reads the bot's personal messages. */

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

export const fetchMessagePosts = (forum: Forum, { id, postIds }: PersonalMessage): Promise<Post[]> =>
  fetchPosts(forum, id, postIds);
