import type { Job } from '../job/job.ts';
import { scheduleOf } from '../job/queue-position.ts';
import type { Reason } from '../language/reason.ts';
import type { Account } from '../settings/schema.ts';
import type { AccountState } from './account-state.ts';
import { dailyLimitEndOf, findObstacle } from './gates.ts';
import { endIdlePeriod } from './idle-time.ts';
import { needsReviewAfterRestore } from './ledger-restore.ts';
import { recordMissedTimeSlots } from './missed-time-slots.ts';
import { findSchedule, markUsed, nextFreeTimeSlot, returnTimeSlot } from './time-slots.ts';

/**
 * Checks the gates, and gives a leased job the account's slot and its time slot. The result is stored in one
 * conditional write, so no two jobs get the same time slot.
 */
export function claimSlot(
  account: Account,
  stored: AccountState,
  job: Job,
  now: number,
): { state: AccountState } | { obstacle: Reason } {
  const obstacle = findObstacle(account, stored, job, now);
  if (obstacle) return { obstacle };
  if (needsReviewAfterRestore(job, stored)) return { obstacle: { code: 'ledgerRestored' } };
  // If the slot is taken, an earlier worker of this job took it, and crashed before its intent.
  const state = recordMissedTimeSlots(account, endIdlePeriod(account, returnTimeSlot(stored), now), now);
  const slot = { job: job.id, lease: job.lease };
  const waiting = scheduleOf(job);
  if (!waiting) return { state: { ...state, slot } };

  const schedule = findSchedule(account, waiting.id);
  const at = schedule && nextFreeTimeSlot(schedule, state, now, waiting.readyAt).at;
  if (at === undefined || at > now) return { obstacle: { code: 'timeSlot' } };
  const timeSlot = {
    scheduleId: waiting.id,
    at,
    countsUntil: dailyLimitEndOf(account, { scheduleId: waiting.id, at }),
  };
  return { state: { ...markUsed(state, waiting.id, at), slot: { ...slot, timeSlot } } };
}
