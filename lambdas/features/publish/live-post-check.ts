import type { AccountState } from '../../domain/account/account-state.ts';
import { listIsCompleteAt, predatesRestore } from '../../domain/account/ledger-restore.ts';
import { toServiceError } from '../../domain/errors.ts';
import { hashBareCaption } from '../../domain/job/caption-hash.ts';
import type { Job } from '../../domain/job/job.ts';
import { isIn, jobId } from '../../domain/job/job.ts';
import { describeForIntent } from '../../domain/job/publication.ts';
import { INSTAGRAM_CLOCK_SKEW, TIMESTAMP_ROUNDING } from '../../domain/job/publish-outcome.ts';
import { markPublished, withoutStepsThatMayBeDone } from '../../domain/job/publish-transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { publicForumUrl } from '../../domain/settings/public-url.ts';
import type { Account, Settings } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { createInstagramClient } from '../../services/deps.ts';
import { MAX_LISTED_POSTS } from '../../services/instagram/instagram.ts';
import type { ComposedPost } from '../preview/compose-post.ts';
import { markLedgerBehind } from '../queue/change-count.ts';
import { saveJob } from '../queue/save-job.ts';
import type { LivePost } from './live-posts-item.ts';
import { LIVE_POSTS_ITEM } from './live-posts-item.ts';
import { registerLivePost } from './moved-copy-check.ts';

/** Compares a job with the account's posts on Instagram, which show what a restored ledger has forgotten. */

const POSTS_BEFORE_PUBLISHING = 25;
const UNKNOWN_CONTENT = { contentKey: '', caption: '', mediaType: 'IMAGE' } as const;

function linkedPostIds(settings: Settings, caption: string): number[] {
  const [, ...rests] = caption.split(`${publicForumUrl(settings).replace(/^https?:\/\//, '')}/p/`);
  return [...new Set(rests.map((rest) => Number.parseInt(rest, 10)))].filter((id) => id > 0);
}

async function listLivePosts(deps: Deps, account: Account, count: number): Promise<LivePost[]> {
  const listed = await createInstagramClient(deps, account).newestPosts(count);
  return listed.map(({ id, timestamp: at, caption }) => {
    const [postId, another] = linkedPostIds(deps.settings, caption ?? '');
    return { id, at, captionHash: hashBareCaption(caption ?? ''), postId: another ? undefined : postId };
  });
}

/** A post can go out without this list, because the count beside the ledger shows a restore too. */
export const listNewestPosts = (deps: Deps, account: Account): Promise<LivePost[]> =>
  listLivePosts(deps, account, POSTS_BEFORE_PUBLISHING).catch((error: unknown) => {
    deps.telemetry.logError(toServiceError(error));
    return [];
  });

/**
 * The list is read once when a restore is noticed, and once when it is complete. So the jobs that wait for review cost
 * Instagram no more calls.
 */
export async function listPostsAtRestore(deps: Deps, account: Account, restoreNoticedAt: number): Promise<LivePost[]> {
  const stored = await deps.ledger.store(LIVE_POSTS_ITEM).get(account.id);
  const isComplete = deps.clock.now() >= listIsCompleteAt(restoreNoticedAt);
  if (stored?.restoreNoticedAt === restoreNoticedAt && stored.isComplete === isComplete) return stored.posts;
  const posts = await listLivePosts(deps, account, MAX_LISTED_POSTS);
  await deps.ledger.store(LIVE_POSTS_ITEM).trySave({
    version: stored?.version ?? 0,
    accountId: account.id,
    restoreNoticedAt,
    isComplete,
    posts,
  });
  return posts;
}

/** A post from before the forum post, or from the job's own earlier publication, is not this publication. */
function couldBeOf({ source, previousPublications }: Job, { at }: LivePost): boolean {
  const lastPublishedAt = previousPublications.at(-1)?.at ?? 0;
  return at >= (source?.createdAt ?? 0) - INSTAGRAM_CLOCK_SKEW && at > lastPublishedAt + TIMESTAMP_ROUNDING;
}

