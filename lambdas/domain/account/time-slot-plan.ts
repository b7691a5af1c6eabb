import { pickLead } from '../rules/likes.ts';
import type { Account } from '../settings/schema.ts';
import { MINUTE } from '../time.ts';
import type { AccountState } from './account-state.ts';
import { type TimeSlot, timeSlotsWithin } from './time-slots.ts';

/** A job that needs nothing but time and its turn. */
export interface QueuedJob {
  id: string;
  position: number;
  notBefore: number;
  /** Later jobs wait for this one, even before its `notBefore`. */
  holdsTurn: boolean;
  /** Set if the job waits for a time slot. */
  schedule?: { id: number; readyAt: number } | undefined;
}

export interface TimeSlotPlan {
  /** The jobs whose time slot is open, at most one for each schedule, in the order of the queue. */
  due: { job: QueuedJob; scheduleId: number; timeSlot: TimeSlot }[];
  /** Set while jobs without a schedule must keep `minGap` clear for a time slot: when to look again. */
  keptClearUntil: number | undefined;
}

/** From the time of a pick until its job shows in the index. The gap is kept clear until then. */
const TIME_TO_PICK = 2 * MINUTE;

/** Decides what the time slots mean for the queue now. The dispatcher, the publisher and the forecast all use this. */
export function planTimeSlots(account: Account, state: AccountState, queue: QueuedJob[], now: number): TimeSlotPlan {
  const due: TimeSlotPlan['due'] = [];
  const keptClear: number[] = [];
  for (const rule of account.rules) {
    const { schedule } = rule;
    if (!schedule) continue;
    for (const timeSlot of timeSlotsWithin(schedule, state, now, account.minGap)) {
      const from = Math.max(now, timeSlot.at);
      const job = queue.find(
        (each) =>
          each.schedule?.id === schedule.id &&
          each.schedule.readyAt <= timeSlot.at &&
          (each.notBefore <= from || each.holdsTurn),
      );
      if (!job) {
        const pickedBy = timeSlot.at - pickLead(rule) + TIME_TO_PICK;
        const awaitsPick = rule.likes?.top && now < pickedBy;
        if (awaitsPick && account.minGap > 0 && from < now + account.minGap) keptClear.push(pickedBy);
        continue;
      }
      const startsAt = Math.max(from, job.notBefore);
      if (startsAt <= now) due.push({ job, scheduleId: schedule.id, timeSlot });
      if (account.minGap > 0 && from < now + account.minGap) keptClear.push(startsAt);
    }
  }
  return {
    due: due.sort((a, b) => a.job.position - b.job.position),
    keptClearUntil: keptClear.length > 0 ? Math.min(...keptClear) : undefined,
  };
}
