import { isRefreshDue, mayBeTooYoung, type TokenRefreshState } from '../../domain/account/token-refresh-state.ts';
import { isInternalError, messageOf } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { tokenName } from '../../domain/settings/constants.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { backoff, MINUTE, SECOND } from '../../domain/time.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';
import { GraphError } from '../../services/instagram/errors.ts';
import { refreshToken } from '../../services/instagram/identity.ts';

const TRIES_TO_STORE = 5;

/** Returns undefined if a person has set another token in the meantime. That token is kept. */
async function refresh(deps: Deps, account: Account, old: string): Promise<TokenRefreshState | undefined> {
  const { secrets, clock, telemetry } = deps;
  const name = tokenName(account.name);
  // A refresh may invalidate the old token, so first prove that the secret store is writable.
  await secrets.set(name, old);
  const { token, life } = await refreshToken(createInstagramClient(deps, account));
  telemetry.redactor.learn(token);
  for (let tries = 1; ; tries++) {
    try {
      secrets.forget(name);
      const stored = await secrets.get(name);
      if (stored !== old && stored !== token) return undefined;
      await secrets.set(name, token);
      return { tokenHash: hashOf(token), seenAt: clock.now(), expiresAt: clock.now() + life };
    } catch (error) {
      if (tries === TRIES_TO_STORE) throw error;
      await clock.sleep(backoff(tries, 2 * SECOND, MINUTE));
    }
  }
}

/**
 * Refreshes an Instagram Login token if that is due, and returns the state to store. Returns undefined for other kinds
 * of token.
 */
export async function refreshTokenIfDue(
  deps: Deps,
  account: Account,
  known?: TokenRefreshState,
): Promise<TokenRefreshState | undefined> {
  const { secrets, clock, telemetry } = deps;
  const instagram = createInstagramClient(deps, account);
  if (!(await instagram.usesInstagramLogin())) return undefined;
  const name = tokenName(account.name);
  secrets.forget(name);
  const token = await instagram.token();
  const now = clock.now();
  const tokenHash = hashOf(token);
  const tokenRefresh = known?.tokenHash === tokenHash ? known : { tokenHash, seenAt: now };
  if (!isRefreshDue(tokenRefresh, now)) return tokenRefresh;

  try {
    const refreshed = await refresh(deps, account, token);
    if (refreshed) telemetry.log('info', 'token refreshed', { account: account.name });
    return refreshed;
  } catch (error) {
    if (isInternalError(error)) telemetry.logError(error);
    if (error instanceof GraphError && mayBeTooYoung(tokenRefresh, now)) return tokenRefresh;
    const reason = telemetry.redactor.clean(
      error instanceof GraphError
        ? `Make a new token and set ${name}. Instagram said: ${error.info.message}`
        : `The bridge must be allowed to store ${name}: ${messageOf(error)}`,
    );
    telemetry.log('warn', 'failure', {
      account: account.name,
      class: 'transient',
      reason: `The token was not refreshed. ${reason}`,
    });
    return { ...tokenRefresh, failure: { since: tokenRefresh.failure?.since ?? now, reason } };
  }
}
