import { isIn, type Job } from '../../../lambdas/domain/job/job.ts';
import { isForgotten } from '../ledger-restore.ts';
import type { Check } from './publications.ts';

/** A person has undone their answer about a held job. That sends nothing. */
export const isUndone = (job: Job): boolean => isIn(job, 'held') && job.reason.code === 'resolutionUndone';

/** One job of an account at a time has a call whose outcome is not known. Otherwise its post could not be told from another. */
export const intents: Check = function* (world, account) {
  const open = new Map<string, number>();
  for (const { job, at } of world.recording.jobWrites) {
    if (job.accountId !== account.id) continue;
    for (const [id, sentAt] of open) if (isForgotten(world, sentAt, at)) open.delete(id);
    if (!isIn(job, 'publishing', 'held')) open.delete(job.id);
    else if (!open.has(job.id) && !isUndone(job)) {
      if (open.size > 0) yield `Job ${job.id} was sent while the outcome of job ${[...open.keys()]} was unknown.`;
      open.set(job.id, at);
    }
  }
};
