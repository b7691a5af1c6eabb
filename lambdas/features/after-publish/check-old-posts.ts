import { isOldPostsRoundDue } from '../../domain/account/periodic-tasks.ts';
import { ignoreConflict } from '../../domain/errors.ts';
import { isIn } from '../../domain/job/job.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { DAY, MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import type { PublishedJob } from './published-job-context.ts';

/** The round of the live posts that have no due time of their own any more. */

export const OLD_POSTS_EVERY = 7 * DAY;
export const OLD_POSTS_STEP_EVERY = 40 * MINUTE;
/**
 * A step checks its posts at once, because a function that waits for the forum costs as much as one that works. Their
 * requests fit Discourse's default limit of 50 in ten seconds.
 */
export const OLD_POSTS_PER_STEP = 8;

/** Takes the round's next step, if that is due. */
export async function checkOldPosts(
  { ledger, clock }: Deps,
  account: Account,
  check: (job: PublishedJob) => Promise<unknown>,
): Promise<void> {
  const [state, now] = [await ledger.account(account.id), clock.now()];
  if (!isOldPostsRoundDue(state, now)) return;
  const { after, startedAt } = state.oldPostsRound?.after ? state.oldPostsRound : { after: undefined, startedAt: now };
  const entries = await ledger.list(statePartition(account.id, 'published'), { limit: OLD_POSTS_PER_STEP, after });
  await Promise.all(
    entries.map(async ({ id }) => {
      const job = await ledger.jobs.get(id);
      if (!job || !isIn(job, 'published') || job.status.checkAt !== undefined) return;
      await check(job).catch(ignoreConflict);
    }),
  );
  const last = entries[OLD_POSTS_PER_STEP - 1];
  const dueAt = Math.max(now + OLD_POSTS_STEP_EVERY, last ? 0 : startedAt + OLD_POSTS_EVERY);
  await ledger.changeAccount(account.id, (each) => ({ ...each, oldPostsRound: { startedAt, dueAt, after: last } }));
}
