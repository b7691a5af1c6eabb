import { type Schedule, scheduledTimes } from '../settings/schedule.ts';
import type { Account } from '../settings/schema.ts';
import { HOUR } from '../time.ts';
import type { AccountState } from './account-state.ts';

/** One of the times in a rule's schedule. It takes one post, which must have been ready by `at`. */
export interface TimeSlot {
  at: number;
  /** A post that was held up can still use the time slot until then. */
  closesAt: number;
}

/** A time slot also closes when the next one opens. So at most one is made up after an outage. */
const OPEN_FOR = 6 * HOUR;

export const schedulesOf = ({ rules }: Account): Schedule[] => rules.flatMap(({ schedule }) => schedule ?? []);

export const findSchedule = (account: Account, id: number | undefined): Schedule | undefined =>
  schedulesOf(account).find((schedule) => schedule.id === id);

/** Yields every time slot from `from` on, without end. */
export function* timeSlotsFrom(schedule: Schedule, from: number): Generator<TimeSlot, never> {
  const times = scheduledTimes(schedule, from);
  for (let at = times.next().value; ; ) {
    const next = times.next().value;
    yield { at, closesAt: Math.min(at + OPEN_FOR, next) };
    at = next;
  }
}

/**
 * Every time slot up to this time is used or over. The account has no record of a schedule that is new.
 * Its last publication may then have used a time slot.
 */
export function usedUntil(state: AccountState, { id }: Schedule): number {
  return state.schedules?.find((each) => each.id === id)?.usedUntil ?? state.lastPublishedAt ?? 0;
}

/** Yields the unused time slots that are open now or still to come, for a post that is ready at `readyAt`. */
export function* freeTimeSlots(
  schedule: Schedule,
  state: AccountState,
  now: number,
  readyAt = 0,
): Generator<TimeSlot, never> {
  const timeSlots = timeSlotsFrom(schedule, Math.max(now - OPEN_FOR, usedUntil(state, schedule) + 1, readyAt));
  for (;;) {
    const timeSlot = timeSlots.next().value;
    if (timeSlot.closesAt > now) yield timeSlot;
  }
}

export const nextFreeTimeSlot = (schedule: Schedule, state: AccountState, now: number, readyAt = 0): TimeSlot =>
  freeTimeSlots(schedule, state, now, readyAt).next().value;

/** The free time slots that are open now, or open within `lead`. */
export function timeSlotsWithin(schedule: Schedule, state: AccountState, now: number, lead: number): TimeSlot[] {
  const found: TimeSlot[] = [];
  for (const timeSlot of freeTimeSlots(schedule, state, now)) {
    if (timeSlot.at > now + lead) break;
    found.push(timeSlot);
  }
  return found;
}

export function markUsed(state: AccountState, id: number, until: number): AccountState {
  const known = state.schedules?.find((each) => each.id === id);
  const others = state.schedules?.filter((each) => each !== known) ?? [];
  return { ...state, schedules: [...others, { id, missed: known?.missed ?? [], usedUntil: until }] };
}

/** Gives back the time slot that was taken together with the account's slot, because nothing was published in it. */
export function returnTimeSlot(state: AccountState): AccountState {
  const timeSlot = state.slot?.timeSlot;
  return timeSlot ? markUsed(state, timeSlot.scheduleId, timeSlot.at - 1) : state;
}
