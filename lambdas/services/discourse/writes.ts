import * as z from 'zod';
import { BridgeError } from '../../domain/errors.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';
import { externalIdOf } from './personal-messages.ts';
import { readRefusal } from './refusal.ts';

/**
 * Returns the forum's response. A `permanent` error means that nothing was posted. After any other error, the post may
 * exist. Send `whisper` and `no_bump` as the string "true", because older forums ignore a boolean.
 */
export async function createPost(
  forum: Forum,
  fields: Record<string, string | number | boolean> & { whisper?: 'true'; no_bump?: 'true' },
  deadline?: number,
): Promise<unknown> {
  if (!(await forum.hasKey())) throw new BridgeError('permanent', 'Writing to the forum needs DISCOURSE_API_KEY.');
  const headers = { ...(await forum.credentials()), 'content-type': 'application/json' };
  if (deadline) await forum.deps.clock.check();
  if (deadline && forum.deps.clock.now() > deadline)
    throw new BridgeError('transient', 'The deadline for posting to the forum passed before the request was sent.');
  const response = await forum.send('POST', '/posts.json', { headers, body: JSON.stringify(fields) });
  if (response.status === 200 && response.json !== undefined) return response.json;
  const forumSays = await readRefusal(forum, '/posts.json', response);
  throw new BridgeError(
    'permanent',
    `The forum refused the bridge’s post. Its key must be allowed to write. (${forumSays})`,
    { forumSays },
  );
}

const topicIdResponse = z.object({ id: z.number() });

export interface GroupMessage {
  /** Must be the same for every attempt to send this message. */
  id: string;
  /** One or more groups or users, separated by commas. */
  group: string;
  title: string;
  raw: string;
}

/** Sends a personal message, unless an earlier attempt already sent it. */
export async function messageGroup(forum: Forum, { id, group, title, raw }: GroupMessage): Promise<void> {
  // The message's `external_id` shows whether an earlier attempt succeeded.
  if (!(await forum.hasAdminApiKey()))
    throw new BridgeError('permanent', 'A message to a forum group needs DISCOURSE_API_KEY.');
  const external_id = externalIdOf(id);
  const earlier = await forum.get(`/t/external_id/${external_id}.json`, topicIdResponse, 'bridge');
  if (earlier instanceof NotAccessible) {
    await createPost(forum, { archetype: 'private_message', target_recipients: group, title, raw, external_id });
  }
}
