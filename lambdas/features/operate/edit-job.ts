import type { Actor } from '../../domain/job/actor.ts';
import { recordAction } from '../../domain/job/change-status.ts';
import type { ContentVersion } from '../../domain/job/content.ts';
import { requireState } from '../../domain/job/describe-state.ts';
import { findEditableCard, listUploads } from '../../domain/job/edited-card.ts';
import { changesContent } from '../../domain/job/edits.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { fingerprintPost } from '../../domain/job/source.ts';
import { keepInReview, requestReview, startWaiting, turnOf } from '../../domain/job/transitions.ts';
import { type Reason, withDetails } from '../../domain/language/reason.ts';
import { createPostChangedError, createStateError } from '../../domain/refusals.ts';
import { type ComposeJobDeps, composeJob, withEdits } from '../preview/compose-job.ts';
import { withComposedPost } from '../preview/update-job-content.ts';
import { saveAndEnqueue, saveJob } from '../queue/save-job.ts';
import { mayReplaceUploads, requireCardFits } from './check-card.ts';
import { checkEditRequest, describeEditRequest, type EditRequest, mergeEdits } from './edit-request.ts';
import { accountOfJob } from './find-accounts.ts';
import { refreshReview } from './refresh-job.ts';

export type { EditRequest };

interface EditEffects {
  /** The forum post has changed in a way that the person who edits has not seen. */
  hasUnseenChange: boolean;
  changesTime: boolean;
  /** A reset removed the chosen time, which the person may not have meant. */
  dropsTime: boolean;
}

function stateAfterEdit(job: Job, { hasUnseenChange, changesTime, dropsTime }: EditEffects, now: number): Job {
  if (isIn(job, 'review')) return keepInReview(job, job.reason, now);
  if (!isIn(job, 'waiting')) return job;
  const { review, content, status } = job;
  if (review.state === 'approved' && job.postBeforeChange)
    return requestReview(job, { code: 'changedAfterApproval' }, now);
  if (dropsTime) return requestReview(job, { code: 'timeRemoved' }, now);
  if (review.state === 'approved' && review.contentKey !== content?.key)
    return requestReview(job, { code: 'editedAfterApproval' }, now);
  if (review.state === 'notNeeded' && hasUnseenChange) return requestReview(job, { code: 'changedAfterEdit' }, now);
  const asksAgain = job.lacksConsent && job.consent !== undefined;
  if (!changesTime && !asksAgain && status.waitingFor !== 'processing')
    return startWaiting(job, status, job.reason, now);
  return startWaiting(
    job,
    turnOf(job, now),
    job.edits?.at === undefined ? { code: 'turn' } : { code: 'timeChosen' },
    now,
  );
}

/**
 * Changes one job, and never the forum post. `shown` is the content that the person was looking at, if any.
 * The edits of a published job do not change Instagram, and apply only if the post is published again. So they are
 * refused for a person who was looking at a preview. Only a caller with a renderer learns whether a card's words fit.
 */
export async function editJob(
  deps: ComposeJobDeps,
  job: Job,
  request: EditRequest,
  actor: Actor,
  shown?: Pick<ContentVersion, 'key'>,
): Promise<Job> {
  if (shown && isIn(job, 'publishing', 'published', 'removed')) throw createStateError({ code: 'editTooLate' });
  requireState(job, 'edited', 'waiting', 'review', 'failed', 'published', 'removed');
  const description = describeEditRequest(request);
  const checked = await checkEditRequest(request, deps.clock.now());
  const current = await composeJob(deps, accountOfJob(deps.settings, job), job);
  if ('reason' in current) throw createStateError(withDetails({ code: 'editNotPossible' }, current.reason));

  const fingerprint = fingerprintPost(current.post, current.topic);
  const isOtherThanShown = shown !== undefined && shown.key !== current.content.key;
  const namesSlides = request.slides !== undefined || request.alts !== undefined;
  if (namesSlides && isOtherThanShown && (job.content?.postFingerprint !== fingerprint || !job.edits)) {
    if (isIn(job, 'review')) await refreshReview(deps, job);
    else if (isIn(job, 'waiting', 'failed'))
      await saveJob(deps, withComposedPost({ ...job, leasedUntil: undefined }, current));
    throw createPostChangedError({ code: 'slidesRenumbered' });
  }

  // An edit never accepts an author's change, so the edits stay tied to the version that the person first saw.
  const isUnsent = isIn(job, 'waiting', 'review', 'failed');
  const madeOn = (isUnsent && (job.edits?.madeOn ?? (isOtherThanShown && job.content?.postFingerprint))) || fingerprint;
  const earlier = (!request.reset && job.edits) || {};
  const replacement = checked.card &&
    (await mayReplaceUploads(deps, job, current.unedited)) && {
      cardReplaces: listUploads(current.unedited),
      slides: undefined,
    };
  const edits = { ...mergeEdits({ ...earlier, ...replacement }, checked, current.unedited), madeOn };
  // The edit ends an attempt that is under way, which is no failure.
  const attempts = job.leasedUntil === undefined ? job.attempts : Math.max(0, job.attempts - 1);
  const edited = { ...job, attempts, edits: changesContent(edits) || edits.at !== undefined ? edits : undefined };
  const composed = withEdits(deps, edited, current, current.unedited);
  const { renderer } = deps;
  const card = checked.card && findEditableCard(composed.content);
  if (card && renderer) await requireCardFits({ ...deps, renderer }, composed.content, card);

  const now = deps.clock.now();
  const effects = {
    hasUnseenChange: isOtherThanShown || madeOn !== fingerprint,
    changesTime: edited.edits?.at !== job.edits?.at,
    dropsTime: Boolean(request.reset) && request.at === undefined && (job.edits?.at ?? 0) > now,
  };
  const endsFailure = isIn(job, 'failed') && (replacement || (card && job.reason.code === 'cardCharacters'));
  const reason: Reason = endsFailure ? { code: 'cardAfterFailure' } : job.reason;
  const next = isIn(job, 'published', 'removed')
    ? edited
    : stateAfterEdit(withComposedPost({ ...edited, reason }, composed), effects, now);
  return saveAndEnqueue(deps, recordAction(actor, next, description, now));
}
