import { recordAction } from './change-status.ts';
import type { Job } from './job.ts';
import { isIn } from './job.ts';
import { updatePublished } from './publish-transitions.ts';
import type { ReviewReason } from './review.ts';
import { reviewFor } from './review.ts';
import { withoutPendingStory } from './story.ts';
import { makeReviewDue, requestReview } from './transitions.ts';
import { addWarning } from './warning.ts';

/**
 * Keeps a job from going out until a person approves it with this doubt in view. An approval of an earlier preview does
 * not count. A job that has ended, or may be live, keeps its state, and goes to review if it ever waits again.
 */
export function raiseDoubt(job: Job, reason: ReviewReason, now: number): Job {
  if (isIn(job, 'published', 'removed')) return job;
  const doubted = { ...job, review: reviewFor(reason), doubtCount: (job.doubtCount ?? 0) + 1 };
  if (!isIn(doubted, 'waiting', 'review')) return doubted;
  // The publisher composes the preview, and may find that the job has ended meanwhile.
  const reviewed = requestReview(doubted, reason, now);
  return isIn(reviewed, 'review') && !job.content ? makeReviewDue(reviewed, now) : reviewed;
}

/** What an author wrote to the bridge, other than a plain yes or no. */
export interface AuthorWords {
  messageId: string;
  text: string;
}

export const hasHeard = ({ warnings = [] }: Job, { messageId }: AuthorWords): boolean =>
  warnings.some((warning) => warning.code === 'authorWrote' && warning.messageId === messageId);

/** Passes the words to the moderators. A story that has not gone out yet is dropped. */
export function passOnAuthorWords(job: Job, { messageId, text }: AuthorWords, now: number): Job {
  const warned = addWarning(job, { code: 'authorWrote', messageId, text }, now);
  const next = isIn(warned, 'published')
    ? updatePublished(warned, { publication: withoutPendingStory(warned.status.publication) })
    : warned;
  return recordAction(
    { via: 'forum', name: job.username },
    next,
    { code: 'wroteToBridge', username: job.username },
    now,
  );
}

export const stopForAuthorWords = (job: Job, words: AuthorWords, now: number): Job =>
  passOnAuthorWords(raiseDoubt(job, { code: 'authorWrote' }, now), words, now);
