import { toBridgeError } from '../../../domain/errors.ts';
import { commentsDueAt, markCommentsTold } from '../../../domain/job/follower-comments.ts';
import type { Job } from '../../../domain/job/job.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import { SECOND } from '../../../domain/time.ts';
import type { Deps } from '../../../services/deps.ts';
import { isForumRefusal } from '../../../services/discourse/refusal.ts';
import type { ThreadPost } from '../bot-post.ts';
import type { ThreadLease } from '../thread-lease.ts';
import type { ThreadReading } from '../thread-reading.ts';
import { buildCommentsPost } from './comments-post.ts';

export const hasCommentsToTell = ({ clock }: Deps, job: Job): boolean =>
  (commentsDueAt(job) ?? Number.POSITIVE_INFINITY) <= clock.now() + SECOND;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]{4,}/gu) ?? [];

/** The forum's refusal names a blocked word. One such comment must not keep the others from the moderators. */
async function send(lease: ThreadLease, topicId: number, job: Job, wording: Wording): Promise<ThreadPost> {
  const attempt = async (isShown?: (words: string) => boolean) => {
    const post = buildCommentsPost(job, wording, { isShown });
    await lease.send({ topic_id: topicId }, post);
    return post;
  };
  const ifRefused = (next: (forumSays: string) => Promise<ThreadPost>) => (error: unknown) => {
    if (!isForumRefusal(error)) throw error;
    return next(toBridgeError(error).detail.forumSays ?? '');
  };
  return attempt()
    .catch(ifRefused((says) => attempt((words) => !wordsOf(words).some((word) => wordsOf(says).includes(word)))))
    .catch(ifRefused(() => attempt(() => false)));
}

/** Passes new comments on. The thread's markers say which comments it has, so none is passed on twice after a crash. */
export async function tellComments(
  { deps, reading, wording }: { deps: Deps; reading: ThreadReading; wording: Wording },
  lease: ThreadLease,
  topicId: number,
  stored: Job,
): Promise<void> {
  if (commentsDueAt(stored) === undefined) return;
  const earlier = reading.ownPosts.filter(({ comments }) => comments);
  const told = new Set(earlier.flatMap(({ comments = {} }) => Object.values(comments)));
  let toldAt = earlier.at(-1)?.post.createdAt;
  const markTold = (job: Job) =>
    job.leasedUntil === undefined ? markCommentsTold(job, (id) => told.has(id), toldAt) : job;
  if (hasCommentsToTell(deps, markTold(stored))) {
    const { marker } = await send(lease, topicId, markTold(stored), wording);
    for (const id of Object.values(marker.comments ?? {})) told.add(id);
    toldAt = deps.clock.now();
  }
  await deps.ledger.jobs.change(stored, markTold);
}
