import { isIn, type Job, type JobIn } from '../../domain/job/job.ts';
import { copyGroupKey } from '../../domain/rules/moved-copies.ts';
import type { Deps } from '../../services/deps.ts';

/** A published draft gives all its posts one date, so a group can be large. */
const MAX_COPIES = 3;

/**
 * The published jobs that a job in review may repeat. A moderator's move copies a post with its author and date, and a
 * restored forum can give a post's id a second job. The person who approves the job must see these posts.
 */
export async function findLiveCopies({ ledger }: Deps, job: Job): Promise<JobIn<'published'>[]> {
  const { accountId, postId, username, source, review } = job;
  if (!isIn(job, 'review') || !source) return [];
  const key = copyGroupKey(accountId, { userId: source.authorId, username, createdAt: source.createdAt });
  const group = (await ledger.copyGroups.get(key))?.posts ?? [];
  const postIds = group.map(({ id }) => id).filter((id) => id !== postId);
  if (review.state === 'needed' && review.reason.code === 'sameIdAndPictures') postIds.unshift(postId);

  const copies: JobIn<'published'>[] = [];
  for (const id of postIds) {
    for (const other of await ledger.jobsOfPost(accountId, id)) if (isIn(other, 'published')) copies.push(other);
    if (copies.length >= MAX_COPIES) break;
  }
  return copies;
}
