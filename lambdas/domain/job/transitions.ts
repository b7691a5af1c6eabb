import type { Reason } from '../language/reason.ts';
import { withDetails } from '../language/reason.ts';
import { DAY, HOUR, nextCheckAt } from '../time.ts';
import type { Actor } from './actor.ts';
import { changeStatus } from './change-status.ts';
import type { ContentVersion } from './content.ts';
import { isIn, type Job, type JobIn, type JobStatus, type WaitCause } from './job.ts';
import { lastingReason, type ReviewReason, reviewFor } from './review.ts';
import { scheduleAfterWait } from './schedule.ts';

/** The changes of a job's state up to its intent. Each function accepts only the states that it may leave. */

export const MAX_ATTEMPTS = 8;

/** A job in one of these states has no intent, so nothing of it can be live. */
export type UnsentJob = JobIn<'waiting' | 'review'>;

export interface Wait {
  notBefore: number;
  waitingFor: WaitCause;
}

/** The wait of a job that has no delay or backoff: for its chosen time, or else for its turn. A review and a consent come before both. */
export function turnOf(
  { edits, review, lacksConsent }: Pick<Job, 'edits' | 'review' | 'lacksConsent'>,
  now: number,
): Wait {
  if (edits?.at !== undefined && edits.at > now && review.state !== 'needed' && !lacksConsent)
    return { notBefore: edits.at, waitingFor: 'chosenTime' };
  return { notBefore: now, waitingFor: 'turn' };
}

export const withoutChosenTime = <J extends Job>(job: J): J => ({
  ...job,
  edits: job.edits && { ...job.edits, at: undefined },
});

export const startWaiting = (job: Job, wait: Wait, reason: Reason, now: number): JobIn<'waiting'> =>
  changeStatus(
    { ...job, schedule: scheduleAfterWait(job, now) },
    { state: 'waiting', notBefore: wait.notBefore, waitingFor: wait.waitingFor },
    reason,
    now,
  );

export type NewJob = Pick<
  Job,
  | 'id'
  | 'accountId'
  | 'postId'
  | 'topicId'
  | 'title'
  | 'username'
  | 'origin'
  | 'source'
  | 'review'
  | 'queuedAt'
  | 'edits'
  | 'schedule'
  | 'likes'
  | 'keepsExclusions'
  | 'lacksConsent'
>;

export function createJob(selection: NewJob, wait: Wait, reason: Reason, now: number): JobIn<'waiting'> {
  return {
    ...selection,
    version: 0,
    selectedAt: now,
    status: { state: 'waiting', ...wait },
    reason,
    attempts: 0,
    lease: 0,
    objects: [],
    previousPublications: [],
    history: [{ at: now, state: 'waiting', reason }],
  };
}

/**
 * Starts a job again, with all its attempts. Without `wait` it is ready at once.
 * A job that was waiting or had failed keeps its place in the queue. Any other job goes to the end.
 */
export function reopen(
  job: JobIn<'waiting' | 'skipped' | 'failed' | 'published' | 'removed'>,
  reason: Reason,
  now: number,
  wait?: Wait,
): JobIn<'waiting'> {
  const past = isIn(job, 'published', 'removed')
    ? {
        previousPublications: [...job.previousPublications, job.status.publication],
        containers: undefined,
        lastIntent: undefined,
      }
    : {};
  const beforeRepublish = isIn(job, 'published')
    ? { content: job.content, ruleSnapshot: job.ruleSnapshot, isKept: job.status.isKept }
    : job.beforeRepublish;
  const queuedAt = isIn(job, 'waiting', 'failed') ? job.queuedAt : now;
  // The wait starts again, so the job is no longer stale.
  const isStale = job.review.state === 'needed' && job.review.reason.code === 'stale';
  const review = isStale ? reviewFor(undefined) : job.review;
  const isInDelay = isIn(job, 'waiting') && job.status.waitingFor === 'delay' && job.status.notBefore > now;
  const fresh = {
    ...job,
    ...past,
    beforeRepublish,
    queuedAt,
    review,
    schedule: isInDelay ? job.schedule && { ...job.schedule, readyAt: now } : job.schedule,
    attempts: 0,
    sharedFailureAt: undefined,
    selectedAt: now,
    lacksConsent: undefined,
  };
  return startWaiting(fresh, wait ?? turnOf(fresh, now), reason, now);
}

/** The attempt counts from here, so that a job which crashes its function cannot do so for ever. */
export const takeLease = <J extends Job>(job: J, until: number): J => ({
  ...job,
  lease: job.lease + 1,
  leasedUntil: until,
  attempts: job.attempts + 1,
});

