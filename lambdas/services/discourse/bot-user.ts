import * as z from 'zod';
import { MINUTE } from '../../domain/time.ts';
import type { ForumDeps } from './client.ts';
import type { Forum, ForumCache } from './forum.ts';

const CACHE_TTL = 15 * MINUTE;

const sessionResponse = z.object({
  current_user: z.object({ id: z.number(), username: z.string(), admin: z.boolean().optional() }),
});

export type BotUser = z.infer<typeof sessionResponse>['current_user'];

export type BotDeps = ForumDeps & { forumCache: ForumCache };

/** The forum user of the bridge's key. */
export async function fetchBotUser({ forumCache, clock }: BotDeps, forum: Forum): Promise<BotUser> {
  const now = clock.now();
  if (forumCache.botUser && now - forumCache.botUser.at < CACHE_TTL) return forumCache.botUser.value;
  const { current_user: value } = await forum.require('/session/current.json', sessionResponse);
  forumCache.botUser = { value, at: now };
  return value;
}
