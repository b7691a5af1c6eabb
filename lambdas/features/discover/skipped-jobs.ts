import { isIn, type Job } from '../../domain/job/job.ts';
import { MINUTE, SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';

const MIN_AGE = 10 * SECOND;
/** The index can list a job before an older one. So the jobs that are younger than this are read again. */
const INDEX_LAG = 4 * MINUTE;
const MAX_REPEATS = 5;

/**
 * Yields the jobs that were skipped after a time, oldest first. `job` is missing if the job must stay skipped.
 * `readTo` is the time after which the next read begins.
 */
export async function* readSkippedJobs(
  { ledger, clock }: Deps,
  accountId: string,
  after: number,
): AsyncGenerator<{ at: number; readTo: number; job?: Job }> {
  const now = clock.now();
  const [from, to] = [after + 1, now - MIN_AGE];
  if (from > to) return;
  const entries = await ledger.list({ ...statePartition(accountId, 'skipped'), from, to }, { limit: 100 });
  for (const { id, order: at } of entries) {
    const job = await ledger.jobs.get(id);
    const readTo = Math.max(after, Math.min(at, now - INDEX_LAG));
    yield job && mayReopen(job, MAX_REPEATS) ? { at, readTo, job } : { at, readTo };
  }
}

/** How often the job was skipped for its present reason before. */
const countRepeats = ({ history, reason }: Job): number =>
  history.filter((entry) => entry.reason === reason).length - 1;

export const mayReopen = (job: Job, maxRepeats = 0): boolean =>
  isIn(job, 'skipped') && !job.status.final && countRepeats(job) <= maxRepeats;

/**
 * A topic can stay listed while its post cannot go out, such as for the bridge's key on a forum that requires login.
 * So each repeated skip waits longer, from 20 minutes to over three days.
 */
export const waitBeforeReopening = (job: Job): number =>
  countRepeats(job) > 0 ? 5 * MINUTE * 4 ** countRepeats(job) : 0;

export const isTooEarlyToReopen = (job: Job, now: number): boolean =>
  countRepeats(job) > 0 && now < (job.history.at(-1)?.at ?? 0) + waitBeforeReopening(job);
