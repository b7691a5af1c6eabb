import { CONTEST_WINNERS } from '../contest.ts';
import { historyOf, type PostHistory, snapshotsBetween } from '../ground-truth.ts';
import type { Check } from './publications.ts';

/** A contest puts no more entries up for review than were asked for, and passes over no entry with more likes. */
export const contests: Check = function* (world, account) {
  const writes = world.recording.jobWrites.filter(({ job }) => job.accountId === account.id);
  const chosen = writes.filter(({ job: { review } }) => review.state === 'needed' && review.reason.code === 'contest');
  for (const { entries } of world.recording.contests) {
    const winners = entries.filter((entry) => chosen.some(({ job }) => historyOf(world, job) === entry));
    if (winners.length > CONTEST_WINNERS) yield `A contest has ${winners.length} winners.`;
    const decidedAt = chosen.findLast(
      ({ job }) => winners.some(({ post }) => post.id === job.postId) && job.version === 1,
    )?.at;
    // The forum's first snapshot of an entry already has its likes, which can change while the bridge counts.
    const likesOf = (entry: PostHistory) =>
      snapshotsBetween(entry, 0, decidedAt ?? world.now()).map(({ likes }) => likes);
    for (const entry of entries) {
      const isBetter = winners.some((winner) => Math.max(...likesOf(winner)) < Math.min(...likesOf(entry)));
      const wasOpen = entry.snapshots.every(({ isIntact, isLoginRequired }) => isIntact && !isLoginRequired);
      const hasJob = writes.some(({ job }) => historyOf(world, job) === entry);
      if (isBetter && wasOpen && !hasJob) yield `Post ${entry.post.id} lost a contest to a post with fewer likes.`;
    }
  }
};
