import { earliest } from '../time.ts';
import { authorNoticeDueAt } from './consent.ts';
import { earlierPostCheckAt } from './earlier-post.ts';
import { commentsExpireAt } from './follower-comments.ts';
import type { Job } from './job.ts';
import { stepDueAt } from './job.ts';
import { noticeDueAt } from './notice.ts';

/** When the job next has work for a post that it has published, whatever its state is now. */
export const pastPostsDueAt = (job: Job): number | undefined =>
  earliest(job.deadLinks?.dueAt, earlierPostCheckAt(job), commentsExpireAt(job));

/** When a worker should next process the job, for its own next step or to tell the moderators or the author. */
export const dueAt = (job: Job): number | undefined =>
  job.leasedUntil ?? earliest(stepDueAt(job), noticeDueAt(job), authorNoticeDueAt(job), pastPostsDueAt(job));
