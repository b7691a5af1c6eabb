import { BridgeError, InvalidStateError } from '../../domain/errors.ts';
import type { Post } from '../../domain/forum.ts';
import { type Actor, hasActedOn } from '../../domain/job/actor.ts';
import { attributeTo } from '../../domain/job/change-status.ts';
import { hasAgreed } from '../../domain/job/consent.ts';
import type { Content } from '../../domain/job/content.ts';
import { describeState } from '../../domain/job/describe-state.ts';
import { applyEdits, changesContent } from '../../domain/job/edits.ts';
import {
  isIn,
  type Job,
  type JobIn,
  jobId,
  listAllPublications,
  publicationOf,
  removalOf,
} from '../../domain/job/job.ts';
import { noticeOf } from '../../domain/job/notice.ts';
import { summarizePost, withPostSummary } from '../../domain/job/post-change.ts';
import { isRepeatOf, listUnrepeatable } from '../../domain/job/publication.ts';
import { type ReviewReason, reviewFor } from '../../domain/job/review.ts';
import { fingerprintPost, isSamePost, sourceOf } from '../../domain/job/source.ts';
import { createJob, reopen, turnOf } from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import { createStateError } from '../../domain/refusals.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { ImportLog } from '../discover/import-log.ts';
import { type ComposedPost, composePost, type NotPublishable } from '../preview/compose-post.ts';
import { scheduleOfPost } from '../preview/update-job-content.ts';
import { saveAndEnqueue, syncAccountWithJob } from '../queue/save-job.ts';
import { checkChosenTime } from './chosen-time.ts';

export interface RequestOptions {
  /** Publish a post again after it has changed, or after it was taken down. */
  again?: boolean | undefined;
  /** The chosen time. */
  at?: number | undefined;
  /** For a mention on the forum: the exclusions apply, the post goes to review, and its thread reports any outcome. */
  isSuggestion?: boolean | undefined;
  /** Why a suggestion is in review. Default: a moderator mentioned the bot, or asked for the post again. */
  reviewReason?: ReviewReason | undefined;
}

/** Whether a suggestion may start the job again. */
export const isOpenToSuggestion = (job: Job): boolean =>
  isIn(job, 'skipped', 'failed') || (isIn(job, 'waiting') && job.review.state !== 'approved');

/** Whether `requestPost` refused the post itself, so that trying again cannot help. */
export const isRequestRefusal = (error: unknown): error is Error =>
  error instanceof InvalidStateError || (error instanceof BridgeError && error.kind === 'permanent');

/** A missing consent does not refuse the request. The job waits for it. */
function requirePublishable(composed: ComposedPost | NotPublishable) {
  if (!('reason' in composed)) return composed;
  const { reason, visible, consentRule } = composed;
  if (!visible || !consentRule) throw createStateError(reason);
  return { ...visible, rule: consentRule, content: undefined, overruled: undefined, missingConsent: reason };
}

type RequestedPost = ReturnType<typeof requirePublishable>;

/** A skipped post is selected anew, so its likes are counted again. */
const keptLikesOf = (job: Job | undefined) =>
  job && (!isIn(job, 'skipped') || job.review.state === 'approved') ? job.likes : undefined;

const RESTARTABLE_STATES = ['waiting', 'skipped', 'failed', 'published', 'removed'] as const;

/** Throws unless a request may start this job again. */
function requireRestartable(
  job: Job,
  again: boolean | undefined,
): asserts job is JobIn<(typeof RESTARTABLE_STATES)[number]> {
  if (!isIn(job, ...RESTARTABLE_STATES)) throw createStateError(describeState(job));
  if (publicationOf(job) && !again) {
    throw createStateError({ code: 'requestNeedsAgain', postId: job.postId });
  }
  // Starting the job again would cancel a deletion that is under way.
  const removal = removalOf(job);
  if (removal?.deletes && !removal.isRefused) throw createStateError({ code: 'cannotPublishAgain' });
}

/** Throws if the content repeats a publication that it must differ from. Returns whether it repeats another one. */
function checkForRepeat(job: Job, content: Content, post: Post, mayRepeatRemoved?: boolean): boolean {
  const repeated = listAllPublications(job).filter((each) => isRepeatOf(each, content, post.updatedAt));
  if (listUnrepeatable(repeated, mayRepeatRemoved).length > 0)
    throw createStateError({ code: 'requestIsRepeat', postId: post.id });
  return repeated.length > 0;
}

/** The person has seen the post as it is now. So, apart from a suggestion, only the rule can still ask for a review. */
function chooseReview(
  existing: Job | undefined,
  { rule }: RequestedPost,
  content: Content | undefined,
  { again, isSuggestion, reviewReason = { code: again ? 'askedAgain' : 'mentioned' } }: RequestOptions,
): Job['review'] {
  if (isSuggestion) return reviewFor(reviewReason);
  if (existing?.review.state === 'approved' && existing.review.contentKey === content?.key) return existing.review;
  return reviewFor(rule.approval ? { code: 'approvalRule' } : undefined);
}

