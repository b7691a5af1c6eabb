import { dueAt } from '../../domain/job/due.ts';
import { isIn, type Job, removalOf, STATES } from '../../domain/job/job.ts';
import { awaitsGates, BACKFILL_OFFSET, holdsTurn, queuePosition, scheduleOf } from '../../domain/job/queue-position.ts';
import { TABLE } from '../../domain/settings/constants.ts';
import { SCHEDULE_IDS } from '../../domain/settings/schedule.ts';
import type { Range } from './table.ts';

/** The keys of a job in the table's two indexes. */

/** The jobs that wait for their turn, by position. The dispatcher reads it only while the account's gates are open. */
export const publishingQueue = (accountId: string): Range => ({ index: 'due', partition: `${accountId}#publishing` });

/** Each schedule has a range of this size in the sort key. Its backfill jobs are in the upper half. */
const SCHEDULE_RANGE = 1e13;

/** The jobs that wait for a time slot of the schedules with these ids: by schedule, and then by position. */
export const scheduledQueue = (accountId: string, firstId: number, lastId = firstId): Range => ({
  index: 'due',
  partition: `${accountId}#scheduled`,
  from: firstId * SCHEDULE_RANGE,
  to: (lastId + 1) * SCHEDULE_RANGE - 1,
});

export const allScheduledQueues = (accountId: string): Range => scheduledQueue(accountId, 0, SCHEDULE_IDS - 1);

/** The ranges around those of the known schedules. The jobs of a removed schedule are found without a record of it. */
export function unknownScheduledQueues(accountId: string, knownIds: number[]): Range[] {
  const ids = knownIds.toSorted((a, b) => a - b);
  return [-1, ...ids]
    .map((below, index) => [below + 1, (ids[index] ?? SCHEDULE_IDS) - 1] as const)
    .filter(([first, last]) => first <= last)
    .map(([first, last]) => scheduledQueue(accountId, first, last));
}

export const scheduleIdAt = (order: number): number => Math.floor(order / SCHEDULE_RANGE);

/** The place in the account's whole queue of the job that has this order in a schedule's queue. */
export function scheduledPositionAt(order: number): number {
  const half = SCHEDULE_RANGE / 2;
  return (order % half) + (order % SCHEDULE_RANGE >= half ? BACKFILL_OFFSET : 0);
}

/** The order in a schedule's queue of the job that has this place in the account's whole queue. */
export function scheduledOrderAt(position: number, scheduleId: number): number {
  const half = SCHEDULE_RANGE / 2;
  return (
    scheduleId * SCHEDULE_RANGE +
    (position >= BACKFILL_OFFSET ? half : 0) +
    Math.min(position % BACKFILL_OFFSET, half - 1)
  );
}

/** Every other job that has a due time, by that time. A job whose delay or backoff is over moves on from here. */
export const maintenanceQueue = (accountId: string): Range => ({ index: 'due', partition: `${accountId}#chores` });

/** A job is listed under its state, or under `overstaying` while its post should be off Instagram and is not. */
export const LIST_STATES = [...STATES, 'overstaying'] as const;
export type ListState = (typeof LIST_STATES)[number];

/** Waiting jobs are sorted by position, and other jobs by their last change. */
export const statePartition = (accountId: string, state: ListState): Range => ({
  index: 'state',
  partition: `${accountId}#${state}`,
});

export const listStateOf = (job: Job): ListState => (removalOf(job) ? 'overstaying' : job.status.state);

/** A leased job is left out: it may hold the slot, so its expired lease must be handled while the gates are closed. */
export const isInPublishingQueue = (job: Job): boolean =>
  awaitsGates(job) &&
  job.leasedUntil === undefined &&
  (job.status.waitingFor === 'turn' || job.status.waitingFor === 'account' || holdsTurn(job));

/** A job in its delay already waits in its schedule's queue, so that `minGap` is kept clear for it. */
function placeInDueIndex(job: Job): [Range, number | undefined] {
  const { accountId } = job;
  const schedule = scheduleOf(job);
  const isInDelay = awaitsGates(job) && job.leasedUntil === undefined && job.status.waitingFor === 'delay';
  if (schedule && (isInPublishingQueue(job) || isInDelay))
    return [scheduledQueue(accountId, schedule.id), scheduledOrderAt(queuePosition(job), schedule.id)];
  return isInPublishingQueue(job)
    ? [publishingQueue(accountId), queuePosition(job)]
    : [maintenanceQueue(accountId), dueAt(job)];
}

export function indexKeys(job: Job): Record<string, string | number> {
  const { due, state } = TABLE.indexes;
  const [queue, order] = placeInDueIndex(job);
  return {
    ...(order !== undefined && { [due.partition]: queue.partition, [due.sort]: order }),
    [state.partition]: statePartition(job.accountId, listStateOf(job)).partition,
    [state.sort]: isIn(job, 'waiting') ? queuePosition(job) : (job.history.at(-1)?.at ?? job.selectedAt),
  };
}
