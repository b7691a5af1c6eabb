import type { QueuedJob } from '../../domain/account/time-slot-plan.ts';
import { schedulesOf } from '../../domain/account/time-slots.ts';
import type { Job } from '../../domain/job/job.ts';
import {
  awaitsGates,
  BACKFILL_OFFSET,
  END_OF_CHOSEN_TIMES,
  holdsTurn,
  queuePosition,
  scheduleOf,
  wantsTurn,
} from '../../domain/job/queue-position.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import {
  maintenanceQueue,
  publishingQueue,
  scheduledOrderAt,
  scheduledPositionAt,
  scheduledQueue,
  scheduleIdAt,
  statePartition,
} from '../../services/ledger/index-keys.ts';
import type { JobEntry } from '../../services/ledger/ledger.ts';
import type { Range } from '../../services/ledger/table.ts';

/** Reads an account's queue from the indexes. */

const PAGE = 50;
/** The index can still list jobs that were published a moment ago, and the dispatcher sends up to ten at once. */
const MAX_JOBS_TO_CONFIRM = 20;
/** For a forecast. Any further job that has a timer is taken to be ready. */
const MAX_JOBS_TO_READ = 200;
/** Only the first jobs of a schedule can take a time slot before a job that is ready. */
const LATER_JOBS_FOR_TIME_SLOTS = 20;

/** Release 0.1 lists a job in this queue at its due time, which can be in the future. */
const isReady = ({ order }: JobEntry, now: number) => order <= now || order >= BACKFILL_OFFSET;

/** The first jobs of the publishing queue. `searchesBackfill` allows a second read. */
export async function listNextJobs(
  { ledger, clock }: Deps,
  accountId: string,
  count: number,
  searchesBackfill: boolean,
): Promise<JobEntry[]> {
  const now = clock.now();
  const range = { ...publishingQueue(accountId), to: BACKFILL_OFFSET + now };
  const entries = await ledger.list(range, { limit: PAGE });
  const ready = entries.filter((entry) => isReady(entry, now));
  // A whole page of jobs that are not ready can hide the backfill behind them.
  if (searchesBackfill && ready.length < count && entries.length === PAGE) {
    const backfill = await ledger.list({ ...range, from: BACKFILL_OFFSET }, { limit: count });
    ready.push(...backfill.filter(({ id }) => !ready.some((entry) => entry.id === id)));
  }
  return ready.slice(0, count);
}

/**
 * Jobs whose delay or backoff may be over, and which are not back in their queue yet. After an outage there can be too
 * many to read. The first waiting jobs up to `lastPosition` are then listed too, because they matter most.
 */
export async function listExpiredTimers(
  { ledger, clock }: Deps,
  accountId: string,
  lastPosition = Number.MAX_SAFE_INTEGER,
): Promise<JobEntry[]> {
  const page = { limit: MAX_JOBS_TO_CONFIRM };
  const timers = await ledger.list({ ...maintenanceQueue(accountId), to: clock.now() }, page);
  if (timers.length < page.limit) return timers;
  return [...(await ledger.list({ ...statePartition(accountId, 'waiting'), to: lastPosition }, page)), ...timers];
}

/** Whether a job with a lower position is ready. The indexes lag, so each candidate is confirmed by a consistent read. */
export async function isAnotherJobFirst(deps: Deps, job: Job): Promise<boolean> {
  const { ledger, clock } = deps;
  const now = clock.now();
  // Only a job with a chosen time goes before a time slot.
  const position = scheduleOf(job) ? END_OF_CHOSEN_TIMES : queuePosition(job);
  const to = Math.max(0, position - 1);
  const [queued, timers] = await Promise.all([
    ledger.list({ ...publishingQueue(job.accountId), to }, { limit: MAX_JOBS_TO_CONFIRM }),
    listExpiredTimers(deps, job.accountId, to),
  ]);
  for (const { id } of [...queued.filter((entry) => isReady(entry, now)), ...timers]) {
    const other = id === job.id ? undefined : await ledger.jobs.get(id);
    if (other && wantsTurn(other, now) && queuePosition(other) < position) return true;
  }
  return false;
}

