import { DAY, earliest, HOUR, MINUTE } from '../time.ts';
import { COMMENTS_KEPT, type Comment, shortenComment } from './engagement.ts';
import type { Job, JobIn } from './job.ts';

/** Which of its followers' comments a job keeps, and which of those the moderators have yet to see. */

const KEEP_FOR = 30 * DAY;
export const BETWEEN_COMMENT_MESSAGES = HOUR;
/** A webhook can bring a comment before Instagram lists it. */
const LIST_LAG = MINUTE;

export interface CommentSource {
  mediaId: string;
  now: number;
  /** New comments from this time on go to the moderators. */
  tellsFrom: number | undefined;
  /** Set if the comments are Instagram's list, as it was at this time. A comment that the list lacks is deleted. */
  listedAt?: number;
}

/** When the oldest comment must leave the ledger. */
export const commentsExpireAt = ({ comments = [] }: Job): number | undefined =>
  earliest(...comments.map(({ at }) => at + KEEP_FOR));

export const withoutExpiredComments = <J extends Job>(job: J, now: number): J =>
  job.comments ? { ...job, comments: job.comments.filter(({ at }) => at > now - KEEP_FOR) } : job;

/** Takes in comments, oldest first, and numbers the new ones. Returns the same job if nothing changes. */
export function recordComments(
  job: JobIn<'published'>,
  incoming: Comment[],
  { mediaId, now, tellsFrom = Number.POSITIVE_INFINITY, listedAt }: CommentSource,
): JobIn<'published'> {
  const log = { lastNumber: 0, ...job.commentLog };
  const listed = new Set(incoming.map(({ id }) => id));
  const isDeleted = ({ id, at, mediaId: under = job.status.publication.mediaId }: Comment) =>
    listedAt !== undefined && under === mediaId && !listed.has(id) && at <= listedAt - LIST_LAG;
  const remaining = (job.comments ?? []).filter((comment) => !isDeleted(comment));
  const byId = new Map(remaining.toReversed().map((comment) => [comment.id, comment]));
  for (const comment of incoming.map((each) => shortenComment({ ...each, mediaId }))) {
    const known = byId.get(comment.id);
    if (known && listedAt !== undefined) byId.set(comment.id, { ...known, ...comment });
    else if (!known && comment.at > (log.droppedUntil ?? 0))
      byId.set(comment.id, { ...comment, isUntold: (comment.at >= tellsFrom && !comment.isHidden) || undefined });
  }
  const all = [...byId.values()].filter(({ at }) => at > now - KEEP_FOR).sort((a, b) => a.at - b.at);
  for (const { at, isUntold } of all.slice(0, -COMMENTS_KEPT)) {
    log.droppedUntil = Math.max(at, log.droppedUntil ?? 0);
    log.hasUnshown ||= isUntold;
  }
  const comments = all
    .slice(-COMMENTS_KEPT)
    .map((comment) => ({ ...comment, number: comment.number ?? ++log.lastNumber }))
    .reverse();
  const describe = (list: Comment[] = []) =>
    JSON.stringify(list.map((each) => [each.id, each.number, each.text, each.isHidden]));
  return describe(comments) === describe(job.comments) ? job : { ...job, comments, commentLog: log };
}

/** In the order of their numbers. */
export const listUntoldComments = ({ status, comments = [] }: Job): Comment[] =>
  status.state === 'published'
    ? comments.filter(({ isUntold }) => isUntold).sort((a, b) => (a.number ?? 0) - (b.number ?? 0))
    : [];

export function commentsDueAt(job: Job): number | undefined {
  const [first] = listUntoldComments(job);
  return first && Math.max(first.at, (job.commentLog?.toldAt ?? 0) + BETWEEN_COMMENT_MESSAGES);
}

/** Records which comments the thread shows, and when it last got some. Returns the same job if that is known. */
export function markCommentsTold(job: Job, isTold: (id: string) => boolean, toldAt: number | undefined): Job {
  const { comments = [], commentLog } = job;
  const hasNews = comments.some(({ id, isUntold }) => isUntold && isTold(id));
  if (!commentLog || (!hasNews && toldAt === commentLog.toldAt)) return job;
  return {
    ...job,
    comments: comments.map((comment) => (isTold(comment.id) ? { ...comment, isUntold: undefined } : comment)),
    commentLog: { ...commentLog, toldAt, hasUnshown: hasNews ? undefined : commentLog.hasUnshown },
  };
}
