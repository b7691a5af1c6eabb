import { InvalidStateError, toServiceError, VersionConflictError } from '../../domain/errors.ts';
import type { Actor } from '../../domain/job/actor.ts';
import { attributeTo } from '../../domain/job/change-status.ts';
import { endedWithoutAnswer } from '../../domain/job/consent.ts';
import { isEventOver } from '../../domain/job/content.ts';
import { requireState } from '../../domain/job/describe-state.ts';
import { raiseDoubt } from '../../domain/job/doubt.ts';
import type { Job, JobIn } from '../../domain/job/job.ts';
import { isIn } from '../../domain/job/job.ts';
import { lastingReason } from '../../domain/job/review.ts';
import type { ShownVersion } from '../../domain/job/shown.ts';
import { isShownVersion, shownVersionOf } from '../../domain/job/shown.ts';
import * as transitions from '../../domain/job/transitions.ts';
import { createPostChangedError } from '../../domain/refusals.ts';
import type { Deps } from '../../services/deps.ts';
import type { ComposeJobDeps } from '../preview/compose-job.ts';
import { withForgottenPublication } from '../publish/live-post-check.ts';
import { saveAndEnqueue, saveJob } from '../queue/save-job.ts';
import { accountOfJob } from './find-accounts.ts';
import { refreshReview } from './refresh-job.ts';

/** A person's decisions about an unpublished job. Each is one conditional write, so it applies only to the job as it was read. */

/** Time alone can change what an approval means. Returns the job with that doubt, unless the person was told of it. */
function findLateDoubt(job: JobIn<'review'>, decidedAt: number, now: number): Job | undefined {
  const { edits, content, review } = job;
  if ((edits?.at ?? decidedAt) < decidedAt)
    return raiseDoubt(transitions.withoutChosenTime(job), { code: 'timePassed' }, now);
  const isTold = lastingReason(review)?.code === 'eventOver';
  return isEventOver(content, now) && !isTold ? raiseDoubt(job, { code: 'eventOver' }, now) : undefined;
}

/** `shown` names what the person saw. `decidedAt` is when they approved, if the bridge reads that only later. */
export async function approve(
  deps: ComposeJobDeps,
  stored: Job,
  shown: ShownVersion,
  actor: Actor,
  decidedAt = deps.clock.now(),
): Promise<Job> {
  requireState(stored, 'approved', 'review');
  // If the forum cannot be read, the approval still stands. The publisher compares the post with it before publishing.
  const job = await refreshReview(deps, stored).catch((error: unknown) => {
    if (error instanceof VersionConflictError || error instanceof InvalidStateError) throw error;
    deps.telemetry.logError(toServiceError(error));
    return stored;
  });
  if (!isIn(job, 'review')) throw createPostChangedError(job.reason);
  const { content } = job;
  if (!content || !isShownVersion(shown, shownVersionOf(job))) throw createPostChangedError();
  const now = deps.clock.now();
  const doubted = findLateDoubt(job, decidedAt, now);
  if (doubted) throw createPostChangedError((await saveJob(deps, doubted)).reason, { code: 'notApprovedYet' });
  return saveAndEnqueue(deps, attributeTo(actor, transitions.approve(job, content, actor, now), now));
}

export async function reject(deps: Deps, stored: Job, actor: Actor): Promise<Job> {
  const job = await withForgottenPublication(deps, stored);
  // A skipped post can come back by itself.
  requireState(job, 'rejected', 'waiting', 'review', 'failed', 'skipped');
  const now = deps.clock.now();
  return saveJob(deps, attributeTo(actor, transitions.reject(job, { code: 'rejected' }, now), now));
}

/** Ends the job's delay or backoff, or its wait for a chosen time. Its place in the queue, the rules and the privacy check stay as they are. */
export async function retry(deps: Deps, job: Job, actor: Actor): Promise<Job> {
  accountOfJob(deps.settings, job);
  requireState(job, 'retried', 'failed', 'skipped', 'waiting');
  const now = deps.clock.now();
  const unscheduled = isIn(job, 'waiting') ? transitions.withoutChosenTime(job) : job;
  const reopened = transitions.reopen(unscheduled, { code: 'retried' }, now);
  // The author is asked again at once, and the job takes no turn until the author has agreed.
  const next = endedWithoutAnswer(job) || job.lacksConsent ? { ...reopened, lacksConsent: true } : reopened;
  return saveAndEnqueue(deps, attributeTo(actor, next, now));
}
