import * as z from 'zod';
import { isInternalError, toServiceError } from '../../domain/errors.ts';
import { SECOND } from '../../domain/time.ts';
import { GraphError } from './errors.ts';
import type { Graph } from './graph.ts';

/** Calls that find a token's accounts and permissions, and that refresh the token. */

export interface Profile {
  id: string;
  username?: string | undefined;
}

const id = z.string().regex(/^\d+$/);
const profile = z.object({ id, username: z.string().optional() });
/** Under Instagram Login, the account's id is `user_id`, and not `id`. */
const ownProfile = z
  .object({ user_id: id, username: z.string().optional() })
  .transform(({ user_id, username }) => [{ id: user_id, username }]);
const assigned = z.object({ data: z.array(profile) }).transform(({ data }) => data);
const page = z
  .object({ instagram_business_account: profile.optional() })
  .transform(({ instagram_business_account: linked }) => (linked ? [linked] : []));
const pages = z.object({ data: z.array(page) }).transform(({ data }) => data.flat());

/** One lookup for each kind of Facebook token: system user, person and Page. Meta refuses the wrong lookups. */
const ACCOUNT_LOOKUPS: [path: string, fields: string, schema: z.ZodType<Profile[]>][] = [
  ['/me/assigned_instagram_accounts', 'id,username', assigned],
  ['/me/accounts', 'instagram_business_account{id,username}', pages],
  ['/me', 'instagram_business_account{id,username}', page],
];

/** Ignores the error that Meta returns when this kind of token may not make the call. */
export function ignoreRefusal(error: unknown): undefined {
  if (!(error instanceof GraphError)) throw error;
  const { status = 500, code, message } = error.info;
  const isRefusal = status < 500 && !error.detail.badToken && !error.detail.retryAfter;
  if (!isRefusal || (code === 100 && /appsecret/.test(message))) throw error;
  return undefined;
}

export async function accountsOfToken(graph: Graph): Promise<Profile[]> {
  if (await graph.usesInstagramLogin()) {
    return graph.call('GET', '/me', ownProfile, { parameters: { fields: 'user_id,username' } });
  }
  for (const [path, fields, schema] of ACCOUNT_LOOKUPS) {
    const found = await graph.call('GET', path, schema, { parameters: { fields } }).catch(ignoreRefusal);
    if (found?.length) return found;
  }
  return [];
}

/** Meta refuses this call for a Facebook Page's id, because a Page has a `username` but no `media_count`. */
export const readProfile = (graph: Graph): Promise<Profile> =>
  graph.call('GET', `/${graph.account.id}`, profile, { parameters: { fields: 'username,media_count' } });

/** Returns undefined if Instagram cannot be asked, as without a token. */
export async function isOwnHandle(graph: Graph, handle: string): Promise<boolean | undefined> {
  const found = await readProfile(graph).catch(toServiceError);
  return found instanceof Error ? undefined : found.username?.toLowerCase() === handle.toLowerCase();
}
const followerCount = z.object({ followers_count: z.number().optional() }).transform((each) => each.followers_count);

export const readFollowerCount = (graph: Graph): Promise<number | undefined> =>
  graph.call('GET', `/${graph.account.id}`, followerCount, { parameters: { fields: 'followers_count' } });

export interface Grant {
  permissions: string[];
  /** Undefined for a token that never expires. */
  expiresAt: number | undefined;
}

const grantResponse = z
  .object({ data: z.object({ scopes: z.array(z.string()), expires_at: z.number().optional() }) })
  .transform(({ data }) => ({ permissions: data.scopes, expiresAt: (data.expires_at ?? 0) * SECOND || undefined }));

/** The token's permissions and expiry. Returns undefined if Meta does not report them, as with Instagram Login. */
export async function readGrant(graph: Graph): Promise<Grant | undefined> {
  if (await graph.usesInstagramLogin()) return undefined;
  const parameters = { input_token: await graph.token() };
  // Some valid tokens may not inspect themselves, so a refusal here does not mean that the token is bad.
  return graph.call('GET', '/debug_token', grantResponse, { parameters }).catch((error: unknown) => {
    if (isInternalError(error)) throw error;
    return undefined;
  });
}

const refreshed = z.object({ access_token: z.string().min(1), expires_in: z.number() });

/** Instagram Login only. The old token may stop working once this returns. */
export async function refreshToken(graph: Graph): Promise<{ token: string; life: number }> {
  // Meta documents this call only with the token in the query.
  const parameters = { grant_type: 'ig_refresh_token', access_token: await graph.token() };
  const response = await graph.call('GET', '/refresh_access_token', refreshed, { parameters, unversioned: true });
  return { token: response.access_token, life: response.expires_in * SECOND };
}
