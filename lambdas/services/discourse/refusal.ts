import * as z from 'zod';
import { BridgeError } from '../../domain/errors.ts';
import type { ForumClient, ForumResponse } from './client.ts';

const refusalResponse = z.object({ errors: z.array(z.string()) });
const MAX_REASON_LENGTH = 200;

/** Returns the forum's reason for refusing a write. Throws if the response is not a clear refusal of this write. */
export async function readRefusal(
  forum: ForumClient,
  path: string,
  response: ForumResponse,
  refusalStatuses = [400, 403, 404, 422],
): Promise<string> {
  const errors = refusalResponse.safeParse(response.json).data?.errors;
  if (!errors || !refusalStatuses.includes(response.status)) throw forum.toError(path, response);
  await forum.ruleOutBadKey(response);
  return errors.join(' ').slice(0, MAX_REASON_LENGTH);
}

/** Whether a write failed with a `permanent` error, which means that nothing was written. */
export const isForumRefusal = (error: unknown): error is BridgeError =>
  error instanceof BridgeError && error.kind === 'permanent';
