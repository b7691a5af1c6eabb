import * as z from 'zod';
import { BridgeError } from '../../domain/errors.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';
import { readRefusal } from './refusal.ts';

const revisionResponse = z.object({ previous_hidden: z.boolean().nullish() });

/** A `permanent` error means that nothing was changed. `forbidden` explains a 403. */
async function put(forum: Forum, path: string, fields: object, forbidden: string): Promise<void> {
  const headers = { ...(await forum.credentials()), 'content-type': 'application/json' };
  const response = await forum.send('PUT', path, { headers, body: JSON.stringify(fields) });
  if (response.status === 200 && (response.json !== undefined || response.isEmpty)) return;
  const refusal = `The forum refused the change. ${await readRefusal(forum, path, response)}`;
  throw new BridgeError('permanent', response.status === 403 ? forbidden : refusal);
}

export const editPost = (forum: Forum, postId: number, raw: string): Promise<void> =>
  put(
    forum,
    `/posts/${postId}.json`,
    { post: { raw } },
    'The bridge may not edit its post. Its user must be a moderator, and its key needs the scope posts: edit.',
  );

/** Hides the text that the post had before this revision from everyone but staff. It is safe to repeat. */
export async function hideRevision(forum: Forum, postId: number, number: number): Promise<void> {
  const path = `/posts/${postId}/revisions/${number}`;
  const revision = await forum.get(`${path}.json`, revisionResponse, 'bridge');
  // Each request to hide a revision lowers the post's public version, even if the revision is hidden already.
  if (revision instanceof NotAccessible || revision.previous_hidden) return;
  await put(
    forum,
    `${path}/hide.json`,
    {},
    'The bridge may not hide the post’s edit history, so visitors can still read what was removed. Its user must be a moderator, and its key needs the scope revisions: modify.',
  );
}
