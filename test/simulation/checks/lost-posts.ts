import { describeReason } from '../../../lambdas/domain/language/reason.ts';
import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import { DAY } from '../../../lambdas/domain/time.ts';
import { historyOf, isEligible, type PostHistory } from '../ground-truth.ts';
import { isForgotten } from '../ledger-restore.ts';
import type { World } from '../world.ts';
import type { Check } from './publications.ts';

/** docs/guarantees.md promises a new look at a post for "about a week". The last look can come a day before its end. */
const WATCHED_FOR = 6 * DAY;

/** The time from which the rules select the post without a break. */
function eligibleSince(account: Account, history: PostHistory): number {
  const { snapshots } = history;
  return snapshots[snapshots.findLastIndex((each) => !isEligible(account, history, each)) + 1]?.from ?? 0;
}

/**
 * Whether the bridge promises to find the post. It does not for a post that matched only for a while, or an old post
 * that was moved in.
 */
function mustBeFound(world: World, account: Account, history: PostHistory): boolean {
  const { histories, recording } = world;
  // The post must be found even if the forum required login for a while.
  const eligibility = (of: PostHistory) =>
    of.snapshots.map((each) => Number(isEligible(account, of, { ...each, isLoginRequired: false }))).join('');
  const isBackfilled =
    recording.backfillStarts.some((at) => !isForgotten(world, at)) &&
    recording.countCommands('backfill cancelled') === 0;
  // A copy of an old post is an old post that a backfill may have passed already.
  if (history.isCopy && history.isOld) return false;
  // A copy with the id of a lost post has a date from before the restore, and so counts as a reply that was moved.
  if (history.isCopy && world.lost.posts.some(({ id }) => id === history.post.id)) return false;
  const likes = account.rules[0]?.likes;
  // likes.ts checks the picks for `top`. A backfill counts the likes only as it passes.
  if (likes && (likes.top || history.isOld || history.post.likes < (likes.min ?? 0))) return false;
  if (/^1+$/.test(eligibility(history))) return !history.isOld || isBackfilled;
  if (!eligibility(history).endsWith('1')) return false;

  // The post began to match later: it came back, a draft was published, or its topic was moved or tagged.
  const first = histories.find(({ post }) => post.topic === history.post.topic) ?? history;
  const [oldest] = history.snapshots;
  const isNewlyTagged = history === first && account.rules.some(({ tags }) => tags.length > 0) && !oldest?.tags.length;
  const wasOnlyHidden = history.snapshots.every((each) =>
    isEligible(account, history, { ...each, isIntact: true, isLoginRequired: false }),
  );
  const isRecent = !history.isOld && eligibleSince(account, history) < history.writtenAt + WATCHED_FOR;
  // A topic that is moved in waits for its first post.
  const hasArrived = !first.isOld && first.snapshots.at(-1)?.isIntact === true;
  return isNewlyTagged || (isRecent && (hasArrived || wasOnlyHidden));
}

/** A draft that gets a new title and a new date gets a second job. */
const jobOf = (world: World, account: Account, history: PostHistory) =>
  [...world.recording.jobs.values()].findLast(
    (job) => job.accountId === account.id && historyOf(world, job) === history,
  );

/** Each post that a rule selects has a job, or is an old post that `status` counts as an import. job-outcomes.ts checks how that job ended. */
export const lostPosts: Check = function* (world, account) {
  for (const history of world.histories) {
    const hasJob = jobOf(world, account, history) !== undefined;
    const isCounted = history.isOld && world.recording.imports.get(account.id)?.includes(history.post.id);
    if (!hasJob && !isCounted && mustBeFound(world, account, history))
      yield `Post ${history.post.id} was selected, and has no job.`;
  }
};

/** A new post whose job was skipped, and that the rules select again, does not stay skipped. */
export const secondChances: Check = function* (world, account) {
  for (const history of world.histories) {
    const job = jobOf(world, account, history);
    const last = history.snapshots.at(-1);
    if (!job || !last || job.origin !== 'rule' || job.status.state !== 'skipped' || job.status.final) continue;
    // A post waits for consent only until `maxWait`.
    if (job.reason.code === 'noProfileConsent') continue;
    if (eligibleSince(account, history) > (job.history.at(-1)?.at ?? 0) + WATCHED_FOR) continue;
    if (!account.rules[0]?.likes && isEligible(account, history, last))
      yield `Post ${history.post.id} is selected again, and stays skipped: ${describeReason(job.reason)}`;
  }
};
