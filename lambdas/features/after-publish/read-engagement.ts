import { DAY, HOUR } from '../../domain/time.ts';
import { readCommentCount } from '../../services/instagram/comments.ts';
import { readInsights } from '../../services/instagram/live-posts.ts';
import type { PublishedJobContext } from './published-job-context.ts';
import { readComments } from './read-comments.ts';
import { withPermission } from './with-permission.ts';

/** Engagement is read only for posts between these ages. That makes ten reads, with two API calls each. */
const MIN_AGE = HOUR / 4;
export const INSIGHTS_MAX_AGE = 7 * DAY;
/** Two reads are at least this share of the post's age apart, even if webhooks cause frequent checks. */
const MIN_SHARE_OF_AGE = 1 / 3;
/** An older post's comments are read while the job keeps some, to find those that were deleted. */
const BETWEEN_LATE_READS = DAY;

/** Reads a post's insights and comments at its checks. If a permission is missing, only that part is skipped, for a day. */
export async function readEngagement(context: PublishedJobContext): Promise<void> {
  const { deps, account, instagram, now } = context;
  const { mediaId, at } = context.job.status.publication;
  const age = now - at;
  const isRecent = age <= INSIGHTS_MAX_AGE;
  if (!mediaId || age < MIN_AGE || !(isRecent || context.job.comments?.length)) return;
  if (now - (context.job.engagementReadAt ?? 0) < (isRecent ? age * MIN_SHARE_OF_AGE : BETWEEN_LATE_READS)) return;
  const state = await deps.ledger.account(account.id);
  if (state.stop || now < (state.limited?.until ?? 0)) return;

  const read = <T>(part: 'insights' | 'comments', request: () => Promise<T>) =>
    context.runTask(part, () => withPermission(deps, state, { part, retryAfter: DAY }, request));

  const insights = isRecent && (await read('insights', () => readInsights(instagram, mediaId)));
  // A metric that Meta refuses now keeps its last value.
  if (insights) context.job = { ...context.job, insights: { ...context.job.insights, ...insights } };

  const isEmpty = async (id: string) => {
    if (!context.job.comments?.length && !context.job.insights?.comments) return true;
    const wasHiddenLately = now < (state.commentsHiddenAt ?? 0) + DAY;
    return wasHiddenLately ? undefined : (await readCommentCount(instagram, id)) === 0;
  };
  // The job may also keep comments of an earlier post.
  for (const id of new Set([mediaId, ...(context.job.comments ?? []).flatMap((each) => each.mediaId ?? [])])) {
    const reading = await read('comments', () => readComments(context, state, id, { isEmpty: () => isEmpty(id) }));
    context.job = reading?.record(context.job) ?? context.job;
  }
  context.job = { ...context.job, engagementReadAt: now };
}
