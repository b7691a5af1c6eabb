import { VersionConflictError } from '../../domain/errors.ts';
import type { Post } from '../../domain/forum.ts';
import type { JobIn } from '../../domain/job/job.ts';
import { isIn, type Job, jobId } from '../../domain/job/job.ts';
import { lastingReason, reviewFor } from '../../domain/job/review.ts';
import { scheduleFor } from '../../domain/job/schedule.ts';
import { fingerprintPost, isSamePost, sourceOf } from '../../domain/job/source.ts';
import { createJob, type NewJob, reopen, turnOf, type Wait } from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Account, Rule } from '../../domain/settings/schema.ts';
import { MINUTE, SECOND } from '../../domain/time.ts';
import type { FeedRow } from '../../services/discourse/responses.ts';
import { saveAndEnqueue, saveJob } from '../queue/save-job.ts';
import { countLikes, evaluatePost, type SelectionOptions } from './evaluate-post.ts';
import type { PollRun } from './poll-run.ts';
import { UNTAGGED_POST_ITEM } from './untagged-post.ts';

/** Backfill jobs that need a review are spread out, so that they do not delay the reviews of new posts. */
const BETWEEN_REVIEWS = 12 * SECOND;

const READ_AGAIN_AFTER = MINUTE;

/** A backfill goes out in the order in which its posts were written, and by id within one second. */
const backfillPlace = ({ id, createdAt }: Post): number => Math.max(0, createdAt - (createdAt % 1000)) + (id % 1000);

async function buildJob(
  run: PollRun,
  account: Account,
  row: FeedRow,
  rule: Rule | undefined,
  options: SelectionOptions,
  id: string,
): Promise<JobIn<'waiting'>> {
  const now = run.deps.clock.now();
  const { origin, needsReview, untaggedAt, pick } = options;
  const { id: postId, post, title = '', categoryId } = row;
  const wasRestricted = (post && (await run.forum.categories(categoryId)).isRestricted(categoryId)) || undefined;
  const selection: NewJob = {
    id,
    accountId: account.id,
    postId,
    topicId: post?.topicId,
    title,
    username: post?.username ?? '',
    origin,
    source: post && { ...sourceOf(post), untaggedAt, wasRestricted },
    review: reviewFor(needsReview ?? (rule?.approval ? { code: 'approvalRule' } : undefined)),
    // The author is asked at once, and not when the post's turn has come.
    lacksConsent: (rule?.askConsent && origin !== 'backfill') || undefined,
    queuedAt: post && origin === 'backfill' ? Math.min(now, backfillPlace(post)) : now,
    schedule: rule && scheduleFor(rule, pick?.at ?? (origin === 'backfill' ? now : now + rule.delay)),
    likes: post && countLikes(post, options, now),
  };
  const turn = turnOf(selection, now);
  // The publisher applies the rules, and finds out whether the post or the whole forum is broken.
  if (!post || !rule) {
    const notBefore = now + Math.max(READ_AGAIN_AFTER, ...account.rules.map(({ delay }) => delay));
    return createJob(selection, { notBefore, waitingFor: 'retry' }, { code: 'unread' }, now);
  }

  const waitUntil = (notBefore: number): Wait => (notBefore > now ? { notBefore, waitingFor: 'delay' } : turn);
  if (origin !== 'backfill') {
    const reason: Reason = rule.delay > 0 ? { code: 'inDelay' } : { code: 'selected' };
    const job = pick
      ? createJob(selection, turn, { code: 'picked' }, now)
      : createJob(selection, waitUntil(now + rule.delay), reason, now);
    // The consent is checked before the job joins its schedule's queue, so that the author has time to give it.
    return rule.schedule && rule.needsConsent && !rule.approval ? { ...job, lacksConsent: true } : job;
  }
  if (selection.review.state === 'notNeeded') return createJob(selection, turn, { code: 'backfilled' }, now);
  const notBefore = now + (await run.backlog(account.id)).all * BETWEEN_REVIEWS;
  return createJob(selection, { notBefore, waitingFor: 'delay' }, { code: 'backfilled' }, now);
}

/**
 * Whether a job was skipped as private, and is still in a restricted category. Only its own check may start it again,
 * because that knows whether `allowPrivate` was added later. A new tag is a new choice.
 */
export async function isStillPrivate(
  run: PollRun,
  job: Job,
  { categoryId }: FeedRow,
  options: SelectionOptions,
): Promise<boolean> {
  if (!['notPublic', 'noPrivateRule', 'loginRequired'].includes(job.reason.code) || options.untaggedAt !== undefined)
    return false;
  return (await run.forum.categories(categoryId)).isRestricted(categoryId);
}

