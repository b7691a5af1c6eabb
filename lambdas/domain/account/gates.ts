import { DateTime } from 'luxon';
import type { Job } from '../job/job.ts';
import type { Reason } from '../language/reason.ts';
import { textReason, withDetails } from '../language/reason.ts';
import type { Hours } from '../settings/hours.ts';
import type { Account } from '../settings/schema.ts';
import { DAY } from '../time.ts';
import type { AccountState } from './account-state.ts';
import { mayTakeSlot, reasonOfStop } from './account-state.ts';
import { listIsCompleteAt } from './ledger-restore.ts';
import { findSchedule } from './time-slots.ts';

export interface ClosedGate {
  reason: Reason;
  /** Undefined if only a person can open the gate. */
  opensAt: number | undefined;
}

/** The span of the hours that contains `now`, or else the next one. Hours follow the wall clock through daylight saving. */
function nextOpenSpan({ days, from, to, timeZone }: Hours, now: number): { opens: number; closes: number } {
  const today = DateTime.fromMillis(now, { zone: timeZone }).startOf('day');
  const at = (day: DateTime, minutes: number) =>
    day
      .plus({ days: Math.floor(minutes / 1440) })
      .set({ hour: Math.floor(minutes / 60) % 24, minute: minutes % 60 })
      .toMillis();
  // Start with yesterday, because its hours may run past midnight.
  for (let offset = -1; ; offset++) {
    const day = today.plus({ days: offset });
    if (!days.includes(day.weekday)) continue;
    const [opens, closes] = [at(day, from), at(day, to > from ? to : to + 1440)];
    if (now < closes && opens < closes) return { opens: Math.max(now, opens), closes };
  }
}

/** The first moment from `now` on that lies within the hours. */
export const nextOpening = (hours: Hours, now: number): number => nextOpenSpan(hours, now).opens;

/** How much of the time between two moments lies within the hours. */
export function timeWithinHours(hours: Hours, from: number, to: number): number {
  let total = 0;
  for (let time = from; time < to; ) {
    const { opens, closes } = nextOpenSpan(hours, time);
    total += Math.max(0, Math.min(closes, to) - opens);
    time = closes;
  }
  return total;
}

/**
 * When a post stops counting towards the daily limit. A scheduled post counts until the same local time on the day after
 * its time slot. Otherwise a late post, or a day of 23 hours, would make every later post late too.
 */
export function dailyLimitEndOf(account: Account, timeSlot: { scheduleId: number; at: number }): number {
  const zone = findSchedule(account, timeSlot.scheduleId)?.timeZone ?? 'UTC';
  return Math.min(timeSlot.at + DAY, DateTime.fromMillis(timeSlot.at, { zone }).plus({ days: 1 }).toMillis());
}

const dailyLimitEnds = ({ recent }: AccountState) => recent.map(({ at, countsUntil }) => countsUntil ?? at + DAY);

const dailyLimitEndsAt = ({ dailyLimit }: Account, state: AccountState): number =>
  dailyLimitEnds(state).sort((a, b) => b - a)[dailyLimit - 1] ?? 0;

/** When the account's own gap and daily limit allow the next post. */
export function spacingEndsAt(account: Account, state: AccountState): number {
  const gapEnds = state.lastPublishedAt === undefined ? 0 : state.lastPublishedAt + account.minGap;
  return Math.max(gapEnds, dailyLimitEndsAt(account, state));
}

/** The gate that keeps the account closed longest, or undefined if all are open. The slot does not count as a gate. */
export function closedGate(account: Account, state: AccountState, now: number): ClosedGate | undefined {
  if (state.pausedAt !== undefined) return { reason: { code: 'paused', account: account.name }, opensAt: undefined };

  const { ledgerRestore } = state;
  const comparedAt =
    ledgerRestore?.isHandled === false ? Math.max(listIsCompleteAt(ledgerRestore.noticedAt), now + 1) : 0;
  const limitEnds = dailyLimitEndsAt(account, state);
  const gapEnds = account.minGap > 0 ? (state.lastPublishedAt ?? -account.minGap) + account.minGap : 0;
  const gates: (ClosedGate & { opensAt: number })[] = [
    {
      opensAt: state.stop?.until ?? 0,
      reason: withDetails({ code: 'stopped' }, state.stop && reasonOfStop(state.stop)),
    },
    { opensAt: state.limited?.until ?? 0, reason: state.limited?.reason ?? textReason('') },
    { opensAt: comparedAt, reason: { code: 'comparingLedger' } },
    { opensAt: limitEnds, reason: { code: 'dailyLimit', limit: account.dailyLimit } },
    { opensAt: gapEnds, reason: { code: 'minGap' } },
  ];
  const last = gates.reduce((a, b) => (b.opensAt > a.opensAt ? b : a));
  const opensAt = account.hours ? nextOpening(account.hours, Math.max(now, last.opensAt)) : last.opensAt;
  if (opensAt <= now) return undefined;
  return { opensAt, reason: last.opensAt > now ? last.reason : { code: 'hours' } };
}

/** Why a leased job cannot be published now, or undefined if the gates are open and it may take the slot. */
export const findObstacle = (account: Account, state: AccountState, job: Job, now: number): Reason | undefined =>
  closedGate(account, state, now)?.reason ?? (mayTakeSlot(state, job) ? undefined : { code: 'slotTaken' });

const MOST_AT_ONCE = 10;

/** How many jobs could pass the gates now. */
export function availableCapacity(account: Account, state: AccountState, now: number): number {
  if (state.slot || closedGate(account, state, now)) return 0;
  if (account.minGap > 0 || state.stop) return 1;
  return Math.min(MOST_AT_ONCE, account.dailyLimit - dailyLimitEnds(state).filter((end) => end > now).length);
}
