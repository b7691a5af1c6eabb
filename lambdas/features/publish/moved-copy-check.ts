import { BridgeError } from '../../domain/errors.ts';
import { isIn, type Job, type JobIn, jobId, publicationOf } from '../../domain/job/job.ts';
import { latestTimeOf } from '../../domain/job/publication.ts';
import { defer, requestReview, skipPermanently } from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import {
  type CopyEntry,
  type CopyGroup,
  copyGroupKey,
  type DatedPost,
  findDuplicates,
  toCopyEntry,
} from '../../domain/rules/moved-copies.ts';
import { HOUR } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import type { ComposedPost } from '../preview/compose-post.ts';

const MAX_POSTS_IN_GROUP = 100;

const endedUnpublished = (job: Job) =>
  job.previousPublications.length === 0 && (isIn(job, 'failed') || (isIn(job, 'skipped') && !job.status.final));

/** A person's request or approval overrules a doubt about a copy, unless that copy went live later. */
function isChosenDespite({ review, history, origin, selectedAt }: Job, duplicate: Job | undefined): boolean {
  if (review.state !== 'approved' && origin !== 'person') return false;
  const reviewIndex = history.findLastIndex(({ state }) => state === 'review');
  const approvedAt = reviewIndex < 0 ? 0 : (history[reviewIndex + 1]?.at ?? 0);
  const publication = duplicate && publicationOf(duplicate);
  return !publication || latestTimeOf(publication) <= Math.max(approvedAt, origin === 'person' ? selectedAt : 0);
}

function deferToDuplicate(job: JobIn<'waiting'>, duplicate: Job, isSure: boolean, now: number): Job {
  if (!isSure) return requestReview(job, { code: 'possibleCopy', postId: duplicate.postId }, now);
  const reason: Reason = { code: 'movedCopy', postId: duplicate.postId };
  const mayYetFail = isIn(duplicate, 'waiting', 'review', 'publishing', 'held');
  return mayYetFail
    ? defer(job, { notBefore: now + HOUR, waitingFor: 'original' }, reason, now)
    : skipPermanently(job, reason, now);
}

/** A post whose date and title were both changed looks like a new post with a reused id. So its pictures are compared. */
async function repeatsEarlierJob({ ledger }: Deps, job: Job, { content }: ComposedPost): Promise<boolean> {
  if (job.id === jobId(job.accountId, job.postId) || job.origin === 'person' || job.review.state === 'approved')
    return false;
  const earlier = (await ledger.jobsOfPost(job.accountId, job.postId)).filter(
    (other) => other.id !== job.id && isIn(other, 'published', 'held', 'publishing'),
  );
  const published = new Set(
    earlier.flatMap((other) => other.content?.slides ?? []).map(({ fingerprint }) => fingerprint),
  );
  return content.slides.some(({ fingerprint }) => published.has(fingerprint));
}

async function readGroup({ ledger }: Deps, job: Job, post: DatedPost): Promise<CopyGroup> {
  const key = copyGroupKey(job.accountId, post);
  return (await ledger.copyGroups.get(key)) ?? { version: 0, key, posts: [] };
}

async function register({ ledger }: Deps, group: CopyGroup, entry: CopyEntry): Promise<void> {
  const posts = [...group.posts.filter(({ id }) => id !== entry.id), entry];
  if (await ledger.copyGroups.trySave({ ...group, posts: posts.slice(-MAX_POSTS_IN_GROUP) })) return;
  throw new BridgeError('transient', 'Another post of the same author and date was being published.', {
    affectsOnlyThisPost: true,
  });
}

/** Registers a post under its author and date. If the same post is registered under another id, returns the job's next state. */
export async function checkForMovedCopy(
  deps: Deps,
  job: JobIn<'waiting'>,
  composed: ComposedPost,
): Promise<Job | undefined> {
  const { ledger, clock } = deps;
  if (await repeatsEarlierJob(deps, job, composed))
    return requestReview(job, { code: 'sameIdAndPictures' }, clock.now());
  const group = await readGroup(deps, job, composed.post);
  const own = toCopyEntry(composed.post, composed.body);
  const isRegistered = group.posts.some(({ id }) => id === own.id);
  const replaced: number[] = [];
  for (const { id, isSure: isSameText } of findDuplicates(own, group)) {
    // A post that a person asked for is never skipped as a copy.
    const isSure = isSameText && job.origin !== 'person';
    const jobs = await ledger.jobsOfPost(job.accountId, id);
    const duplicate = jobs.find(({ source }) => source?.createdAt === composed.post.createdAt) ?? jobs[0];
    if (!isSure && isChosenDespite(job, duplicate)) continue;
    if (!duplicate || endedUnpublished(duplicate)) replaced.push(id);
    // A registered post never waits for an unpublished copy. This prevents deadlock.
    else if (!isRegistered || !isIn(duplicate, 'waiting', 'review'))
      return deferToDuplicate(job, duplicate, isSure, clock.now());
  }

  // The group is written even if nothing changes, so that a copy cannot replace a job that has just been reopened.
  await register(deps, { ...group, posts: group.posts.filter(({ id }) => !replaced.includes(id)) }, own);
  return undefined;
}

/** What a job knows of a post that cannot be read. Its text is unknown, so it counts as edited. */
function recallPost({ postId: id, topicId, username, source }: Job): DatedPost | undefined {
  if (source?.authorId === undefined || topicId === undefined) return undefined;
  const { authorId: userId, createdAt } = source;
  return { id, topicId, userId, username, createdAt, updatedAt: Number.POSITIVE_INFINITY };
}

/** Registers a post that was found on Instagram, so that no copy of it goes out. */
export async function registerLivePost(deps: Deps, job: Job, composed: ComposedPost | undefined): Promise<void> {
  const post = composed?.post ?? recallPost(job);
  if (post) await register(deps, await readGroup(deps, job, post), toCopyEntry(post, composed?.body ?? ''));
}
