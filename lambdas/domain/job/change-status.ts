import type { Reason } from '../language/reason.ts';
import { isSameReason } from '../language/reason.ts';
import { type Actor, withCommandId } from './actor.ts';
import type { Job, JobStatus } from './job.ts';

const MAX_HISTORY = 20;

/** Sets a job's status, adds the change to its history, and ends its lease. Only the transitions call this. */
export function changeStatus<S extends JobStatus>(
  job: Job,
  status: S,
  reason: Reason,
  now: number,
): Job & { status: S } {
  const { state } = status;
  const isChange = state !== job.status.state || !isSameReason(reason, job.reason);
  const history = isChange ? [...job.history, { at: now, state, reason }].slice(-MAX_HISTORY) : job.history;
  const needsPerson = ['review', 'failed', 'held'].includes(state);
  const alert = state === job.status.state ? job.alert : needsPerson ? { since: now, dueAt: now } : undefined;
  return { ...job, status, reason, history, alert, leasedUntil: undefined };
}

/** Adds what a person did to the job's history. It replaces the entry that a transition has just made for the same change. */
export function recordAction<J extends Job>(by: Actor, job: J, description: Reason, now: number): J {
  const last = job.history.at(-1);
  const before =
    last?.at === now && !last.by && isSameReason(last.reason, description) ? job.history.slice(0, -1) : job.history;
  const history = [...before, { at: now, state: job.status.state, reason: description, by }].slice(-MAX_HISTORY);
  return { ...job, history, commandIds: withCommandId(job.commandIds, by) };
}

/** Names the person who made the change that a transition has just applied at the time `now`. */
export const attributeTo = <J extends Job>(by: Actor, job: J, now: number): J => recordAction(by, job, job.reason, now);
