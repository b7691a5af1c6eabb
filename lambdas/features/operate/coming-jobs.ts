import { schedulesOf } from '../../domain/account/time-slots.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { END_OF_CHOSEN_TIMES, queuePosition } from '../../domain/job/queue-position.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { maintenanceQueue, publishingQueue, scheduledQueue, statePartition } from '../../services/ledger/index-keys.ts';
import type { JobEntry } from '../../services/ledger/ledger.ts';
import type { Range } from '../../services/ledger/table.ts';
import { toQueuedJobs } from '../queue/publishing-queue.ts';
import { explainWaits, type WaitExplanation } from './explain-waits.ts';

/** Lists an account's waiting jobs in the order in which they go out. Jobs without an expected time come last. */

export interface ComingJob {
  job: Job;
  wait: WaitExplanation | undefined;
}

/** A range also lists jobs that are published or that wait for a person. */
const MAX_BATCHES = 5;
const NO_TIME = Number.MAX_SAFE_INTEGER;

/** The jobs that have been read, by id. One job can be in two ranges. */
type Reads = Map<string, Promise<Job | undefined>>;

async function readWaiting({ ledger }: Deps, entries: JobEntry[], reads: Reads): Promise<Job[]> {
  for (const { id } of entries) if (!reads.has(id)) reads.set(id, ledger.jobs.get(id));
  const jobs = await Promise.all(entries.map(({ id }) => reads.get(id)));
  return jobs.flatMap((job) => (job && isIn(job, 'waiting') ? [job] : []));
}

function sortByTime(jobs: Job[], waits: Map<string, WaitExplanation>): ComingJob[] {
  const timeOf = ({ wait }: ComingJob) => wait?.expectedAt ?? wait?.expectedIfResumedAt ?? NO_TIME;
  return jobs
    .map((job) => ({ job, wait: waits.get(job.id) }))
    .sort((a, b) => timeOf(a) - timeOf(b) || queuePosition(a.job) - queuePosition(b.job));
}

/** Reads the waiting jobs at the start of a range, until `count` of them wait only for their turn. */
async function readStart(
  deps: Deps,
  range: Range,
  count: number,
  reads: Reads,
): Promise<{ jobs: Job[]; isWhole: boolean }> {
  const jobs: Job[] = [];
  let after: JobEntry | undefined;
  for (let batch = 0; batch < MAX_BATCHES && toQueuedJobs(jobs).length < count; batch++) {
    const entries = await deps.ledger.list(range, { limit: count, after });
    jobs.push(...(await readWaiting(deps, entries, reads)));
    if (entries.length < count) return { jobs, isWhole: true };
    after = entries.at(-1);
  }
  return { jobs, isWhole: false };
}

/** The next jobs are at the start of one of the queue's indexes, so the cost does not grow with the queue. */
export async function listFirstComing(
  deps: Deps,
  account: Account,
  count: number,
  reads: Reads = new Map(),
): Promise<ComingJob[]> {
  const readStarts = (ranges: Range[]) => Promise.all(ranges.map((range) => readStart(deps, range, count, reads)));
  const waiting = statePartition(account.id, 'waiting');
  const starts = await readStarts([
    { ...waiting, to: END_OF_CHOSEN_TIMES - 1 },
    { ...waiting, from: END_OF_CHOSEN_TIMES },
  ]);
  // The chosen times go out in their order. Any other job can pass those that wait for a delay or a time slot.
  if (!starts[1]?.isWhole) {
    const schedules = schedulesOf(account).map(({ id }) => scheduledQueue(account.id, id));
    starts.push(...(await readStarts([publishingQueue(account.id), maintenanceQueue(account.id), ...schedules])));
  }
  const jobs = [...new Set(starts.flatMap((start) => start.jobs))];
  return sortByTime(jobs, await explainWaits(deps, jobs, toQueuedJobs(jobs))).slice(0, count);
}

/** Page 0 is the first. A later page reads the queue as far as its own end, and never repeats a job of the first page. */
export async function listComing(deps: Deps, account: Account, page: number, size: number): Promise<ComingJob[]> {
  const reads: Reads = new Map();
  const first = await listFirstComing(deps, account, size, reads);
  if (page === 0) return first;
  const firstIds = new Set(first.map(({ job }) => job.id));
  const all = await listFirstComing(deps, account, (page + 1) * size, reads);
  return all.filter(({ job }) => !firstIds.has(job.id)).slice((page - 1) * size, page * size);
}