/** A moved copy is left out, because it is skipped once its original has been published. */
export function toQueuedJobs(jobs: Job[]): QueuedJob[] {
  return jobs
    .filter(awaitsGates)
    .filter(({ status }) => status.waitingFor !== 'original')
    .map((job) => ({
      id: job.id,
      position: queuePosition(job),
      notBefore: job.status.notBefore,
      holdsTurn: holdsTurn(job),
      schedule: scheduleOf(job),
    }));
}

const highest = (values: number[]) => values.reduce((a, b) => Math.max(a, b), 0);

export interface QueueStart {
  jobs: QueuedJob[];
  /** The last job of each index that was not read to its end. */
  lastIds: string[];
}

/**
 * The `known` jobs that only wait for time or their turn, and all such jobs before them. A later job can go out first
 * only in a time slot, or while a known job is not ready. Then `pages` of later jobs are read from each index.
 * `known` jobs replace what the indexes say of them.
 */
export async function readQueue(
  { ledger, clock }: Deps,
  account: Account,
  known: Job[],
  pages: number,
): Promise<QueueStart> {
  const own = toQueuedJobs(known);
  if (own.length === 0) return { jobs: [], lastIds: [] };
  const now = clock.now();
  const last = highest(own.map(({ position }) => position));
  const scheduleIds = schedulesOf(account).map(({ id }) => id);
  const hasTimer = own.some(({ notBefore }) => notBefore > now);
  const mayBePassed = hasTimer || scheduleIds.length > 0;
  const pageSize = hasTimer ? MAX_JOBS_TO_READ : LATER_JOBS_FOR_TIME_SLOTS;
  const listAround = async (range: Range, order: number, limit: number) => {
    const [ahead, behind] = await Promise.all([
      ledger.listAll({ ...range, to: order }),
      mayBePassed ? ledger.list({ ...range, from: order + 1 }, { limit }) : [],
    ]);
    return { entries: [...ahead, ...behind], lastId: behind[limit - 1]?.id };
  };
  const limit = pages * pageSize;
  const [{ entries: waiting }, ordinary, ...bySchedule] = await Promise.all([
    // A job that has failed in a time slot is in no queue until its next try.
    listAround(statePartition(account.id, 'waiting'), last, pageSize),
    listAround(publishingQueue(account.id), last, limit),
    ...scheduleIds.map((id) => listAround(scheduledQueue(account.id, id), scheduledOrderAt(last, id), limit)),
  ]);
  const scheduled = bySchedule.flatMap(({ entries }) => entries);

  const ready = ordinary.entries.filter((entry) => isReady(entry, now));
  const positions = new Map([
    ...ready.map(({ id, order }) => [id, order] as const),
    ...scheduled.map(({ id, order }) => [id, scheduledPositionAt(order)] as const),
    ...waiting.map(({ id, order }) => [id, order] as const),
  ]);
  for (const { id } of known) positions.delete(id);
  const unknown = [...positions].sort(([, a], [, b]) => a - b);

  // The index entry says all that is needed about a job in the publishing queue, so only the others are read.
  const readyIds = new Set(ready.map(({ id }) => id));
  const toRead = new Set(unknown.flatMap(([id]) => (readyIds.has(id) ? [] : id)).slice(0, MAX_JOBS_TO_READ));
  const read = await Promise.all([...toRead].map((id) => ledger.jobs.get(id)));
  const schedules = new Map(scheduled.map(({ id, order }) => [id, { id: scheduleIdAt(order), readyAt: 0 }]));
  const unread = unknown
    .filter(([id]) => !toRead.has(id))
    .map(([id, position]) => ({ id, position, notBefore: now, holdsTurn: false, schedule: schedules.get(id) }));
  return {
    jobs: [...unread, ...own, ...toQueuedJobs(read.filter((job) => job !== undefined))],
    lastIds: [ordinary, ...bySchedule].flatMap(({ lastId }) => lastId ?? []),
  };
}
