import type { AccountState } from '../../domain/account/account-state.ts';
import { planTimeSlots, type TimeSlotPlan } from '../../domain/account/time-slot-plan.ts';
import { findSchedule, returnTimeSlot, schedulesOf, timeSlotsWithin } from '../../domain/account/time-slots.ts';
import type { Job } from '../../domain/job/job.ts';
import { queuePosition, scheduleOf } from '../../domain/job/queue-position.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Schedule } from '../../domain/settings/schedule.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { scheduledQueue, unknownScheduledQueues } from '../../services/ledger/index-keys.ts';
import { listExpiredTimers, toQueuedJobs } from './publishing-queue.ts';

/** Reads the jobs that wait for time slots. Nothing is read unless a time slot is open, or is less than `minGap` away. */

/** The first jobs of a schedule may have become ready too late for its open time slot. */
const MAX_JOBS_TO_READ = 20;
const MAX_JOBS_TO_RELEASE = 100;

/**
 * The first jobs that wait for a schedule, in order. The indexes lag, so a job may have stopped waiting by now.
 * A job whose backoff ended during an outage is not back in the schedule's queue yet, but has kept its place.
 */
export async function readScheduledJobs(deps: Deps, account: Account, schedule: Schedule): Promise<Job[]> {
  const { ledger } = deps;
  const lists = await Promise.all([
    ledger.list(scheduledQueue(account.id, schedule.id), { limit: MAX_JOBS_TO_READ }),
    listExpiredTimers(deps, account.id),
  ]);
  const ids = new Set(lists.flat().map(({ id }) => id));
  const jobs = await Promise.all([...ids].map((id) => ledger.jobs.get(id)));
  return jobs
    .flatMap((job) => (job && scheduleOf(job)?.id === schedule.id ? [job] : []))
    .sort((a, b) => queuePosition(a) - queuePosition(b));
}

/** The plan for the time slots now, with the jobs that it was made from. `known` replaces what the index says of that job. */
export async function readTimeSlotPlan(
  deps: Deps,
  account: Account,
  state: AccountState,
  known?: Job,
): Promise<TimeSlotPlan & { jobs: Job[] }> {
  const now = deps.clock.now();
  const jobs = known ? [known] : [];
  for (const schedule of schedulesOf(account)) {
    if (timeSlotsWithin(schedule, state, now, account.minGap).length === 0) continue;
    jobs.push(...(await readScheduledJobs(deps, account, schedule)).filter(({ id }) => id !== known?.id));
  }
  const queue = toQueuedJobs(jobs).sort((a, b) => a.position - b.position);
  return { ...planTimeSlots(account, state, queue, now), jobs };
}

/** Why the time slots keep a job from being published now, or undefined if they do not. */
export async function findTimeSlotObstacle(
  deps: Deps,
  account: Account,
  stored: AccountState,
  job: Job,
): Promise<Reason | undefined> {
  if (job.edits?.at !== undefined) return undefined;
  const state = stored.slot?.job === job.id ? returnTimeSlot(stored) : stored;
  // The dispatcher's clock may be slightly ahead, so the job counts as due.
  const asDue = job.status.state === 'waiting' ? { ...job, status: { ...job.status, notBefore: 0 } } : job;
  const { due, keptClearUntil } = await readTimeSlotPlan(deps, account, state, asDue);
  if (scheduleOf(job)) return due.some((each) => each.job.id === job.id) ? undefined : { code: 'timeSlot' };
  return keptClearUntil === undefined ? undefined : { code: 'gapBeforeTimeSlot' };
}

/**
 * Moves the jobs of schedules that have left the settings to the ordinary queue. There the publisher applies today's
 * rules, which may give them another schedule. Their wait so far was planned, so `maxWait` starts again.
 */
export async function releaseFromUnknownSchedules({ ledger, clock }: Deps, account: Account): Promise<void> {
  const ids = schedulesOf(account).map(({ id }) => id);
  for (const range of unknownScheduledQueues(account.id, ids)) {
    for (const { id } of await ledger.list(range, { limit: MAX_JOBS_TO_RELEASE })) {
      const job = await ledger.jobs.get(id);
      if (job?.schedule && job.leasedUntil === undefined && !findSchedule(account, job.schedule.id))
        await ledger.jobs.trySave({ ...job, schedule: undefined, selectedAt: clock.now() });
    }
  }
}
