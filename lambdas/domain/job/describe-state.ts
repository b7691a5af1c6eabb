import { type Reason, withDetails } from '../language/reason.ts';
import { createStateError } from '../refusals.ts';
import type { Job, State } from './job.ts';
import { isIn, type JobIn } from './job.ts';

const STATE_CODES = {
  waiting: 'jobIsWaiting',
  review: 'jobIsInReview',
  publishing: 'jobIsPublishing',
  published: 'jobIsPublished',
  skipped: 'jobIsSkipped',
  failed: 'jobHasFailed',
  held: 'jobIsHeld',
  removed: 'jobIsRemoved',
} as const;

const REFUSAL_CODES = {
  approved: 'cannotBeApproved',
  rejected: 'cannotBeRejected',
  retried: 'cannotBeRetried',
  edited: 'cannotBeEdited',
  resolved: 'cannotBeResolved',
  moved: 'cannotBeMoved',
} as const;

/** How commands name a post. */
export const nameOfPost = ({ postId, title }: Pick<Job, 'postId' | 'title'>): string =>
  title ? `P${postId} "${title}"` : `P${postId}`;

/** A job's state and what can be done with it. */
export const describeState = ({ title, postId, status: { state } }: Job): Reason => ({
  code: STATE_CODES[state],
  job: title ? { code: 'jobByTitle', title } : { code: 'jobByNumber', postId },
});

/** `verb` is what a person tried to do. */
export function requireState<S extends State>(
  job: Job,
  verb: keyof typeof REFUSAL_CODES,
  ...states: S[]
): asserts job is JobIn<S> {
  if (!isIn(job, ...states)) throw createStateError(withDetails({ code: REFUSAL_CODES[verb] }, describeState(job)));
}
