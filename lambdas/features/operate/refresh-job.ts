import { isIn, type Job } from '../../domain/job/job.ts';
import { keepInReview } from '../../domain/job/transitions.ts';
import { type ComposeJobDeps, composeJob } from '../preview/compose-job.ts';
import { skipUnpublishable } from '../preview/skipped-job.ts';
import { withComposedPost } from '../preview/update-job-content.ts';
import { saveJob } from '../queue/save-job.ts';
import { accountOfJob } from './find-accounts.ts';

/** Reloads the post of a job in review, and stores what would go out now. If the post cannot go out, the job is skipped. */
export async function refreshReview(deps: ComposeJobDeps, job: Job): Promise<Job> {
  if (!isIn(job, 'review')) return job;
  const account = accountOfJob(deps.settings, job);
  const current = await composeJob(deps, account, job);
  const now = deps.clock.now();
  // A missing consent is awaited after the approval.
  if ('reason' in current)
    return current.consentRule ? job : saveJob(deps, skipUnpublishable(account, job, current, now));

  const { key, drawingHash = job.content?.drawingHash, postFingerprint } = current.content;
  const isSameText = postFingerprint === (job.post?.fingerprint ?? postFingerprint);
  if (key === job.content?.key && drawingHash === job.content.drawingHash && isSameText) return job;
  return saveJob(deps, keepInReview(withComposedPost(job, current), job.reason, now));
}
