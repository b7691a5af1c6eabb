import { DAY, SECOND } from '../../../lambdas/time/clock.ts';
import { wasClockWrong } from '../clock-jump.ts';
import { closedHours } from './account-limits.ts';
import type { Check } from './publications.ts';

/**
 * `minGap` and `dailyLimit` hold by Instagram's timestamps. Each call was made within `hours`, after the quota showed
 * room. The first three follow the bridge's clock, so they are judged only for times when it was right.
 */
export const rateLimits: Check = function* (world, account, publications) {
  const { minGap, dailyLimit } = account;
  for (const [index, { post, contentId, before, sentAt }] of publications.entries()) {
    const since = (back: number) => {
      const earlier = publications[index - back];
      const isJudged = earlier && !wasClockWrong(world, earlier.sentAt, sentAt);
      return isJudged ? post.timestamp - earlier.post.timestamp : Number.POSITIVE_INFINITY;
    };
    if (since(1) < minGap) yield `Content ${contentId} was published ${since(1) / SECOND} s after the post before it.`;
    if (since(dailyLimit) < DAY) yield `Content ${contentId} was published over the daily limit of ${dailyLimit}.`;

    const quota = before.findLast(({ path }) => path.endsWith('/content_publishing_limit'))?.responseBody ?? '';
    const read = (field: string) => Number(new RegExp(`"${field}":(\\d+)`).exec(quota)?.[1]);
    if (!(read('quota_usage') < read('quota_total')))
      yield `Content ${contentId} was published although the quota had not shown room.`;

    // A call may be sent 90 s after it passed the gates.
    const isClosed = closedHours(account, { from: sentAt, to: sentAt }).some(({ from }) => from < sentAt - 90 * SECOND);
    if (isClosed && !wasClockWrong(world, sentAt))
      yield `Content ${contentId} was published outside the account’s hours.`;
  }
};
