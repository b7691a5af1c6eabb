import { type Comment, mergeComments } from '../../domain/job/engagement.ts';
import { DAY, HOUR } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { GraphError, isForbidden } from '../../services/instagram/errors.ts';
import { readCommentCount, readComments, readInsights } from '../../services/instagram/live-posts.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/** Engagement is read only for posts between these ages. That makes ten reads, with two API calls each. */
const MIN_AGE = HOUR / 4;
export const INSIGHTS_MAX_AGE = 7 * DAY;
/** Two reads are at least this share of the post's age apart, even if webhooks cause frequent checks. */
const MIN_SHARE_OF_AGE = 1 / 3;

/**
 * Returns the post's comments, or undefined if Meta hides them. An app in development mode gets an empty list, and only
 * the post's count of comments tells that from a post whose comments were deleted.
 */
async function readVisibleComments(
  { deps, account, instagram, job, now }: PublishedJobContext,
  mediaId: string,
  hiddenAt: number | undefined,
): Promise<Comment[] | undefined> {
  const setHiddenAt = (commentsHiddenAt: number | undefined) =>
    deps.ledger.changeAccount(account.id, (state) => ({ ...state, commentsHiddenAt }));
  const listed = await readComments(instagram, mediaId);
  if (listed) {
    if (hiddenAt !== undefined) await setHiddenAt(undefined);
    return listed;
  }
  if (!job.comments?.length && !job.insights?.comments) return [];
  if (hiddenAt !== undefined && now < hiddenAt + DAY) return undefined;
  if ((await readCommentCount(instagram, mediaId)) === 0) return [];
  await setHiddenAt(now);
  return undefined;
}

/** Reads a recent post's insights and comments. If a permission is missing, only that part is skipped, for a day. */
export async function readEngagement(context: PublishedJobContext): Promise<void> {
  const { deps, account, instagram, now } = context;
  const { mediaId, at } = context.job.status.publication;
  const age = now - at;
  if (
    !mediaId ||
    age < MIN_AGE ||
    age > INSIGHTS_MAX_AGE ||
    now - (context.job.engagementReadAt ?? 0) < age * MIN_SHARE_OF_AGE
  )
    return;
  const state = await deps.ledger.account(account.id);
  if (state.stop || now < (state.limited?.until ?? 0)) return;

  const read = <T>(part: 'insights' | 'comments', request: () => Promise<T>) =>
    context.runTask(part, async () => {
      const refusedAt = state.forbidden?.[part];
      if (refusedAt && now < refusedAt + DAY) return undefined;
      const setForbiddenSince = (since: number | undefined) =>
        deps.ledger.changeAccount(account.id, (each) => ({
          ...each,
          forbidden: { ...each.forbidden, [part]: since },
        }));
      const response = await request().catch(async (error: unknown) => {
        if (error instanceof GraphError && isForbidden(error.info)) await setForbiddenSince(now);
        throw error;
      });
      if (refusedAt) await setForbiddenSince(undefined);
      return response;
    });

  const insights = await read('insights', () => readInsights(instagram, mediaId));
  // A metric that Meta refuses now keeps its last value.
  if (insights) context.job = { ...context.job, insights: { ...context.job.insights, ...insights } };
  // Replace the stored comments, so that a comment that was deleted on Instagram is deleted here too.
  const listed = await read('comments', () => readVisibleComments(context, mediaId, state.commentsHiddenAt));
  context.job = {
    ...context.job,
    engagementReadAt: now,
    comments: listed ? mergeComments([], listed) : context.job.comments,
  };
}

/** Stores comments from Meta's webhook. Comments on posts that the bridge did not publish are dropped. */
export async function storeComments({ ledger }: Deps, mediaId: string, comments: Comment[]): Promise<void> {
  const claim = await ledger.claims.get(mediaId);
  const job = claim && (await ledger.jobs.get(claim.job));
  if (job?.status.state !== 'published') return;
  await ledger.jobs.change(job, (current) => ({ ...current, comments: mergeComments(current.comments, comments) }));
}
