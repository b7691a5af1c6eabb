import { InvalidStateError } from '../errors.ts';
import type { Job, State } from './job.ts';
import { isIn, type JobIn } from './job.ts';

const STATE_DESCRIPTIONS: Partial<Record<State, string>> = {
  review: 'is in review: approve or reject it',
  publishing: 'may or may not be live: the bridge is finding out',
  held: 'is held, and may be live: look at the account, then use resolve',
  failed: 'has failed: retry or reject it',
};

/** A job's state and what can be done with it, as a sentence. */
export const describeState = ({ title, postId, status: { state } }: Job): string =>
  `${title ? `"${title}"` : `Post P${postId}`} ${STATE_DESCRIPTIONS[state] ?? `is ${state}`}.`;

/** `verb` is what a person tried to do, such as "approved". */
export function requireState<S extends State>(job: Job, verb: string, ...states: S[]): asserts job is JobIn<S> {
  if (!isIn(job, ...states)) throw new InvalidStateError(`It cannot be ${verb}. ${describeState(job)}`);
}
