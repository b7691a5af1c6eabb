import type { AccountState } from '../../domain/account/account-state.ts';
import { idleTimeSince } from '../../domain/account/idle-time.ts';
import { missedTimeSince } from '../../domain/account/missed-time-slots.ts';
import { findSchedule } from '../../domain/account/time-slots.ts';
import { type Content, isEventOver } from '../../domain/job/content.ts';
import type { Job } from '../../domain/job/job.ts';
import { scheduleOf } from '../../domain/job/queue-position.ts';
import type { ReviewReason } from '../../domain/job/review.ts';
import { lastingReason } from '../../domain/job/review.ts';
import { fingerprintPost } from '../../domain/job/source.ts';
import type { Account, Rule } from '../../domain/settings/schema.ts';
import type { ComposedPost } from '../preview/compose-post.ts';

/**
 * Only a wait that nobody planned counts. The rule's delay and schedule, the wait for the author's response, and the
 * account's gap, daily limit and hours do not.
 */
export function isStale(job: Job, rule: Rule, account: Account, state: AccountState, now: number): boolean {
  if (job.origin === 'backfill' || (job.consent && job.lacksConsent)) return false;
  const consentAt = job.consent?.answer?.at ?? job.consent?.question?.at ?? 0;
  const waiting = scheduleOf(job);
  if (waiting) {
    const schedule = findSchedule(account, waiting.id);
    const readyAt = Math.max(waiting.readyAt, job.selectedAt, consentAt);
    return schedule !== undefined && missedTimeSince(account, state, schedule, readyAt, now) > rule.maxWait;
  }
  const since = Math.max(job.selectedAt + (job.origin === 'rule' ? rule.delay : 0), job.edits?.at ?? 0, consentAt);
  return idleTimeSince(account, state, since, now) > rule.maxWait;
}

export function findChangeAfterApproval(
  { review, edits, postBeforeChange }: Job,
  content: Content,
): ReviewReason | undefined {
  if (review.state !== 'approved') return undefined;
  if (review.contentKey !== content.key || (edits && postBeforeChange)) return { code: 'changedAfterApproval' };
  return review.drawingHash === content.drawingHash ? undefined : { code: 'drawingChanged' };
}

/** Why a person must see the post before it is published, or undefined if nobody has to. */
export function findReviewReason(
  job: Job,
  { rule, content, post, topic, unreadableExclusion }: ComposedPost,
  account: Account,
  state: AccountState,
  now: number,
): ReviewReason | undefined {
  const { review, source, edits } = job;
  const isOver = isEventOver(content, now);
  if (review.state === 'approved')
    return (
      findChangeAfterApproval(job, content) ?? (isOver && !review.isAfterEvent ? { code: 'eventOver' } : undefined)
    );
  const lasting = lastingReason(review);
  // The event has got a new date.
  if (lasting) return lasting.code === 'eventOver' && !isOver ? { code: 'changedAfterChoice' } : lasting;
  if (isOver) return { code: 'eventOver' };
  if (edits && edits.madeOn !== fingerprintPost(post, topic)) return { code: 'changedAfterEdit' };
  if (source?.fingerprint && source.fingerprint !== fingerprintPost(post, topic)) return { code: 'changedAfterChoice' };
  if (unreadableExclusion) return { code: 'exclusionUnreadable', ...unreadableExclusion };
  if (rule.approval) return { code: 'approvalRule' };
  return isStale(job, rule, account, state, now) ? { code: 'stale' } : undefined;
}
