import type { AccountState } from '../../lambdas/domain/account/account-state.ts';
import { nextFreeTimeSlot } from '../../lambdas/domain/account/time-slots.ts';
import { type Job, jobId } from '../../lambdas/domain/job/job.ts';
import { awaitsGates, scheduleOf } from '../../lambdas/domain/job/queue-position.ts';
import type { Account } from '../../lambdas/domain/settings/schema.ts';
import { pickTimeOf, timeSlotsOf } from './time-slot-times.ts';
import type { World } from './world.ts';

/** The minutes that poll-schedule.ts must not skip because of time slots. */

/** When the job's next time slot opens. Undefined if the job waits for none. */
export function timeSlotOpensAt({ rules }: Account, state: AccountState, job: Job, now: number): number | undefined {
  const waiting = awaitsGates(job) && job.leasedUntil === undefined ? scheduleOf(job) : undefined;
  const schedule = rules[0]?.schedule;
  return waiting && schedule && nextFreeTimeSlot(schedule, state, now, waiting.readyAt).at;
}

/** When a poll may next pick a post for `likes.top`. */
export function nextPickAt({ recording, histories, now }: World, account: Account, polledAt: number): number {
  const [rule] = account.rules;
  if (!rule?.likes?.top) return Number.POSITIVE_INFINITY;
  const unpicked = histories.filter(({ post, isOld }) => !isOld && !recording.jobs.has(jobId(account.id, post.id)));
  const until = Math.max(0, ...unpicked.map(({ post }) => post.createdAt)) + rule.likes.within;
  const timeSlots = timeSlotsOf(rule, until).filter((each) => pickTimeOf(rule, each) < until && each.closesAt > now());

  // A pick may have dropped out, or the last search may have failed.
  const lastPoll = recording.invocations.findLast(({ name }) => name.startsWith('poller'));
  const hasNews = lastPoll?.hadFault || recording.cursor?.backoff || (recording.jobWrites.at(-1)?.at ?? 0) >= polledAt;
  const times = timeSlots.flatMap((each) => [pickTimeOf(rule, each), each.at]);
  return Math.min(...times.filter((time) => hasNews || time > polledAt));
}
