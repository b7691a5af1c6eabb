import type { AccountState } from '../../domain/account/account-state.ts';
import { isIn } from '../../domain/job/job.ts';
import { requestCheck } from '../../domain/job/publish-transitions.ts';
import { DAY, HOUR } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';

/** Rounds look at jobs that have no due time for it. Each step takes a fixed number of jobs, however many there are. */

export const OLD_POSTS_EVERY = 7 * DAY;
export const OLD_POSTS_PER_HOUR = 12;
const WAITING_JOBS_PER_STEP = 5;
/** The list begins with the jobs that have a chosen time, and goes on in the order of the queue. */
const WAITING_JOBS_PER_ROUND = 100;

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

/** Has the publisher compare the next approved posts with their approvals. */
export async function stepThroughApprovals({ ledger, queue, clock }: Deps, state: AccountState): Promise<void> {
  const { id: accountId, approvalsRound, changeCount } = state;
  const now = clock.now();
  // The index lags, so the first round after a decision may not list the approved job yet.
  const round = approvalsRound?.after
    ? approvalsRound
    : { startedAt: now, after: undefined, read: 0, mayRest: approvalsRound?.changeCount === changeCount, changeCount };
  const entries = await ledger.list(statePartition(accountId, 'waiting'), {
    limit: WAITING_JOBS_PER_STEP,
    after: round.after,
  });
  const jobs = await Promise.all(entries.map(({ id }) => ledger.jobs.get(id)));
  const approved = jobs.flatMap((job) => (job?.review.state === 'approved' ? job.id : []));
  // These have a group of their own, so that they never delay a post.
  for (const id of approved)
    await queue.send({ kind: 'approval', accountId, id }, `${accountId}.approval`, `${id}.approval.${round.startedAt}`);

  const read = round.read + entries.length;
  const after = read < WAITING_JOBS_PER_ROUND ? entries[WAITING_JOBS_PER_STEP - 1] : undefined;
  const next = { ...round, after, read, mayRest: round.mayRest && approved.length === 0 };
  await ledger.changeAccount(accountId, (current) => ({ ...current, approvalsRound: next }));
}