/** Returns the job as published, if one of these posts is its own and belongs to no other job. */
export async function adoptOwnPost(
  deps: Deps,
  state: AccountState,
  job: Job,
  posts: LivePost[],
  composed?: ComposedPost,
): Promise<Job | undefined> {
  const { ledger, clock } = deps;
  const intent = job.content ? describeForIntent(job.content) : UNKNOWN_CONTENT;
  const captionHash = hashBareCaption(intent.caption);
  // A template can give many posts the same caption.
  const isDistinct = intent.caption !== '' && (job.edits?.caption !== undefined || intent.caption.includes(job.title));
  // A restored forum gave this post the id of another, whose Instagram post has the same link.
  const isLinkAmbiguous = job.id !== jobId(job.accountId, job.postId);
  const isOwn = (post: LivePost) =>
    post.postId === undefined || isLinkAmbiguous
      ? isDistinct && post.captionHash === captionHash && !isOfJobWithoutMediaId(state, post)
      : post.postId === job.postId;
  for (const post of posts.filter((each) => couldBeOf(job, each) && isOwn(each)).reverse()) {
    // A post from before a restore may come from a try that the ledger has forgotten.
    const isKnown = post.at <= (state.ledgerRestore?.noticedAt ?? 0);
    const isEarlierTry =
      !isKnown &&
      job.lastIntent !== undefined &&
      post.at >= (job.unclearSince ?? job.lastIntent.at) - INSTAGRAM_CLOCK_SKEW;
    const owner = (await ledger.claims.get(post.id))?.job;
    if ((owner ?? job.id) !== job.id) continue;
    if (!isEarlierTry && !isKnown) await markLedgerBehind(deps, `Post P${job.postId} is on Instagram already.`);
    if (!(await ledger.claim(post.id, job.id))) continue;
    await registerLivePost(deps, job, composed);
    const found = { mediaId: post.id, at: post.at };
    if (isEarlierTry && job.lastIntent)
      return markPublished(job, job.lastIntent, found, { code: 'earlierTryIsLive' }, clock.now());
    // With another caption, the post may be a person's own. The bridge never deletes such a post by itself.
    const isAsComposed = post.captionHash === captionHash;
    const version = isAsComposed ? {} : { contentKey: post.captionHash, inputHash: post.captionHash };
    const ruleSnapshot = isAsComposed ? job.ruleSnapshot : undefined;
    const adopted = { ...intent, ...version, containerId: post.id, at: post.at, deadline: post.at };
    const reason: Reason = { code: 'alreadyLive' };
    const published = markPublished({ ...job, ruleSnapshot }, adopted, found, reason, clock.now());
    return isIn(published, 'published') ? withoutStepsThatMayBeDone(published) : published;
  }
  return undefined;
}

/** A ledger that went back may have forgotten that the post is live. */
export async function adoptAfterRestore(
  deps: Deps,
  account: Account,
  state: AccountState,
  job: Job,
  composed?: ComposedPost,
): Promise<Job | undefined> {
  if (!state.ledgerRestore || !predatesRestore(job, state)) return undefined;
  const posts = await listPostsAtRestore(deps, account, state.ledgerRestore.noticedAt);
  return adoptOwnPost(deps, state, job, posts, composed);
}

/** A no to a post that is known to be live must not leave it on Instagram unrecorded. This makes no call to Instagram. */
export async function withForgottenPublication(deps: Deps, job: Job): Promise<Job> {
  if (!isIn(job, 'waiting', 'review') || job.review.state !== 'needed') return job;
  const listed = await deps.ledger.store(LIVE_POSTS_ITEM).get(job.accountId);
  const state = listed && (await deps.ledger.account(job.accountId));
  const adopted = state && predatesRestore(job, state) && (await adoptOwnPost(deps, state, job, listed.posts));
  return adopted ? saveJob(deps, adopted) : job;
}

const isOfJobWithoutMediaId = ({ recent }: AccountState, { captionHash }: LivePost): boolean =>
  recent.some(({ bareCaptionHash }) => bareCaptionHash === captionHash);

/** Marks the ledger as behind if a post that is newer than all it knows belongs to one of its unpublished jobs. */
export async function checkForForgottenPosts(deps: Deps, state: AccountState, posts: LivePost[]): Promise<void> {
  const knownUntil = Math.max((state.lastPublishedAt ?? 0) + TIMESTAMP_ROUNDING, state.ledgerRestore?.noticedAt ?? 0);
  for (const post of posts) {
    const job = post.postId && post.at > knownUntil && (await deps.ledger.newestJob(state.id, post.postId));
    if (job && isIn(job, 'waiting', 'review', 'failed') && !job.lastIntent && couldBeOf(job, post))
      return markLedgerBehind(deps, `Post P${job.postId} is on Instagram already.`);
  }
}
