import { isIn } from '../../domain/job/job.ts';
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

/** Makes a post's published, in-review and skipped jobs due now. Called when the forum reports that the post has changed. */
export async function recheckPost({ ledger, queue, clock, settings }: Deps, postId: number): Promise<void> {
  const now = clock.now();
  for (const account of settings.accounts) {
    const stored = await ledger.newestJob(account.id, postId);
    if (!stored || !(isIn(stored, 'published', 'review') || (isIn(stored, 'skipped') && stored.status.recheck)))
      continue;
    const dueJob = await ledger.jobs.change(stored, (job) => {
      if (isIn(job, 'published')) return requestCheck(job, now);
      if (isIn(job, 'skipped') && job.status.recheck) return { ...job, status: { ...job.status, dueAt: now } };
      return isIn(job, 'review') && !job.leasedUntil ? makeReviewDue(job, now) : job;
    });
    await enqueueJob(queue, account.id, dueJob);
  }
}