/** Makes a leased job wait. Waiting is not a failure, so the attempt that the lease counted is given back. */
export const defer = (job: UnsentJob, wait: Wait, reason: Reason, now: number): JobIn<'waiting'> =>
  startWaiting({ ...job, attempts: Math.max(0, job.attempts - 1) }, wait, reason, now);

/** Returns a leased job to its place in the queue, until the account lets it through. */
export const deferToAccount = (job: UnsentJob, reason: Reason, now: number): JobIn<'waiting'> =>
  defer(job, { ...turnOf(job, now), waitingFor: 'account' }, reason, now);

export const retryWithBackoff = (job: UnsentJob, notBefore: number, reason: Reason, now: number): Job =>
  job.attempts >= MAX_ATTEMPTS
    ? giveUp(job, reason, now)
    : startWaiting(job, { notBefore, waitingFor: 'retry' }, reason, now);

export const giveUp = (job: UnsentJob, reason: Reason, now: number): Job =>
  fail(job, withDetails({ code: 'gaveUp', attempts: Math.min(job.attempts, MAX_ATTEMPTS) }, reason), now);

export const fail = (job: UnsentJob, reason: Reason, now: number): Job =>
  changeStatus(job, { state: 'failed' }, reason, now);

/** If the job was to be published again, it returns to `published`, because its earlier post is still on Instagram. */
function skipOrRestore(
  job: JobIn<'waiting' | 'review' | 'failed' | 'skipped'>,
  final: boolean,
  reason: Reason,
  now: number,
): Job {
  const publication = job.previousPublications.findLast(({ goneAt }) => !goneAt);
  if (!publication) return changeStatus(job, { state: 'skipped', final }, reason, now);
  const previousPublications = job.previousPublications.filter((other) => other !== publication);
  const { isKept, checkAt: _, ...before } = job.beforeRepublish ?? {};
  const status: JobStatus = { state: 'published', publication, followUps: [], dueAt: now, checkAt: now, isKept };
  const restored = { ...job, ...before, previousPublications, beforeRepublish: undefined };
  return changeStatus(restored, status, withDetails({ code: 'notRepublished' }, reason), now);
}

/** The post cannot be published as it is now. A change on the forum can reopen the job. */
export const skip = (job: JobIn<'waiting' | 'review' | 'failed'>, reason: Reason, now: number): Job =>
  skipOrRestore(job, false, reason, now);

export const skipPermanently = (
  job: JobIn<'waiting' | 'review' | 'failed' | 'skipped'>,
  reason: Reason,
  now: number,
): Job => skipOrRestore(job, true, reason, now);

/** A person rules the job out. That also cancels an approval, so a later retry does not rely on it. */
export function reject(job: JobIn<'waiting' | 'review' | 'failed' | 'skipped'>, reason: Reason, now: number): Job {
  const review = job.review.state === 'approved' ? reviewFor({ code: 'approvalCancelled' }) : job.review;
  const next = skipPermanently({ ...job, review }, reason, now);
  return isIn(next, 'skipped') ? { ...next, status: { ...next.status, isRejected: true } } : next;
}

/** The preview of a job in review is refreshed less often as the job ages, so that a long list costs little. */
export function keepInReview(job: UnsentJob, reason: Reason, now: number): Job {
  const dueAt = nextCheckAt(job.selectedAt, now, 6 * HOUR, 7 * DAY);
  return changeStatus({ ...job, attempts: 0 }, { state: 'review', dueAt }, reason, now);
}

/** The publisher then applies the rules to the job again, and refreshes its preview. */
export const makeReviewDue = (job: JobIn<'review'>, now: number): JobIn<'review'> => ({
  ...job,
  status: { ...job.status, dueAt: now },
});

export const requestReview = (job: UnsentJob, reason: ReviewReason, now: number): Job =>
  keepInReview({ ...job, review: reviewFor(reason) }, reason, now);

export function approve(job: JobIn<'review'>, shown: ContentVersion, by: Actor, now: number): Job {
  const isAfterEvent = lastingReason(job.review)?.code === 'eventOver' || undefined;
  const review = {
    state: 'approved',
    contentKey: shown.key,
    drawingHash: shown.drawingHash,
    by,
    isAfterEvent,
  } as const;
  const edits = job.edits && { ...job.edits, madeOn: job.content?.postFingerprint ?? job.edits.madeOn };
  const approved = { ...job, review, edits, postBeforeChange: undefined };
  return startWaiting(approved, turnOf(approved, now), { code: 'approved' }, now);
}
