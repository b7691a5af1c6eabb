import { CLOCK_TOLERANCE } from '../account/future-times.ts';
import { dueAt, isIn, type Job } from '../job/job.ts';
import type { Intent } from '../job/publication.ts';
import { hold, updatePublished } from '../job/publish-transitions.ts';
import { BACKFILL_OFFSET } from '../job/queue-position.ts';
import { makeReviewDue } from '../job/transitions.ts';
import { maintenanceQueue, statePartition } from '../store/index-keys.ts';
import { DAY } from '../time/clock.ts';
import type { Deps } from './deps.ts';

/** Finds and repairs the jobs that were written by a run whose clock was far ahead. */

/** The bridge never sets a later due time by itself. Only a rule's delay or a person can. */
const LONGEST_WAIT = 8 * DAY;
const LONGEST_BACKOFF = DAY;
const MAX_JOBS = 25;
const JOBS_AT_ONCE = 50;

export function hasFutureTimes(job: Job, now: number): boolean {
  const lastChange = Math.max(job.queuedAt, job.history.at(-1)?.at ?? 0, job.containers?.madeAt ?? 0);
  if (lastChange > now + CLOCK_TOLERANCE) return true;
  const waitingFor = isIn(job, 'waiting') && job.leasedUntil === undefined ? job.status.waitingFor : undefined;
  if (waitingFor === 'delay' || waitingFor === 'chosenTime') return false;
  // An attempt that ends like the one before it adds nothing to the history.
  const isRepeatedAttempt = waitingFor === 'processing' || waitingFor === 'retry';
  return (dueAt(job) ?? 0) > now + (isRepeatedAttempt ? LONGEST_BACKOFF : LONGEST_WAIT);
}

/** Reads these jobs, and returns those that have times in the future. */
async function readFutureJobs({ ledger, clock }: Deps, ids: string[]): Promise<Job[]> {
  const found: Job[] = [];
  for (let from = 0; from < ids.length; from += JOBS_AT_ONCE) {
    const jobs = await Promise.all(ids.slice(from, from + JOBS_AT_ONCE).map((id) => ledger.jobs.get(id)));
    found.push(...jobs.filter((job) => job !== undefined).filter((job) => hasFutureTimes(job, clock.now())));
  }
  return found;
}

export async function findFutureJobs(deps: Deps, accountId: string): Promise<Job[]> {
  const { ledger, clock } = deps;
  const now = clock.now();
  const from = now + CLOCK_TOLERANCE;
  const page = { limit: MAX_JOBS, descending: true };
  const entries = await Promise.all([
    ledger.list({ ...statePartition(accountId, 'waiting'), from, to: BACKFILL_OFFSET - 1 }, page),
    ledger.list({ ...maintenanceQueue(accountId), from: now + LONGEST_WAIT }, page),
  ]);
  return readFutureJobs(deps, [...new Set(entries.flat().map(({ id }) => id))]);
}

/**
 * Also finds a skipped job, and a job whose due time is only days ahead, which the index cannot tell from a real wait.
 * This reads every job that is due later, so it is used only when the clock is known to have been ahead.
 */
export async function findAllFutureJobs(deps: Deps, accountId: string): Promise<Job[]> {
  const from = deps.clock.now() + CLOCK_TOLERANCE;
  const ranges = [maintenanceQueue(accountId), statePartition(accountId, 'skipped')];
  const entries = await Promise.all(ranges.map((range) => deps.ledger.listAll({ ...range, from })));
  return readFutureJobs(deps, [...new Set(entries.flat().map(({ id }) => id))]);
}

const toPresent = (intent: Intent, now: number): Intent => ({
  ...intent,
  at: Math.min(intent.at, now),
  deadline: Math.min(intent.deadline, now),
});

export function moveToPresent(stored: Job, now: number): Job {
  const job: Job = {
    ...stored,
    queuedAt: Math.min(stored.queuedAt, now),
    selectedAt: Math.min(stored.selectedAt, now),
    leasedUntil: undefined,
    schedule: stored.schedule && { ...stored.schedule, readyAt: Math.min(stored.schedule.readyAt, now) },
    alert: stored.alert && { since: Math.min(stored.alert.since, now), dueAt: now },
    containers: stored.containers && {
      ...stored.containers,
      at: Math.min(stored.containers.at, now),
      madeAt: Math.min(stored.containers.madeAt ?? stored.containers.at, now),
    },
    consent: stored.consent && { ...stored.consent, retryAt: undefined },
    history: stored.history.map((entry) => ({ ...entry, at: Math.min(entry.at, now) })),
  };
  if (isIn(job, 'waiting')) {
    if (job.status.waitingFor === 'chosenTime') return job;
    const delay = job.status.waitingFor === 'delay' ? Math.max(0, job.status.notBefore - stored.selectedAt) : 0;
    return { ...job, status: { ...job.status, notBefore: now + delay } };
  }
  if (isIn(job, 'review')) return makeReviewDue(job, now);
  // The true time of the call is unknown, so Instagram's list of posts cannot show that the post is not there.
  if (isIn(job, 'publishing'))
    return hold(
      { ...job, status: { ...job.status, intent: toPresent(job.status.intent, now) } },
      'The post may be live. It was sent while the bridge’s clock was wrong. Look at the account, then resolve the job.',
      now,
    );
  if (isIn(job, 'held')) return { ...job, status: { ...job.status, intent: toPresent(job.status.intent, now) } };
  if (!isIn(job, 'published')) return job;
  const { publication } = job.status;
  const { story } = publication;
  return updatePublished(job, {
    publication: {
      ...publication,
      at: Math.min(publication.at, now),
      story: story?.state === 'pending' ? { ...story, notBefore: 0 } : story,
    },
    dueAt: now,
    checkAt: now,
  });
}

export async function repairFutureJobs(deps: Deps, jobs: Job[]): Promise<void> {
  // Jobs that move to the same moment keep their order, a millisecond apart.
  for (const [index, job] of jobs.toSorted((a, b) => a.queuedAt - b.queuedAt).entries()) {
    if (await deps.ledger.jobs.trySave(moveToPresent(job, deps.clock.now() - jobs.length + index))) {
      deps.telemetry.log('warn', 'clock', {
        job: job.id,
        reason: 'The job had times in the future. They were moved to the present.',
      });
    }
  }
}
