import type { Post, Topic } from '../forum.ts';
import { hashOf } from '../hash.ts';
import { MINUTE } from '../time.ts';
import type { Job } from './job.ts';
import type { Source } from './parts.ts';

export const sourceOf = ({ userId, createdAt }: Post): Source => ({ authorId: userId, createdAt });

/** Hashes what the author typed. The forum's post-processing and our composing do not change it. */
export const fingerprintPost = (post: Post, topic: Pick<Topic, 'title'>): string =>
  hashOf(topic.title, post.raw ?? post.cooked);

const FORUM_CLOCK_TOLERANCE = MINUTE;

/**
 * Whether a post is the job's own, and not a new post that got the same id after the forum was restored.
 * A new post is dated later. But so is a draft once it is published, and that keeps its author and title. The
 * title cannot be compared if the bridge has never been allowed to read the draft again.
 * A moderator's copy of another post can be dated earlier. So can a topic whose date staff change, and that keeps its id.
 * A job that was made from a link on Instagram knows no topic, and has the date of the Instagram post.
 */
export function isSamePost(job: Job, post: Post, title: string | undefined): boolean {
  const { source } = job;
  const latestDate = source?.createdAt ?? (job.history[0]?.at ?? job.selectedAt) + FORUM_CLOCK_TOLERANCE;
  if (source && post.createdAt < source.createdAt) return (job.topicId ?? post.topicId) === post.topicId;
  if (post.createdAt <= latestDate) return true;
  const isSameAuthor = source ? source.authorId === post.userId : job.username === post.username;
  const mayHaveTitle = (title ?? job.title) === job.title || (source?.wasRestricted === true && !job.content);
  return isSameAuthor && post.number === 1 && job.topicId === post.topicId && mayHaveTitle;
}
