import type { Account } from '../settings/schema.ts';
import { MINUTE } from '../time.ts';
import type { AccountState } from './account-state.ts';
import { spacingEndsAt, timeWithinHours } from './gates.ts';

/**
 * An account is idle from the moment that its spacing allows a post until it publishes one.
 * A job that waits through an idle period is held up by something that nobody planned: a pause, a stop or an outage.
 */

/** A shorter period is only the time until the next poll. */
const SHORTEST_PERIOD = 5 * MINUTE;
const MAX_PERIODS = 30;

type Period = NonNullable<AccountState['idlePeriods']>[number];

function periodsUntil(account: Account, state: AccountState, now: number): Period[] {
  const from = spacingEndsAt(account, state);
  const earlier = (state.idlePeriods ?? []).filter((period) => period.from < from);
  return now - from > SHORTEST_PERIOD ? [...earlier, { from, to: now }] : earlier;
}

/** Ends the current period. Earlier ones are kept, because a job that was passed over may have waited through them. */
export function endIdlePeriod(account: Account, state: AccountState, now: number): AccountState {
  return { ...state, idlePeriods: periodsUntil(account, state, now).slice(-MAX_PERIODS) };
}

/** The time since `since` that does not come from the account's own gap, daily limit or hours. */
export function idleTimeSince(account: Account, state: AccountState, since: number, now: number): number {
  let total = 0;
  for (const { from, to } of periodsUntil(account, state, now)) {
    const start = Math.max(from, since);
    total += account.hours ? timeWithinHours(account.hours, start, to) : Math.max(0, to - start);
  }
  return total;
}
