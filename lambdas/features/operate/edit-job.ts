import { InvalidStateError, PostChangedError } from '../../domain/errors.ts';
import type { Actor } from '../../domain/job/actor.ts';
import { recordAction } from '../../domain/job/change-status.ts';
import type { Content, ContentVersion } from '../../domain/job/content.ts';
import { requireState } from '../../domain/job/describe-state.ts';
import { changesContent, slideId } from '../../domain/job/edits.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import type { Edits } from '../../domain/job/parts.ts';
import { fingerprintPost } from '../../domain/job/source.ts';
import { keepInReview, requestReview, startWaiting, turnOf } from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { describeReason, withDetails } from '../../domain/language/reason.ts';
import { SettingsError } from '../../domain/settings/settings-error.ts';
import { type ComposeJobDeps, composeJob, withEdits } from '../preview/compose-job.ts';
import { withComposedPost } from '../preview/update-job-content.ts';
import { saveAndEnqueue, saveJob } from '../queue/save-job.ts';
import { checkChosenTime } from './chosen-time.ts';
import { accountOfJob } from './find-accounts.ts';
import { refreshReview } from './refresh-job.ts';

/** What is not given stays as it is. */
export interface EditRequest {
  /** Drops all earlier edits before the others are applied. */
  reset?: boolean | undefined;
  caption?: string | undefined;
  /** An empty text removes the first comment. */
  firstComment?: string | undefined;
  /** Numbered from 1, as in the unedited preview. A slide that is not listed is dropped. */
  slides?: number[] | undefined;
  /** `null` removes the chosen time. */
  at?: number | null | undefined;
}

type Changes = Omit<Edits, 'madeOn'>;

function toSlideIds(numbers: number[], { slides }: Content): string[] {
  if (numbers.length === 0) throw new SettingsError('Keep at least one slide.');
  if (new Set(numbers).size < numbers.length) throw new SettingsError('List each slide only once.');
  return numbers.map((number) => {
    const slide = slides[number - 1];
    if (slide) return slideId(slide);
    throw new SettingsError(
      `There is no slide ${number}. The post has ${slides.length === 1 ? 'only slide 1' : `slides 1 to ${slides.length}`}.`,
    );
  });
}

/** Checks all that needs no request to the forum. */
async function checkRequest({ caption, firstComment, at }: EditRequest, now: number): Promise<Changes> {
  const { checkEditedText } = await import('../../domain/compose/text/edited-caption.ts');
  const changes: Changes = {};
  if (caption !== undefined) changes.caption = checkEditedText('caption', caption);
  if (changes.caption === '') throw new SettingsError('The caption is empty.');
  if (firstComment !== undefined) changes.firstComment = checkEditedText('first comment', firstComment);
  if (at !== undefined) changes.at = at === null ? undefined : checkChosenTime(at, now);
  return changes;
}

function describeRequest({ reset, caption, firstComment, slides, at }: EditRequest): Reason {
  const values = { caption, firstComment, slides, time: at };
  const parts = (['caption', 'firstComment', 'slides', 'time'] as const).flatMap((code) =>
    values[code] === undefined ? [] : { code },
  );
  const edited: Reason | false = parts.length > 0 && { code: 'edited', parts };
  if (reset) return withDetails({ code: 'editsReset' }, edited);
  if (edited) return edited;
  throw new SettingsError('Say what to change.');
}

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
 * refused for a person who was looking at a preview.
 */
export async function editJob(
  deps: ComposeJobDeps,
  job: Job,
  request: EditRequest,
  actor: Actor,
  shown?: Pick<ContentVersion, 'key'>,
): Promise<Job> {
  if (shown && isIn(job, 'publishing', 'published', 'removed'))
    throw new InvalidStateError('It has already gone out, so the edit was not saved.');
  requireState(job, 'edited', 'waiting', 'review', 'failed', 'published', 'removed');
  const description = describeRequest(request);
  const changes = await checkRequest(request, deps.clock.now());
  const current = await composeJob(deps, accountOfJob(deps.settings, job), job);
  if ('reason' in current)
    throw new InvalidStateError(`The post cannot be edited now. ${describeReason(current.reason)}`);

  const fingerprint = fingerprintPost(current.post, current.topic);
  const isOtherThanShown = shown !== undefined && shown.key !== current.content.key;
  if (request.slides) {
    if (isOtherThanShown && (job.content?.postFingerprint !== fingerprint || !job.edits)) {
      if (isIn(job, 'review')) await refreshReview(deps, job);
      else if (isIn(job, 'waiting', 'failed'))
        await saveJob(deps, withComposedPost({ ...job, leasedUntil: undefined }, current));
      throw new PostChangedError('Its slides may have other numbers now, so look at it again.');
    }
    changes.slides = toSlideIds(request.slides, current.unedited);
  }

  // An edit never accepts an author's change, so the edits stay tied to the version that the person first saw.
  const isUnsent = isIn(job, 'waiting', 'review', 'failed');
  const madeOn = (isUnsent && (job.edits?.madeOn ?? (isOtherThanShown && job.content?.postFingerprint))) || fingerprint;
  const edits = { ...(request.reset ? {} : job.edits), ...changes, madeOn };
  // The edit ends an attempt that is under way, which is no failure.
  const attempts = job.leasedUntil === undefined ? job.attempts : Math.max(0, job.attempts - 1);
  const edited = { ...job, attempts, edits: changesContent(edits) || edits.at !== undefined ? edits : undefined };
  const now = deps.clock.now();
  const effects = {
    hasUnseenChange: isOtherThanShown || madeOn !== fingerprint,
    changesTime: edited.edits?.at !== job.edits?.at,
    dropsTime: Boolean(request.reset) && request.at === undefined && (job.edits?.at ?? 0) > now,
  };
  const next = isIn(job, 'published', 'removed')
    ? edited
    : stateAfterEdit(withComposedPost(edited, withEdits(deps, edited, current, current.unedited)), effects, now);
  return saveAndEnqueue(deps, recordAction(actor, next, description, now));
}
