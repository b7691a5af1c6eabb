import { isIn, publicationOf } from '../../../lambdas/domain/job/job.ts';
import { TIMESTAMP_ROUNDING } from '../../../lambdas/domain/job/publish-outcome.ts';
import { MAX_ATTEMPTS } from '../../../lambdas/domain/job/transitions.ts';
import { describeReason } from '../../../lambdas/domain/language/reason.ts';
import { MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import { isForgotten } from '../ledger-restore.ts';
import { isUndone } from './intents.ts';
import type { Check } from './publications.ts';

/**
 * A job is held only if the container, the media list or the quota was unreadable, an unexplained post was listed or
 * counted, or `onDoubt` asks for it.
 */
export const holds: Check = function* (world, account) {
  const { recording, instagram } = world;
  for (const { job, at, by } of recording.jobWrites) {
    if (job.accountId !== account.id || !isIn(job, 'held') || isUndone(job)) continue;
    const { intent } = job.status;
    const feed = instagram.feed(account.id);
    const lastRead = (ending: string) =>
      by.httpCalls.findLast(({ method, path }) => method === 'GET' && path.endsWith(ending));
    const wasRead = (ending: string) => lastRead(ending)?.status === 200;

    const isUnexplained = feed.some(({ id, containerId, caption, timestamp }) => {
      const isInWindow = timestamp >= intent.at - 2 * MINUTE && timestamp <= intent.deadline + 32 * MINUTE + SECOND;
      const isLookalike = caption === intent.caption && containerId !== intent.containerId;
      const isClaimed = (recording.claimedAt.get(id) ?? at) < (by.httpCalls[0]?.sentAt ?? at);
      // Instagram's quota counts a later post that the ledger has forgotten.
      if (timestamp >= intent.at && isForgotten(world, timestamp, at)) return true;
      return isInWindow && !isClaimed && (!containerId || !caption || isLookalike);
    });
    // The quota counts deleted posts and stories, which the list cannot explain. No story is sent after the intent.
    const mayBeEarlier = ({ id, timestamp }: { id: string; timestamp: number }) =>
      timestamp <= intent.at || !recording.jobWrites.some((write) => publicationOf(write.job)?.story?.mediaId === id);
    const isOnlyCounted = [
      ...feed.filter(({ deleted, containerId }) => deleted && containerId),
      ...instagram.stories(account.id).filter(mayBeEarlier),
    ].some(({ timestamp }) => timestamp >= intent.at - TIMESTAMP_ROUNDING - SECOND && timestamp <= at);
    const isAskedFor =
      account.onDoubt === 'hold' &&
      !feed.some((post) => post.containerId === intent.containerId && post.timestamp <= at);
    const faults = recording.invocations.filter((each) => each.job === job.id && each.hadFault).length;
    const hasQuotaFailed = lastRead('/content_publishing_limit') && !wasRead('/content_publishing_limit');
    const wasUnreadable =
      by.httpCalls.length === 0
        ? faults >= MAX_ATTEMPTS
        : !wasRead(intent.containerId) || !wasRead('/media') || hasQuotaFailed;
    if (!wasUnreadable && !isUnexplained && !isOnlyCounted && !isAskedFor)
      yield `Job ${job.id} was held needlessly: ${describeReason(job.reason)}`;
  }
};