/** Edits that were made on an earlier version of the post keep its fingerprint, so they still send the job to review. */
function chooseEdits(existing: Job | undefined, fingerprint: string, at: number | undefined): Job['edits'] {
  const edits = { madeOn: fingerprint, ...(changesContent(existing?.edits) && existing?.edits), at };
  return changesContent(edits) || at !== undefined ? edits : undefined;
}

/** The person has seen the post as it is now, but not how a change bears on the job's earlier edits. */
function seenPost(existing: Job | undefined, current: RequestedPost): Pick<Job, 'post' | 'postBeforeChange'> {
  const summary = 'uploads' in current ? summarizePost(current.post, current.topic, current.uploads) : undefined;
  const kept = summary && existing && changesContent(existing.edits) ? withPostSummary(existing, summary) : undefined;
  return { post: summary, postBeforeChange: kept?.postBeforeChange };
}

function describeRequest(current: RequestedPost): Reason {
  const why =
    'missingConsent' in current
      ? current.missingConsent
      : current.overruled && withDetails({ code: 'overruled' }, current.overruled);
  return withDetails({ code: 'requested' }, why);
}

/** Queues one post without the rules' selection and delay. The privacy check, consent, approval and the gates still apply. */
export async function requestPost(
  deps: Deps,
  account: Account,
  postId: number,
  actor: Actor,
  options: RequestOptions = {},
): Promise<Job> {
  const { again, at, isSuggestion } = options;
  if (at !== undefined) checkChosenTime(at, deps.clock.now());
  const jobs = await deps.ledger.jobsOfPost(account.id, postId);
  const keptLikes = keptLikesOf(jobs.at(-1));
  const selector = isSuggestion ? 'suggestion' : 'request';
  const current = requirePublishable(await composePost(deps, account, postId, selector, keptLikes));
  const { post, topic } = current;
  const fingerprint = fingerprintPost(post, topic);
  const existing = jobs.findLast((each) => isSamePost(each, post, topic.title));
  // A second worker may have carried out the same command while this one composed the post.
  if (existing && hasActedOn(actor, existing)) return existing;
  if (existing) requireRestartable(existing, again);
  const content = current.content && existing ? applyEdits(current.content, existing, fingerprint) : current.content;
  const allowsRepeat = again || existing?.mayRepeatRemoved;
  const isRepeat = existing && content && checkForRepeat(existing, content, post, allowsRepeat);
  // A post that was taken down comes back unchanged only after a new approval, which a suggestion always gets.
  const mayRepeatRemoved = (allowsRepeat && (isSuggestion || isRepeat)) || undefined;
  // After a crash, the account may not have counted the job's publication yet.
  if (existing && publicationOf(existing)) await syncAccountWithJob(deps, existing);

  const now = deps.clock.now();
  const lacksConsent =
    !content || ('needsAnswer' in current && current.needsAnswer && !hasAgreed(existing ?? {}, post.userId, content));
  const choice = {
    origin: 'person',
    source: { ...sourceOf(post), fingerprint },
    review: isRepeat ? reviewFor({ code: 'askedAgain' }) : chooseReview(existing, current, content, options),
    edits: chooseEdits(existing, fingerprint, at),
    keepsExclusions: isSuggestion,
    mayRepeatRemoved,
    ...seenPost(existing, current),
    likes: (existing && keptLikes) ?? { count: post.likes, at: now },
    schedule: scheduleOfPost(current, Math.min(existing?.schedule?.readyAt ?? now, now)),
    lacksConsent: lacksConsent || undefined,
    // A backfill job's place is its post's date, which would put it before every other job.
    queuedAt: existing && existing.origin !== 'backfill' ? existing.queuedAt : now,
  } as const;
  const about = { accountId: account.id, postId, topicId: topic.id, title: topic.title, username: post.username };
  const reason = describeRequest(current);
  const job = existing
    ? reopen({ ...existing, ...about, ...choice }, reason, now, lacksConsent ? turnOf(choice, now) : undefined)
    : createJob({ id: jobId(account.id, postId, jobs.length), ...about, ...choice }, turnOf(choice, now), reason, now);
  const requested = { ...job, lacksConsent: choice.lacksConsent };
  const thread = isSuggestion && content ? { told: noticeOf(requested) ?? '' } : job.thread;
  const saved = await saveAndEnqueue(deps, attributeTo(actor, { ...requested, thread }, now));

  const imports = new ImportLog(deps.ledger);
  imports.remove(account.id, postId);
  await imports.save();
  return saved;
}
