import type { TokenExpiry } from '../../domain/account/token-expiry.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';
import { readGrant } from '../../services/instagram/identity.ts';

/**
 * Asks Meta when the token expires. If Meta does not say, what is known of the same token is kept. Returns undefined
 * for a token that never expires, and for an Instagram Login token, which the bridge refreshes.
 */
export async function readTokenExpiry(
  deps: Deps,
  account: Account,
  known: TokenExpiry | undefined,
): Promise<TokenExpiry | undefined> {
  const instagram = createInstagramClient(deps, account);
  const grant = await readGrant(instagram);
  const tokenHash = hashOf(await instagram.token());
  if (!grant) return known?.tokenHash === tokenHash ? known : undefined;
  return grant.expiresAt === undefined ? undefined : { tokenHash, at: grant.expiresAt };
}
