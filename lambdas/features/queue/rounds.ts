import type { AccountState } from '../../domain/account/account-state.ts';
import { pastPostsDueAt } from '../../domain/job/due.ts';
import { isIn } from '../../domain/job/job.ts';
import { requestCheck } from '../../domain/job/publish-transitions.ts';
import { DAY, HOUR } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import { enqueueJob } from '../../services/queue.ts';

/** Rounds look at jobs that have no due time for it. Each step takes at most a fixed number of jobs, however many there are. */

export const OLD_POSTS_EVERY = 7 * DAY;
export const OLD_POSTS_PER_HOUR = 12;
/** With one step a minute, two hours are enough for 600 approved jobs, or for 6,000 others. */
const WAITING_JOBS_PER_STEP = 50;
const CHECKS_PER_STEP = 5;

/** Gives the next old posts a check each, spread over the coming hour. */
export async function stepThroughOldPosts({ ledger, clock }: Deps, { id, oldPostsRound }: AccountState): Promise<void> {
  const now = clock.now();
  const { after, startedAt } = oldPostsRound?.after ? oldPostsRound : { after: undefined, startedAt: now };
  const entries = await ledger.list(statePartition(id, 'published'), { limit: OLD_POSTS_PER_HOUR, after });
  for (const [index, entry] of entries.entries()) {
    const job = await ledger.jobs.get(entry.id);
    if (job && isIn(job, 'published') && job.status.checkAt === undefined)
      await ledger.jobs.trySave(requestCheck(job, now + (index * HOUR) / OLD_POSTS_PER_HOUR));
  }
  const last = entries[OLD_POSTS_PER_HOUR - 1];
  const dueAt = Math.max(now + HOUR, last ? 0 : startedAt + OLD_POSTS_EVERY);
  await ledger.changeAccount(id, (state) => ({ ...state, oldPostsRound: { startedAt, dueAt, after: last } }));
}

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
