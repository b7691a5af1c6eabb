import { isIn, type Job } from '../../../lambdas/job/job.ts';
import type { Check } from './publications.ts';

/** A person has undone their answer about a held job. That sends nothing. */
export const isUndone = (job: Job): boolean => isIn(job, 'held') && job.reason.startsWith('A person undid');

/** One job of an account at a time has a call whose outcome is not known. Otherwise its post could not be told from another. */
export const intents: Check = function* ({ recording }, account) {
  const open = new Set<string>();
  for (const { job } of recording.jobWrites) {
    if (job.accountId !== account.id) continue;
    if (!isIn(job, 'publishing', 'held')) open.delete(job.id);
    else if (!open.has(job.id) && !isUndone(job)) {
      if (open.size > 0) yield `Job ${job.id} was sent while the outcome of job ${[...open]} was unknown.`;
      open.add(job.id);
    }
  }
};
