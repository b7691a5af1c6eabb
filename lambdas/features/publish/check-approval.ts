import { isDeepStrictEqual } from 'node:util';
import { BridgeError, toServiceError } from '../../domain/errors.ts';
import type { Content } from '../../domain/job/content.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { isAnonymousName } from '../../domain/job/live-change.ts';
import type { ReviewReason } from '../../domain/job/review.ts';
import { requestReview } from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps, PublisherDeps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchEditors } from '../../services/discourse/revisions.ts';
import { composeJob } from '../preview/compose-job.ts';
import type { ComposedPost } from '../preview/compose-post.ts';
import { withComposedPost, withDrawingHashes } from '../preview/update-job-content.ts';
import { saveAndEnqueue } from '../queue/save-job.ts';
import { findChangeAfterApproval } from './review-check.ts';

/** Finds out that an approved post would go out differently now, and who has changed what. */

const forumLookOf = ({ style }: Content) => [style.logoUrl, style.background, style.color, style.accent];

async function listCauses(deps: Deps, approved: Job, { post, content }: ComposedPost): Promise<Reason[]> {
  const { content: shown, username, history, selectedAt } = approved;
  if (!shown) return [];
  const causes: Reason[] = [];
  const isEdited = (shown.postFingerprint ?? content.postFingerprint) !== content.postFingerprint;
  if (isEdited) {
    const since = history.findLast(({ reason }) => reason.code === 'approved')?.at ?? selectedAt;
    const editors = await fetchEditors(new Forum(deps), post, since);
    if (editors.length > 0) causes.push({ code: 'editedBy', names: editors.join(', ') });
  }
  const [before, after] =
    username === post.username ? [shown.credits?.author, content.credits?.author] : [username, post.username];
  if (before && after && before !== after)
    causes.push(isAnonymousName(after) ? { code: 'authorAnonymised' } : { code: 'authorChanged', before, after });
  if (shown.ruleHash && shown.ruleHash !== content.ruleHash) causes.push({ code: 'templateChanged' });
  // An earlier release stored too little to tell the other causes apart.
  if (isEdited || causes.length > 0 || !shown.ruleHash) return causes;

  if (shown.key !== content.key) return [{ code: 'surroundingsChanged' }];
  return [
    { code: isDeepStrictEqual(forumLookOf(shown), forumLookOf(content)) ? 'ownLookChanged' : 'forumLookChanged' },
  ];
}

/** Adds to a review's reason who has changed what. `approved` is the job before the post was composed again. */
export async function withCauses(
  deps: Deps,
  reason: ReviewReason,
  approved: Job,
  current: ComposedPost,
): Promise<ReviewReason> {
  const isChange = reason.code === 'changedAfterApproval' || reason.code === 'drawingChanged';
  if (!isChange || approved.review.state !== 'approved') return reason;
  const details = await listCauses(deps, approved, current);
  return details.length > 0 ? { code: reason.code, details } : reason;
}

/** Sends an approved job that waits back to review if it has changed, so that it can be approved again before its time. */
export async function checkApproval(deps: PublisherDeps, account: Account, id: string): Promise<void> {
  const stored = await deps.ledger.jobs.get(id);
  if (!stored || !isIn(stored, 'waiting') || stored.review.state !== 'approved' || stored.leasedUntil !== undefined)
    return;
  const current = await composeJob(deps, account, stored).catch(toServiceError);
  if (current instanceof BridgeError)
    return deps.telemetry.log('warn', 'task', { task: 'checkApproval', job: id, error: current.message });
  // A post that cannot go out now may be back by its time, and is checked then.
  if ('reason' in current) return;
  const job = withComposedPost(withDrawingHashes(stored, deps.renderer), current);
  const reason = findChangeAfterApproval(job, current.content);
  if (reason)
    await saveAndEnqueue(deps, requestReview(job, await withCauses(deps, reason, stored, current), deps.clock.now()));
}
