import { stopAccount } from '../../domain/account/account-state.ts';
import { expiresSoon, type TokenState } from '../../domain/account/token-expiry.ts';
import { BridgeError, toBridgeError } from '../../domain/errors.ts';
import { causeOfStop } from '../../domain/refusals.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { DAY, HOUR, MINUTE } from '../../domain/time.ts';
import { createInstagramClient, type Deps } from '../../services/deps.ts';
import { dispatchPublishing } from '../queue/dispatch.ts';
import { readTokenExpiry } from './read-expiry.ts';
import { refreshTokenIfDue } from './refresh-token.ts';

/**
 * Reads the account's quota once a day, and more often while the token is refused. This detects an expired token before
 * a post fails, and detects when the token has been replaced.
 */
export async function checkAccount(deps: Deps, account: Account): Promise<TokenState | undefined> {
  const { ledger, clock, telemetry } = deps;
  const before = await ledger.account(account.id);
  if (before.checkAt > clock.now() + MINUTE) return undefined;
  const response = await createInstagramClient(deps, account).quota().catch(toBridgeError);
  const now = clock.now();

  if (response instanceof BridgeError) {
    telemetry.logError(response, { account: account.name });
    await ledger.accounts.change(before, (state) => {
      const later = { ...state, checkAt: now + 15 * MINUTE };
      // Record the failure as a bad token unless it is a rate limit. The next successful check then clears the stop.
      const refusal = new BridgeError('account', response.message, {
        badToken: !response.detail.retryAfter,
        retryAfter: response.detail.retryAfter,
        reason: causeOfStop(response),
      });
      return response.kind === 'account' ? stopAccount(later, refusal, now, clock.random()) : later;
    });
    return undefined;
  }

  const tokenRefresh = await refreshTokenIfDue(deps, account, before.tokenRefresh);
  const tokenExpiry = await readTokenExpiry(deps, account, before.tokenExpiry);
  // While the warning is on, a new token should end it soon.
  const nextCheckAt = now + (expiresSoon(tokenExpiry, now) ? HOUR : DAY);
  const after = await ledger.accounts.change(before, (state) => {
    // Only a job can test a stop that is not about the token. If no job has done so within an hour, clear the stop.
    const remainingStop = state.stop && !state.stop.badToken && now < state.stop.until + HOUR ? state.stop : undefined;
    const consecutiveStops = state.stop?.badToken ? 0 : state.consecutiveStops;
    return {
      ...state,
      quota: { ...response, at: now },
      tokenRefresh,
      tokenExpiry,
      stop: remainingStop,
      consecutiveStops,
      checkAt: remainingStop ? remainingStop.until + HOUR : nextCheckAt,
    };
  });
  if (before.stop && !after.stop) await dispatchPublishing(deps, account, after);
  return { tokenRefresh, tokenExpiry };
}
