import { isIn, type Job, type JobIn, removalOf } from '../../domain/job/job.ts';
import { isSamePost } from '../../domain/job/source.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { DAY } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { headOf } from '../../services/discourse/feed.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { categoryResponse, feedResponse } from '../../services/discourse/responses.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import { readCursor } from '../discover/cursor/cursor-item.ts';
import { findMissingSource, type MissingSource, readSource } from './missing-source.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/** The checks before the bridge deletes a post by itself. Each returns a reason to ask a person instead, or undefined. */

/** If this many posts disappear within a week, including the current post, the cause is probably not their authors. */
const MASS_DELETION_COUNT = 3;
const MASS_DELETION_WINDOW = 7 * DAY;
const RECENT_POSTS_TO_CHECK = 8;

/**
 * Finds signs that a restore of the forum has lost the post.
 * A lost post looks just like a deleted post, and its id may now belong to a post that is deleted or private.
 */
async function checkForRestore(deps: Deps, job: JobIn<'published'>): Promise<Reason | undefined> {
  const { postId, source, status } = job;
  const forum = new Forum(deps);
  // A staff key can read a deleted post.
  const post = await forum.post(postId, 'bridge');
  if (!(post instanceof NotAccessible)) {
    const topic = await forum.topic(post.topicId, 'bridge');
    const isSame =
      topic instanceof NotAccessible
        ? isSamePost(job, post, undefined) && post.createdAt <= status.publication.at
        : isSamePost(job, post, topic.title);
    return isSame ? undefined : { code: 'idTaken' };
  }

  const { head = 0, restore } = (await readCursor(deps.ledger))?.feed ?? {};
  const isLostInKnownRestore =
    restore && postId > restore.lastPostId && (source?.createdAt ?? job.selectedAt) <= restore.noticedAt;
  // A restore that loses a post also loses all later posts. The poller notices it only once their ids are used again.
  const areLaterPostsGone = head > postId && headOf(await forum.feed()) < postId;
  if (!isLostInKnownRestore && !areLaterPostsGone) return undefined;
  return { code: 'mayBeRestore' };
}

/** Finds signs that many posts have gone at once. This also reloads the latest published posts. */
async function checkForMassDeletion(deps: Deps, account: Account, job: Job): Promise<Reason | undefined> {
  const { ledger, clock } = deps;
  const forum = new Forum(deps);
  const reader = job.content?.isPrivate ? 'bridge' : 'anonymous';
  const feed = await forum.get('/posts.json', feedResponse, reader);
  if (feed instanceof NotAccessible || feed.length === 0) return { code: 'forumEmpty' };
  const category = job.categoryId && (await forum.get(`/c/${job.categoryId}/show.json`, categoryResponse, reader));
  if (category instanceof NotAccessible) return { code: 'categoryGone' };

  const { deletions = [] } = await ledger.account(account.id);
  const since = clock.now() - MASS_DELETION_WINDOW;
  const gone = new Set([job.id, ...deletions.filter(({ at }) => at > since).map((deletion) => deletion.job)]);
  const removals = { ...statePartition(account.id, 'overstaying'), from: since };
  for (const { id } of await ledger.list(removals, { limit: RECENT_POSTS_TO_CHECK })) {
    const other = await ledger.jobs.get(id);
    // A post that has only lost a picture is still on the forum.
    if (!(other && removalOf(other)?.withdrawn)) gone.add(id);
  }
  const newest = { limit: RECENT_POSTS_TO_CHECK, descending: true };
  for (const { id } of await ledger.list(statePartition(account.id, 'published'), newest)) {
    const other = gone.size < MASS_DELETION_COUNT && !gone.has(id) ? await ledger.jobs.get(id) : undefined;
    if (!other || !isIn(other, 'published') || other.status.isKept) continue;
    if (await findMissingSource(deps, other, await readSource(deps, account, other))) gone.add(id);
  }
  return gone.size >= MASS_DELETION_COUNT ? { code: 'manyGone' } : undefined;
}

export async function findReasonNotToDelete(
  { deps, account, job }: PublishedJobContext,
  missing: MissingSource,
): Promise<Reason | undefined> {
  if (missing.isUnsure) return { code: 'causeUnsure' };
  return (await checkForMassDeletion(deps, account, job)) ?? checkForRestore(deps, job);
}

/** Records a deletion, so that it counts towards a mass deletion. */
export async function countDeletion({ deps, account, job, now }: PublishedJobContext): Promise<void> {
  await deps.ledger.changeAccount(account.id, (state) => {
    const others = (state.deletions ?? []).filter(
      (each) => each.job !== job.id && each.at > now - MASS_DELETION_WINDOW,
    );
    return { ...state, deletions: [...others, { job: job.id, at: now }] };
  });
}
