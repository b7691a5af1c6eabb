import type { Reason } from '../language/reason.ts';
import { recordAction } from './change-status.ts';
import { coversContent } from './consent.ts';
import type { ContentVersion } from './content.ts';
import { isIn, type Job, type JobIn } from './job.ts';
import type { Consent } from './parts.ts';
import { updatePublished } from './publish-transitions.ts';
import { reopen, skipPermanently, startWaiting, turnOf } from './transitions.ts';

/** The changes of a job that come from asking its author. */

type SkipCause = NonNullable<JobIn<'skipped'>['status']['consent']>;

/** The skip is final, so that no sweep starts the job and asks again. */
export function skipWithoutConsent(
  job: JobIn<'waiting' | 'review' | 'failed' | 'skipped'>,
  consent: SkipCause,
  reason: Reason,
  now: number,
): Job {
  const next = skipPermanently({ ...job, lacksConsent: undefined }, reason, now);
  return isIn(next, 'skipped') ? { ...next, status: { ...next.status, consent } } : next;
}

/** Skips a job whose author gave no answer, and has the moderators told. */
export function giveUpAsking(
  job: JobIn<'waiting' | 'review' | 'failed'>,
  state: 'unanswered' | 'undeliverable',
  reason: Reason,
  now: number,
): Job {
  const consent = job.consent && {
    ...job.consent,
    question: job.consent.question && { ...job.consent.question, state, at: now },
    retryAt: undefined,
    failingSince: undefined,
  };
  return { ...skipWithoutConsent({ ...job, consent }, state, reason, now), alert: { since: now, dueAt: now } };
}

export interface Yes extends ContentVersion {
  replyId: number;
}

/** A yes also reopens a job that was skipped for lack of consent. A yes never overrules a moderator. */
export function recordYes(job: Job, consent: Consent, { key, drawingHash, replyId }: Yes, now: number): Job {
  const answer = { agrees: true, at: now, replyId, key, drawingHash } as const;
  const agreed = { ...job, consent: { ...consent, answer, isInDoubt: undefined } };
  const reason: Reason = { code: 'agreed', username: job.username };
  const record = (next: Job) => recordAction({ via: 'forum', name: job.username }, next, reason, now);
  const lacksConsent = coversContent(answer, job.content) ? undefined : true;
  if (isIn(agreed, 'skipped') && agreed.status.consent) return record({ ...reopen(agreed, reason, now), lacksConsent });
  if (!isIn(agreed, 'waiting') || !job.lacksConsent) return record(agreed);
  const ready = { ...agreed, lacksConsent };
  return record(startWaiting(ready, turnOf(ready, now), reason, now));
}

/** A job that may be live keeps its state. The check of published posts applies `onRemoved` to it. */
export function recordNo(job: Job, consent: Consent, now: number): Job {
  const refused = { ...job, consent: { ...consent, answer: { agrees: false, at: now } } } satisfies Job;
  const reason: Reason = { code: 'refused', username: job.username };
  let next: Job = refused;
  if (isIn(refused, 'waiting', 'review', 'failed')) next = skipWithoutConsent(refused, 'refused', reason, now);
  else if (isIn(refused, 'skipped') && refused.status.consent)
    next = { ...refused, reason, status: { ...refused.status, consent: 'refused' }, alert: undefined };
  // A person who chose to keep the post did not know of this answer.
  if (isIn(next, 'published')) next = updatePublished(next, { isKept: undefined, checkAt: now, dueAt: now });
  return recordAction({ via: 'forum', name: job.username }, next, reason, now);
}

/** For a yes that was edited, deleted or followed by other words. The author gets the full time to answer again. */
export function cancelYes(job: Job, consent: Consent, now: number): Job {
  const question = consent.question?.state === 'asked' ? { ...consent.question, at: now } : consent.question;
  const cancelled = { ...job, consent: { ...consent, question, answer: undefined, isInDoubt: true } };
  if (!isIn(cancelled, 'waiting')) return cancelled;
  const reason: Reason = { code: consent.answer ? 'yesCancelled' : 'awaitsAnswer', username: job.username };
  return startWaiting({ ...cancelled, lacksConsent: true }, { notBefore: now, waitingFor: 'consent' }, reason, now);
}
