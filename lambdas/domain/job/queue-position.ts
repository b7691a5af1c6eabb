import { MINUTE } from '../time.ts';
import { isIn, type Job, type JobIn } from './job.ts';
import type { JobSchedule } from './parts.ts';

/** Added to the position of a backfill job, so that every other job comes before it. */
export const BACKFILL_OFFSET = 1e14;

/** Later jobs wait for an upload that Instagram is processing, unless its job has already failed this often. */
const FAILURES_TO_LOSE_TURN = 2;
/** Later jobs wait this long while new replies about a job are read. */
const MAX_WAIT_FOR_REPLIES = 5 * MINUTE;

/** Of the jobs that are ready, the one with the lowest position is published first. */
export function queuePosition({ queuedAt, origin, edits }: Pick<Job, 'queuedAt' | 'origin' | 'edits'>): number {
  // A chosen time is counted in seconds, which puts the job before every job without one.
  if (edits?.at !== undefined) return Math.floor(edits.at / 1000);
  return queuedAt + (origin === 'backfill' ? BACKFILL_OFFSET : 0);
}

/** No time in milliseconds since 1974 is this low, and no time in seconds is this high. */
export const END_OF_CHOSEN_TIMES = 1e11;

export const isChosenTimePosition = (position: number): boolean => position < END_OF_CHOSEN_TIMES;

/** The schedule whose time slot the job waits for. A chosen time overrides it. */
export const scheduleOf = ({ schedule, edits }: Pick<Job, 'schedule' | 'edits'>): JobSchedule | undefined =>
  edits?.at === undefined ? schedule : undefined;

/**
 * Whether only time and the account's gates stand between the job and Instagram.
 * A job that still needs an approval or a consent is checked while the gates are closed, and delays no other job.
 */
export const awaitsGates = (job: Job): job is JobIn<'waiting'> & { review: { state: 'notNeeded' | 'approved' } } =>
  isIn(job, 'waiting') && !job.lacksConsent && job.review.state !== 'needed';

/** Whether later jobs must wait while Instagram processes this job's upload, or the bridge reads new replies about it. */
export function holdsTurn(job: Job): boolean {
  if (!isIn(job, 'waiting')) return false;
  const { waitingFor, notBefore } = job.status;
  if (waitingFor === 'processing') return job.attempts < FAILURES_TO_LOSE_TURN;
  const isBeingRead = waitingFor === 'listening' && job.reason.code !== 'threadUnreadable';
  return isBeingRead && notBefore <= (job.history.at(-1)?.at ?? 0) + MAX_WAIT_FOR_REPLIES;
}

/** Whether the job would take the next turn if no job had a lower position. */
export const wantsTurn = (job: Job, now: number): boolean =>
  awaitsGates(job) &&
  !scheduleOf(job) &&
  job.leasedUntil === undefined &&
  (job.status.notBefore <= now || holdsTurn(job));
