import { checkEarlierPostAt, earlierPostCheckAt } from '../../domain/job/earlier-post.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { requestCheck } from '../../domain/job/publish-transitions.ts';
import { makeReviewDue } from '../../domain/job/transitions.ts';
import type { Deps } from '../../services/deps.ts';
import { enqueueJob } from '../../services/queue.ts';

/** Makes a post's job due now if it is in review. The publisher then withdraws it, or refreshes what it shows. */
export async function recheckReview({ ledger, queue, clock }: Deps, accountId: string, postId: number): Promise<void> {
  const job = await ledger.newestJob(accountId, postId);
  if (!job || !isIn(job, 'review') || job.leasedUntil !== undefined) return;
  const due = await ledger.jobs.trySave(makeReviewDue(job, clock.now()));
  if (due) await enqueueJob(queue, accountId, due);
}

/** Returns the same job if the job has no check of its forum post. */
function makeCheckDue(job: Job, now: number): Job {
  if (isIn(job, 'published')) return requestCheck(job, now);
  if (isIn(job, 'skipped') && job.status.recheck) return { ...job, status: { ...job.status, dueAt: now } };
  if (job.leasedUntil !== undefined) return job;
  if (isIn(job, 'review')) return makeReviewDue(job, now);
  return earlierPostCheckAt(job) === undefined ? job : checkEarlierPostAt(job, now);
}

/** Has a post's jobs check the post now. Called when the forum reports that the post has changed. */
export async function recheckPost({ ledger, queue, clock, settings }: Deps, postId: number): Promise<void> {
  const now = clock.now();
  for (const account of settings.accounts) {
    const stored = await ledger.newestJob(account.id, postId);
    if (!stored || (makeCheckDue(stored, now) === stored && !isIn(stored, 'review'))) continue;
    await enqueueJob(queue, account.id, await ledger.jobs.change(stored, (job) => makeCheckDue(job, now)));
  }
}
