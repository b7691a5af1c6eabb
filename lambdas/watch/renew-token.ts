import { type Bridge, instagramOf } from '../bridge/bridge.ts';
import { GraphError } from '../instagram/errors.ts';
import { refreshToken } from '../instagram/identity.ts';
import { SECOND } from '../job/clock.ts';
import { fingerprint } from '../job/content.ts';
import { isRefreshDue, mayBeTooYoung, type Renewal } from '../job/renewal.ts';
import { messageOf } from '../job/setback.ts';
import { tokenName } from '../settings/names.ts';
import type { Account } from '../settings/schema.ts';

const TRIES_TO_STORE = 5;

/** Undefined if a person has set another token meanwhile, which stands. */
async function refresh(bridge: Bridge, account: Account, old: string): Promise<Renewal | undefined> {
  const { secrets, clock, telemetry } = bridge;
  const name = tokenName(account.name);
  // A refresh may end the old token, so first prove that a new one could be kept.
  await secrets.set(name, old);
  const { token, life } = await refreshToken(instagramOf(bridge, account));
  telemetry.redactor.learn(token);
  for (let tries = 1; ; tries++) {
    try {
      secrets.forget(name);
      const stored = await secrets.get(name);
      if (stored !== old && stored !== token) return undefined;
      await secrets.set(name, token);
      return { print: fingerprint(token), seenAt: clock.now(), expiresAt: clock.now() + life };
    } catch (error) {
      if (tries === TRIES_TO_STORE) throw error;
      await clock.sleep(2 ** tries * SECOND);
    }
  }
}

/** Refreshes an Instagram Login token when that is due. Gives what the ledger should know of it; other kinds have nothing. */
export async function renewToken(bridge: Bridge, account: Account, known?: Renewal): Promise<Renewal | undefined> {
  const { secrets, clock, telemetry } = bridge;
  const instagram = instagramOf(bridge, account);
  if (!(await instagram.usesInstagramLogin())) return undefined;
  const name = tokenName(account.name);
  secrets.forget(name);
  const token = await instagram.token();
  const now = clock.now();
  const print = fingerprint(token);
  const renewal = known?.print === print ? known : { print, seenAt: now };
  if (!isRefreshDue(renewal, now)) return renewal;

  try {
    const renewed = await refresh(bridge, account, token);
    if (renewed) telemetry.log('info', 'token refreshed', { account: account.name });
    return renewed;
  } catch (error) {
    if (error instanceof GraphError && mayBeTooYoung(renewal, now)) return renewal;
    const reason = telemetry.redactor.clean(
      error instanceof GraphError
        ? `Make a new one and set ${name}. Instagram said: ${error.fault.message}`
        : `The bridge must be allowed to store ${name}: ${messageOf(error)}`,
    );
    telemetry.log('warn', 'setback', {
      account: account.name,
      class: 'transient',
      reason: `The token was not refreshed. ${reason}`,
    });
    return { ...renewal, failure: { since: renewal.failure?.since ?? now, reason } };
  }
}
