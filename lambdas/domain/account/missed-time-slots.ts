import type { Schedule } from '../settings/schedule.ts';
import type { Account } from '../settings/schema.ts';
import { DAY } from '../time.ts';
import type { AccountState } from './account-state.ts';
import { spacingEndsAt } from './gates.ts';
import { schedulesOf, timeSlotsFrom, usedUntil } from './time-slots.ts';

/**
 * A time slot is missed if it closes unused, although the account's spacing allowed a post. If a job was ready for it,
 * the cause was a pause, a stop or an outage. A missed period runs from the first such time slot to the end of the last.
 */

const MAX_PERIODS = 10;
/** Every schedule has a time slot in any period of this length. */
const OVER_A_WEEK = 8 * DAY;

function currentPeriod(account: Account, state: AccountState, schedule: Schedule, now: number) {
  const since = Math.max(spacingEndsAt(account, state), usedUntil(state, schedule) + 1);
  let to: number | undefined;
  for (const { closesAt } of timeSlotsFrom(schedule, Math.max(since, now - OVER_A_WEEK))) {
    if (closesAt > now) break;
    to = closesAt;
  }
  return to === undefined ? undefined : { from: since, to };
}

function missedPeriods(account: Account, state: AccountState, schedule: Schedule, now: number) {
  const stored = state.schedules?.find(({ id }) => id === schedule.id)?.missed ?? [];
  const current = currentPeriod(account, state, schedule, now);
  return current ? [...stored.filter(({ to }) => to <= current.from), current] : stored;
}

/** Stores each schedule's missed periods before a publication hides them, and forgets the schedules that are gone. */
export function recordMissedTimeSlots(account: Account, state: AccountState, now: number): AccountState {
  const schedules = schedulesOf(account).map((schedule) => ({
    id: schedule.id,
    usedUntil: usedUntil(state, schedule),
    missed: missedPeriods(account, state, schedule, now).slice(-MAX_PERIODS),
  }));
  return { ...state, schedules: schedules.length > 0 ? schedules : undefined };
}

/** For how long a job that is ready since `readyAt` has seen time slots go unused. */
export function missedTimeSince(
  account: Account,
  state: AccountState,
  schedule: Schedule,
  readyAt: number,
  now: number,
): number {
  let total = 0;
  for (const { from, to } of missedPeriods(account, state, schedule, now)) {
    total += Math.max(0, to - timeSlotsFrom(schedule, Math.max(from, readyAt)).next().value.at);
  }
  return total;
}
