import { type Bridge, instagramOf } from '../bridge/bridge.ts';
import { dispatchPublishing } from '../bridge/dispatch.ts';
import { stop } from '../job/account.ts';
import { DAY, HOUR, MINUTE } from '../job/clock.ts';
import { asSetback, Setback } from '../job/setback.ts';
import type { Account } from '../settings/schema.ts';
import { alertOfRenewal } from './alerts.ts';
import { renewToken } from './renew-token.ts';

/** Reads the quota, daily and while the token is refused. That finds a dead token before a post does, and a new one. */
export async function checkAccount(bridge: Bridge, account: Account): Promise<void> {
  const { ledger, clock, telemetry } = bridge;
  const before = await ledger.account(account.id);
  if (before.checkAt > clock.now() + MINUTE) return;
  const answer = await instagramOf(bridge, account).quota().catch(asSetback);
  const now = clock.now();

  if (answer instanceof Setback) {
    telemetry.log('warn', 'setback', { account: account.name, class: answer.kind, reason: answer.message });
    await ledger.accounts.change(before, (state) => {
      const later = { ...state, checkAt: now + 15 * MINUTE };
      // The check itself fails, so the check itself can tell when that is mended.
      const refusal = new Setback('account', answer.message, {
        badToken: !answer.detail.retryAfter,
        retryAfter: answer.detail.retryAfter,
      });
      return answer.kind === 'account' ? stop(later, refusal, now, clock.random()) : later;
    });
    return;
  }

  const renewal = await renewToken(bridge, account, before.renewal);
  const after = await ledger.accounts.change(before, (state) => {
    // Any other stop is tested by a job, unless none has come.
    const stays = state.stop && !state.stop.badToken && now < state.stop.until + HOUR ? state.stop : undefined;
    const strikes = state.stop?.badToken ? 0 : state.strikes;
    return {
      ...state,
      quota: { ...answer, at: now },
      renewal,
      stop: stays,
      strikes,
      checkAt: stays ? stays.until + HOUR : now + DAY,
    };
  });
  if (before.stop && !after.stop) await dispatchPublishing(bridge, account, after);
  await alertOfRenewal(bridge, account, renewal);
}
