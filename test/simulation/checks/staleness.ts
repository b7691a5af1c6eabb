import { isIn, type Job } from '../../../lambdas/domain/job/job.ts';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { isBeyondRecovery } from '../ledger-restore.ts';
import { closedByLimits, closedHours, coveredTime } from './account-limits.ts';
import type { Check } from './publications.ts';

const isStale = (job: Job) =>
  isIn(job, 'review') && job.review.state === 'needed' && job.review.reason.code === 'stale';

/** A job is stale only after `maxWait`. The time in which `minGap`, `dailyLimit` or `hours` forbade a post does not count. */
export const staleness: Check = function* (world, account, publications) {
  const maxWait = Math.min(...account.rules.map((rule) => rule.maxWait));
  const limits = closedByLimits(
    account,
    publications.filter((each) => !isBeyondRecovery(world, each, publications)).map(({ post }) => post.timestamp),
  );
  const checked = new Set<string>();
  for (const { job, at } of world.recording.jobWrites) {
    const key = `${job.id} ${job.selectedAt}`;
    if (job.accountId !== account.id || !isStale(job) || checked.has(key)) continue;
    checked.add(key);
    const wait = { from: job.selectedAt, to: at };
    const unplanned = at - job.selectedAt - coveredTime(wait, [...limits, ...closedHours(account, wait)]);
    if (unplanned <= maxWait)
      yield `Job ${job.id} was called stale, but only ${Math.round(unplanned / MINUTE)} minutes of its wait were unplanned.`;
  }
};