/** The existing job, started again as `selected` says. Undefined if the job must stay as it is. */
function reopenSkipped(
  existing: Job,
  selected: JobIn<'waiting'>,
  { reopens, untaggedAt }: SelectionOptions,
): Job | undefined {
  if (!reopens || !isIn(existing, 'skipped')) return undefined;
  const { final, isRejected } = existing.status;
  const isTaggedAgain = isRejected && untaggedAt !== undefined && untaggedAt >= (existing.history.at(-1)?.at ?? 0);
  if (final && !isTaggedAgain) return undefined;

  const keptReview =
    existing.review.state === 'approved' || lastingReason(existing.review) ? existing.review : selected.review;
  const review = isTaggedAgain ? reviewFor({ code: 'taggedAgain' }) : keptReview;
  // A new tag is a new choice, and the rule's. Otherwise the earlier choice and its fingerprint still apply.
  const { origin, source: chosen } = untaggedAt === undefined ? existing : selected;
  // A draft has a new date once it is published. With its old date, a new title would make it look like another post.
  const source = chosen && { ...chosen, createdAt: selected.source?.createdAt ?? chosen.createdAt };
  const { schedule, lacksConsent } = selected;
  const reopened = reopen(
    { ...existing, origin, review, source },
    selected.reason,
    selected.selectedAt,
    selected.status,
  );
  // An approval is for the rule and the caption that the earlier count gave. A pick must say that it is one.
  const keepsLikes = review.state === 'approved' && selected.likes?.pickedFor === existing.likes?.pickedFor;
  const likes = (keepsLikes ? existing.likes : undefined) ?? selected.likes;
  return { ...reopened, schedule, likes, lacksConsent };
}

/** Remembers a new topic's text, in case it gets a rule's tag later. */
async function rememberUntagged({ deps }: PollRun, { rules }: Account, { post, title = '' }: FeedRow): Promise<void> {
  if (post?.number !== 1 || post.raw === undefined || rules.every(({ tags }) => tags.length === 0)) return;
  const fingerprint = fingerprintPost(post, { title });
  await deps.ledger
    .store(UNTAGGED_POST_ITEM)
    .trySave({ version: 0, postId: post.id, fingerprint, at: deps.clock.now() });
}

/**
 * A published draft has a new date. With its old date, a new title would make it look like another post. If the title is
 * new already, this also ends an attempt that is under way. Returns false if the job has changed meanwhile.
 */
async function recordNewDate({ deps }: PollRun, job: Job, { post, title = job.title }: FeedRow): Promise<boolean> {
  const { source } = job;
  if (!post || !source || source.createdAt >= post.createdAt) return true;
  if (job.leasedUntil !== undefined && title === job.title) return true;
  return (await deps.ledger.jobs.trySave({ ...job, source: { ...source, createdAt: post.createdAt } })) !== undefined;
}

export interface EnqueueOutcome {
  result: 'notSelected' | 'alreadySaved' | 'saved' | 'backlogFull';
  tags: string[] | undefined;
}

/** Saves a job if a rule selects the post. Calling this twice for one post is harmless. */
export async function enqueueIfMatched(
  run: PollRun,
  account: Account,
  row: FeedRow,
  options: SelectionOptions,
): Promise<EnqueueOutcome> {
  const { deps } = run;
  const { rule, tags, isImport } = await evaluatePost(run, account, row, options);
  const { post, title } = row;
  if (post && !rule) {
    if (isImport && !(await deps.ledger.newestJob(account.id, post.id))) run.imports.add(account.id, post.id);
    if (tags && options.origin === 'rule') await rememberUntagged(run, account, row);
    return { result: 'notSelected', tags };
  }

  const jobs = await deps.ledger.jobsOfPost(account.id, row.id);
  const existing = jobs.findLast((each) => !post || isSamePost(each, post, title));
  const selected = await buildJob(run, account, row, rule, options, jobId(account.id, row.id, jobs.length));
  const staysPrivate = existing && (await isStillPrivate(run, existing, row, options));
  const job = existing ? !staysPrivate && reopenSkipped(existing, selected, options) : selected;
  if (!job) {
    const isRecorded = !existing || (await recordNewDate(run, existing, row));
    return isRecorded ? { result: 'alreadySaved', tags } : enqueueIfMatched(run, account, row, options);
  }
  if (!options.hasSpace && !(await run.hasBacklogSpace(account.id, options.origin)))
    return { result: 'backlogFull', tags };

  // Unless the queue is empty, the dispatcher sends the job when its turn has come.
  const waitsItsTurn = options.origin === 'backfill' || (await run.hasQueuedJobs(account.id));
  try {
    run.countRecorded(await (waitsItsTurn ? saveJob : saveAndEnqueue)(deps, job));
    // Only a backfill or a sweep selects a post that the feed has passed over.
    if (options.origin === 'backfill' || options.reopens) run.imports.remove(account.id, row.id);
    return { result: 'saved', tags };
  } catch (error) {
    if (error instanceof VersionConflictError) return { result: 'alreadySaved', tags };
    throw error;
  }
}
