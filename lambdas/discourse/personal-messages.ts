import * as z from 'zod';
import type { Post } from '../forum/types.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';
import { topicPostsResponse } from './responses.ts';

/** Reads the bot's personal messages. */

const POSTS_PER_REQUEST = 20;

const messageResponse = z
  .object({
    id: z.int(),
    archetype: z.string(),
    deleted_at: z.string().nullish(),
    post_stream: z.object({ stream: z.array(z.int()) }),
  })
  .transform(({ id, archetype, deleted_at, post_stream }) => ({
    id,
    /** False after a moderator has deleted the message, or made it a public topic. */
    isPrivate: archetype === 'private_message' && !deleted_at,
    postIds: post_stream.stream,
  }));

export type PersonalMessage = z.infer<typeof messageResponse>;

export const externalIdOf = (id: string): string => `ig-bridge-${id}`;

/** A message is found by our own id, because a restored forum gives its topic ids to other topics. */
export async function findMessage(forum: Forum, id: string): Promise<PersonalMessage | undefined> {
  const message = await forum.get(`/t/external_id/${externalIdOf(id)}.json`, messageResponse, 'bridge');
  return message instanceof NotAccessible ? undefined : message;
}

/** The message's posts with an id above `after`, oldest first, with their Markdown. */
export async function fetchMessagePosts(forum: Forum, message: PersonalMessage, after: number): Promise<Post[]> {
  const ids = message.postIds.filter((id) => id > after);
  const posts: Post[] = [];
  for (let from = 0; from < ids.length; from += POSTS_PER_REQUEST) {
    const query = ids.slice(from, from + POSTS_PER_REQUEST).map((id) => `post_ids[]=${id}`);
    const response = await forum.require(
      `/t/${message.id}/posts.json?include_raw=true&${query.join('&')}`,
      topicPostsResponse,
    );
    posts.push(...response.post_stream.posts);
  }
  return posts.filter(({ id }) => id > after).sort((a, b) => a.id - b.id);
}
