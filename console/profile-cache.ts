import { BridgeError, toServiceError } from '../lambdas/domain/errors.ts';
import type { Account } from '../lambdas/domain/settings/schema.ts';
import { MINUTE, SECOND } from '../lambdas/domain/time.ts';
import { createInstagramClient, type Deps } from '../lambdas/services/deps.ts';
import { readBytes } from '../lambdas/services/http/http.ts';
import { listProfilePosts, type ProfilePost } from '../lambdas/services/instagram/live-posts.ts';

export const LIVE_TILES = 12;
/** The page updates itself every few seconds, which would use up Instagram's limit on calls. */
const MAX_AGE = 5 * MINUTE;
const MAX_PICTURE_BYTES = 10 * 2 ** 20;

export interface Profile {
  readAt: number;
  /** Newest first. Undefined if Instagram did not list them. */
  posts: ProfilePost[] | undefined;
}

export type ReadProfile = (account: Account) => Promise<Profile>;

export function createProfileCache(deps: Deps): ReadProfile {
  const cache = new Map<string, Profile>();
  return async (account) => {
    const [cached, readAt] = [cache.get(account.id), deps.clock.now()];
    if (cached && readAt - cached.readAt < MAX_AGE) return cached;
    const listed = await listProfilePosts(createInstagramClient(deps, account), LIVE_TILES).catch(toServiceError);
    const profile = { readAt, posts: listed instanceof BridgeError ? undefined : listed };
    cache.set(account.id, profile);
    return profile;
  };
}

/** The console fetches the picture, because its pages load nothing from other sites. */
export async function fetchProfilePicture({ http }: Deps, url: string): Promise<Buffer | undefined> {
  const response = await http({ method: 'GET', url, timeout: 10 * SECOND });
  if (response.status === 200) return readBytes(response, MAX_PICTURE_BYTES, 'The picture');
  response.discard();
  return undefined;
}
