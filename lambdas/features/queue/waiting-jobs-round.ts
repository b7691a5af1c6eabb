import type { AccountState } from '../../domain/account/account-state.ts';
import { pastPostsDueAt } from '../../domain/job/due.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import { enqueueJob } from '../../services/queue.ts';

/** The round of the waiting jobs. Each step takes at most a fixed number of jobs, however many there are. */

/** With one step a minute, two hours are enough for 600 approved jobs, or for 6,000 others. */
const WAITING_JOBS_PER_STEP = 50;
const CHECKS_PER_STEP = 5;

/**
 * Has the publisher compare the next approved posts with their approvals. A job in the publishing queue is in no list by
 * due time, so the round also sends the jobs that have work for their past posts.
 */
export async function stepThroughWaitingJobs({ ledger, queue, clock }: Deps, state: AccountState): Promise<void> {
  const { id: accountId, waitingJobsRound, changeCount } = state;
  const now = clock.now();
  // The index lags, so the first round after a decision may not list the approved job yet.
  const round = waitingJobsRound?.after
    ? { ...waitingJobsRound }
    : { startedAt: now, after: undefined, mayRest: waitingJobsRound?.changeCount === changeCount, changeCount };
  const entries = await ledger.list(statePartition(accountId, 'waiting'), {
    limit: WAITING_JOBS_PER_STEP,
    after: round.after,
  });
  round.after = entries[WAITING_JOBS_PER_STEP - 1];
  let checks = 0;
  for (const entry of entries) {
    const { id } = entry;
    const job = await ledger.jobs.get(id);
    if (!job) continue;
    const [isApproved, workAt] = [job.review.state === 'approved', pastPostsDueAt(job)];
    const hasWork = workAt !== undefined && workAt <= now;
    if (isApproved || workAt !== undefined) round.mayRest = false;
    if (hasWork) await enqueueJob(queue, accountId, job);
    // These have a group of their own, so that they never delay a post.
    if (isApproved)
      await queue.send(
        { kind: 'approval', accountId, id },
        `${accountId}.approval`,
        `${id}.approval.${round.startedAt}`,
      );
    if ((isApproved || hasWork) && ++checks === CHECKS_PER_STEP) {
      round.after = entry;
      break;
    }
  }
  await ledger.changeAccount(accountId, (current) => ({ ...current, waitingJobsRound: round }));
}
