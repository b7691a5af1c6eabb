import { HOUR } from '../time.ts';
import { isIn, type Job } from './job.ts';

/** While a job is to be published again, its earlier post may still be on Instagram. */

export const FIRST_EARLIER_POST_CHECK = HOUR;

export const hasLiveEarlierPost = ({ previousPublications }: Job): boolean =>
  previousPublications.some(({ goneAt }) => !goneAt);

/** A job with an intent is left out, because it cannot return to its earlier post until its outcome is known. */
export const earlierPostCheckAt = (job: Job): number | undefined =>
  isIn(job, 'waiting', 'review', 'failed') && hasLiveEarlierPost(job)
    ? (job.beforeRepublish?.checkAt ?? job.selectedAt + FIRST_EARLIER_POST_CHECK)
    : undefined;

export const checkEarlierPostAt = (job: Job, checkAt: number): Job => ({
  ...job,
  beforeRepublish: { ...job.beforeRepublish, checkAt },
});
