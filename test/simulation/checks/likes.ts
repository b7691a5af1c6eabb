import { isIn, jobId } from '../../../lambdas/domain/job/job.ts';
import type { Account, Rule } from '../../../lambdas/domain/settings/schema.ts';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { historyOf, isEligible, type PostHistory, snapshotsBetween } from '../ground-truth.ts';
import { timeSlotsOf } from '../time-slot-times.ts';
import type { World } from '../world.ts';
import { gainedTag } from './privacy.ts';
import type { Check } from './publications.ts';

/** The bridge reads a topic that it passed over again only after this long, unless its likes change. */
const REMEMBERED_FOR = HOUR;
/** After the fault phase, an outage and the backoff after it can last this long. */
const OUTAGES_END_WITHIN = 3 * HOUR;

/** The writes in which the poller selected a post by a rule, for the first time or after a skip. */
export function selectionsOf(world: World, account: Account) {
  const own = world.recording.jobWrites.filter(({ job }) => job.accountId === account.id);
  return own.flatMap(({ job, at, by }, index) => {
    const previous = own.findLast((each, position) => position < index && each.job.id === job.id)?.job;
    const history = historyOf(world, job);
    const isSelection =
      /^(?:poller|webhook)/.test(by.name) && isIn(job, 'waiting') && (!previous || isIn(previous, 'skipped'));
    // A skipped job that a moderator retries is written by the poller too.
    const isByPerson = job.origin !== 'rule' || job.history.at(-1)?.by !== undefined;
    return history && isSelection && !isByPerson
      ? [{ job, history, isFirst: !previous, from: by.startedAt, to: at }]
      : [];
  });
}

const likesBetween = (history: PostHistory, from: number, to: number): number[] =>
  snapshotsBetween(history, from, to).map(({ likes }) => likes);

/** A rule that goes by likes never selects a post from before it was added, unless a person has tagged it since. */
export const likedHistory: Check = function* (world, account) {
  const [rule] = account.rules;
  if (!rule?.likes) return;
  for (const { job, history, isFirst } of selectionsOf(world, account)) {
    const isTagged = rule.tags.length > 0 && gainedTag(history, world.scenario.hasKey);
    if (isFirst && history.isOld && !isTagged)
      yield `Job ${job.id} was selected, though its post is older than its rule.`;
  }
};

/** A selected post had enough likes, and its job has the count that the forum showed then. */
export const likeCounts: Check = function* (world, account) {
  const likes = account.rules[0]?.likes;
  for (const { job, history, isFirst, from, to } of likes ? selectionsOf(world, account) : []) {
    const count = job.likes?.count ?? -1;
    if (count < (likes?.min ?? 0)) yield `Job ${job.id} was selected with only ${count} likes.`;
    if (isFirst && !likesBetween(history, from, to).includes(count))
      yield `Job ${job.id} has a count of likes that its post did not have.`;
  }
};

/** The posts that were without doubt free to take a time slot throughout a period, with their fewest likes in it. */
function candidatesOf(world: World, account: Account, rule: Rule, timeSlotAt: number, from: number, to: number) {
  const { min = 0, within = 0 } = rule.likes ?? {};
  return world.histories.flatMap((history) => {
    const { post, isOld, isCopy, snapshots } = history;
    const hasJob = world.recording.jobWrites.some(({ job, at }) => job.id === jobId(account.id, post.id) && at <= to);
    const isOfAge = post.createdAt <= timeSlotAt - rule.delay && post.createdAt > to - within;
    const wasEligible =
      (snapshots[0]?.from ?? to) < from &&
      snapshotsBetween(history, from - REMEMBERED_FOR, to).every((each) => isEligible(account, history, each));
    const likes = Math.min(...likesBetween(history, from, to));
    return !isOld && !isCopy && !hasJob && isOfAge && wasEligible && likes >= min ? [{ post, likes }] : [];
  });
}

/** No eligible post had more likes than the one that was picked. */
export const mostLiked: Check = function* (world, account) {
  const [rule] = account.rules;
  if (!rule?.likes?.top) return;
  for (const { job, history, from, to } of selectionsOf(world, account)) {
    const own = Math.max(...likesBetween(history, from, to));
    for (const { post, likes } of candidatesOf(world, account, rule, job.schedule?.readyAt ?? 0, from, to)) {
      if (likes > own) yield `Job ${job.id} was picked with ${own} likes, though post ${post.id} had ${likes}.`;
    }
  }
};

/** After the faults, a time slot has no post waiting for it only if no post is eligible. */
export const emptyTimeSlots: Check = function* (world, account) {
  const [rule] = account.rules;
  if (!rule?.likes?.top) return;
  const quietFrom = Math.max(world.faultsEndedAt + OUTAGES_END_WITHIN, world.pollerDownUntil + 10 * MINUTE);
  const writes = world.recording.jobWrites.filter(({ job }) => job.accountId === account.id);
  for (const { at } of timeSlotsOf(rule, world.now()).filter((each) => each.at > quietFrom)) {
    const [from, to] = [at - 10 * MINUTE, at + 5 * MINUTE];
    const before = new Map(writes.filter((each) => each.at < from).map(({ job }) => [job.id, job]));
    const during = writes.filter((each) => each.at >= from && each.at <= to).map(({ job }) => job);
    const hadPost = [...before.values(), ...during].some(
      (job) => job.schedule && isIn(job, 'waiting', 'review', 'publishing', 'held'),
    );
    const isFull =
      [...before.values()].filter((job) => isIn(job, 'waiting')).length >= world.scenario.settings.maxBacklog;
    const [candidate] = hadPost || isFull ? [] : candidatesOf(world, account, rule, at, from, to);
    if (candidate)
      yield `The time slot of ${new Date(at).toISOString()} got no post, though post ${candidate.post.id} was eligible.`;
  }
};
