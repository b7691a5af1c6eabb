import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { isGone, type PostHistory, snapshotsBetween } from '../ground-truth.ts';
import type { World } from '../world.ts';
import { hasSaidNo } from './consent.ts';
import type { Check } from './publications.ts';

/**
 * The time from the post's first absence to the end of its last. The bridge cannot see a post return and leave between
 * two checks.
 */
function goneFor(account: Account, history: PostHistory, from: number, to: number): number {
  const snapshots = snapshotsBetween(history, from, to);
  const first = snapshots.find((each) => isGone(account, each));
  const last = snapshots.findLastIndex((each) => isGone(account, each));
  return first ? (snapshots[last + 1]?.from ?? to) - Math.max(from, first.from) : 0;
}

/**
 * A post that a restore lost stays on Instagram. The bridge cannot tell if that was the newest post that it had seen,
 * or if the forum skips all the lost ids. docs/runbook.md states this limit.
 */
function mustBeKept(world: World, account: Account, history: PostHistory, at: number): boolean {
  const { restoredAt = 0, recording } = world;
  const head = recording.highestHeadBefore(restoredAt);
  const wasRemoved = snapshotsBetween(history, 0, restoredAt - 1).some((each) => isGone(account, each));
  const newPosts = world.allPosts().filter(({ createdAt }) => createdAt > restoredAt && createdAt < at);
  const skipsLostIds = newPosts.length > 0 && newPosts.every(({ id }) => id > head);
  return at > restoredAt && !wasRemoved && head > history.post.id && !skipsLostIds;
}

/**
 * The bridge deletes a post only if a person asked. Under `delete` it also does if the author said no, or if the post
 * was gone from the forum for ten minutes.
 */
export const deletions: Check = function* (world, account, publications) {
  const { recording, scenario } = world;
  for (const { post, postId, contentId, history } of publications) {
    const at = recording.deletedAt.get(post.id);
    if (at === undefined || recording.countCommands('unpublish', account.id, postId) > 0) continue;
    const snapshots = history ? snapshotsBetween(history, post.timestamp, at) : [];
    const isWithdrawn =
      hasSaidNo(world, postId, at) || (scenario.needsConsent && snapshots.some((each) => !each.hasConsent));
    const gone = history ? goneFor(account, history, post.timestamp, at) : 0;
    if (account.rules.every(({ onRemoved }) => onRemoved !== 'delete'))
      yield `Content ${contentId} was deleted without a request.`;
    else if (gone < 10 * MINUTE && !isWithdrawn)
      yield `Content ${contentId} was deleted after ${(gone / MINUTE).toFixed(1)} minutes’ absence.`;
    else if (history?.isLost && !isWithdrawn && mustBeKept(world, account, history, at))
      yield `Content ${contentId} was deleted because a restore had lost it.`;
  }
};
