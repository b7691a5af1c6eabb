import { DAY, SECOND } from '../../../lambdas/domain/time.ts';
import { isBeyondRecovery } from '../ledger-restore.ts';
import { closedHours } from './account-limits.ts';
import type { Check, Publication } from './publications.ts';
import { assignTimeSlots } from './time-slots.ts';

/**
 * `minGap` and `dailyLimit` hold by Instagram's timestamps. Each call was made within `hours`, after the quota showed
 * room.
 */
export const rateLimits: Check = function* (world, account, publications) {
  const { minGap, dailyLimit } = account;
  // A scheduled post counts from its time slot.
  const { slotOf } = assignTimeSlots(world, account, publications);
  const countsFrom = (each: Publication) => slotOf.get(each)?.at ?? each.post.timestamp;
  for (const [index, { post, contentId, before, sentAt }] of publications.entries()) {
    const since = (back: number) => {
      const earlier = publications[index - back];
      return earlier ? post.timestamp - earlier.post.timestamp : Number.POSITIVE_INFINITY;
    };
    if (since(1) < minGap) yield `Content ${contentId} was published ${since(1) / SECOND} s after the post before it.`;
    const counted = publications
      .slice(0, index)
      .filter((each) => countsFrom(each) + DAY > post.timestamp && !isBeyondRecovery(world, each, []));
    if (counted.length >= dailyLimit) yield `Content ${contentId} was published over the daily limit of ${dailyLimit}.`;

    const quota = before.findLast(({ path }) => path.endsWith('/content_publishing_limit'))?.responseBody ?? '';
    const read = (field: string) => Number(new RegExp(`"${field}":(\\d+)`).exec(quota)?.[1]);
    if (!(read('quota_usage') < read('quota_total')))
      yield `Content ${contentId} was published although the quota had not shown room.`;

    // A call may be sent 90 s after it passed the gates.
    const isClosed = closedHours(account, { from: sentAt, to: sentAt }).some(({ from }) => from < sentAt - 90 * SECOND);
    if (isClosed) yield `Content ${contentId} was published outside the account’s hours.`;
  }
};
