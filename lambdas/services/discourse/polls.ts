import * as z from 'zod';
import { MINUTE } from '../../domain/time.ts';
import type { BotDeps } from './bot-user.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';

const CACHE_TTL = 15 * MINUTE;

const settingsResponse = z.object({ poll_enabled: z.boolean().optional() });

export const pollMarkup = (yes: string, no: string): string =>
  `[poll name=answer type=regular public=true results=always]\n* ${yes}\n* ${no}\n[/poll]`;

/** A forum without polls would show a poll's markup as text. */
export async function hasPolls({ forumCache, clock }: BotDeps, forum: Forum): Promise<boolean> {
  const at = clock.now();
  if (forumCache.hasPolls && at - forumCache.hasPolls.at < CACHE_TTL) return forumCache.hasPolls.value;
  const response = await forum.get('/site/settings.json', settingsResponse, 'bridge');
  const value = !(response instanceof NotAccessible) && response.poll_enabled === true;
  forumCache.hasPolls = { value, at };
  return value;
}
