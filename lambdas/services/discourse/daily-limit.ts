import { Forum, type ForumCache } from './forum.ts';

/** A user API key has a daily limit. An admin who sets `requestsPerMinute` takes over the responsibility for it. */
export async function hasDailyLimit(deps: Forum['deps'] & { forumCache: ForumCache }): Promise<boolean> {
  if (deps.settings.forum.requestsPerMinute !== undefined) return false;
  return 'user-api-key' in (await new Forum(deps).credentials());
}
