import type { AccountState } from '../../domain/account/account-state.ts';
import { claimSlot } from '../../domain/account/claim-slot.ts';
import { needsReviewAfterRestore, reviewAfterRestore } from '../../domain/account/ledger-restore.ts';
import { BridgeError, toBridgeError, VersionConflictError } from '../../domain/errors.ts';
import { hasAgreed } from '../../domain/job/consent.ts';
import { type Content, isSameVersion } from '../../domain/job/content.ts';
import { hasHeard, raiseDoubt, stopForAuthorWords } from '../../domain/job/doubt.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { baselineOf } from '../../domain/job/live-change.ts';
import { deadlineAfterCheck, isRecentCheck } from '../../domain/job/privacy-check.ts';
import { describeForIntent, type Intent, isRepeatOf, listUnrepeatable } from '../../domain/job/publication.ts';
import { markPublished, recordIntent } from '../../domain/job/publish-transitions.ts';
import { awaitsGates, scheduleOf } from '../../domain/job/queue-position.ts';
import {
  LATE_AFTER,
  lastingReason,
  type ReviewReason,
  reviewFor,
  withoutNeededReview,
} from '../../domain/job/review.ts';
import { fingerprintPost, sourceOf } from '../../domain/job/source.ts';
import {
  defer,
  deferToAccount,
  requestReview,
  skipPermanently,
  turnOf,
  type UnsentJob,
} from '../../domain/job/transitions.ts';
import { leaveOutOrThrow, requirePictureOrChosenCard } from '../../domain/job/unusable-uploads.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { SECOND } from '../../domain/time.ts';
import { createInstagramClient, type PublisherDeps } from '../../services/deps.ts';
import { GraphError } from '../../services/instagram/errors.ts';
import { composeJob } from '../preview/compose-job.ts';
import type { ComposedPost, NotPublishable } from '../preview/compose-post.ts';
import { skipUnpublishable } from '../preview/skipped-job.ts';
import { withComposedPost, withDrawingHashes, withRuleSchedule } from '../preview/update-job-content.ts';
import { compareChangeCount, countChange } from '../queue/change-count.ts';
import { saveJob } from '../queue/save-job.ts';
import { findTimeSlotObstacle } from '../queue/scheduled-queue.ts';
import { awaitAnswer } from './await-answer.ts';
import { withCauses } from './check-approval.ts';
import { consentCheckDelay } from './consent-check-delay.ts';
import { ContainerUploader, type PreparedContainer } from './container-uploader.ts';
import { handleFailure } from './handle-failure.ts';
import type { Listen, Unheard } from './listen.ts';
import { deferUntilHeard } from './listen.ts';
import { adoptAfterRestore, adoptOwnPost, checkForForgottenPosts, listNewestPosts } from './live-post-check.ts';
import type { LivePost } from './live-posts-item.ts';
import { callMediaPublish } from './media-publish.ts';
import { checkForMovedCopy } from './moved-copy-check.ts';
import { findReviewReason } from './review-check.ts';
import { checkTagChoice } from './tag-choice.ts';

const CHECK_PROCESSING_EVERY = 30 * SECOND;

type Quota = NonNullable<AccountState['quota']>;

interface Outside {
  posts: LivePost[];
  state: AccountState;
  unheard: Unheard | undefined;
}

/** Waits for both, so that no work goes on after an error has ended the attempt. */
async function allSettledOrThrow<A, B>(first: Promise<A>, second: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([first, second]);
  return Promise.all([first, second]);
}

/** One attempt to publish a leased job. Each step either continues or returns the job's next state. */
export class PublishAttempt {
  #job: UnsentJob;

  constructor(
    private readonly deps: PublisherDeps,
    private readonly account: Account,
    private readonly accountState: AccountState,
    leased: UnsentJob,
    private readonly listen: Listen,
  ) {
    this.#job = leased;
  }

  /** Returns the job as it was last stored. */
  async run(): Promise<Job> {
    const next = await this.#runWithUsableUploads().catch((error: unknown) => {
      if (error instanceof VersionConflictError) throw error;
      return handleFailure(this.deps, this.#job, toBridgeError(error));
    });
    // If two workers have an intent, only the one whose write succeeds gets past this line.
    const stored = await saveJob(this.deps, next);
    if (!isIn(stored, 'publishing')) return stored;
    const counting = countChange(this.deps, this.account.id);
    return callMediaPublish(this.deps, this.account, stored).finally(() => counting);
  }

  get #now(): number {
    return this.deps.clock.now();
  }

  /** Starts again without an upload that cannot be drawn. Instagram's refusal of a drawn picture does not count. */
  async #runWithUsableUploads(): Promise<Job> {
    try {
      return await this.#runUpToIntent();
    } catch (error) {
      const { content, unusableUploads = [] } = this.#job;
      if (!content || error instanceof GraphError) throw error;
      const upload = leaveOutOrThrow(content, error);
      if (unusableUploads.some(({ fingerprint }) => fingerprint === upload.fingerprint)) throw error;
      this.#job = { ...this.#job, unusableUploads: [...unusableUploads, upload], containers: undefined };
      return this.#runWithUsableUploads();
    }
  }

  async #runUpToIntent(): Promise<Job> {
    const leased = this.#job;
    let current = await this.#composePost();
    if ('reason' in current) return (await this.#adoptAfterRestore()) ?? this.#skipOrAwaitConsent(current);
    const { content, post } = current;
    // The poller could not read this post, so it has not checked the date. The post may be an import.
    if (leased.title === '' && leased.origin === 'rule' && post.createdAt < leased.selectedAt - LATE_AFTER)
      this.#job = { ...this.#job, review: reviewFor({ code: 'late' }) };
    this.#job = withComposedPost(withDrawingHashes(this.#job, this.deps.renderer), current);
    this.#job = withRuleSchedule(this.#job, current, this.#now);

    const earlier = listUnrepeatable(this.#job.previousPublications, this.#job.mayRepeatRemoved);
    if (earlier.some((publication) => isRepeatOf(publication, content, post.updatedAt))) {
      return skipPermanently(this.#job, { code: 'publishedBefore' }, this.#now);
    }
    const adopted = await this.#adoptAfterRestore(current);
    if (adopted) return adopted;
    if (needsReviewAfterRestore(this.#job, this.accountState))
      return reviewAfterRestore(this.#job, this.accountState, this.#now);
    const doubted = this.#checkAuthorWords(current);
    if (doubted) return doubted;
    requirePictureOrChosenCard(content);
    const reviewReason = await this.#findReviewReason(current);
    if (reviewReason) return this.#requestReview(await withCauses(this.deps, reviewReason, leased, current), current);
    if (this.#job.lacksConsent) return this.#awaitAnswer(current);
    if (!isIn(this.#job, 'waiting') || !awaitsGates(leased)) {
      const review = withoutNeededReview(this.#job.review);
      return this.#returnToQueue({ code: 'needsNobody' }, { review });
    }
    const newWait = this.#findNewWait(leased);
    if (newWait) return this.#returnToQueue(newWait);

    const quota = await this.#readQuota();
    let [container, outside] = await allSettledOrThrow(this.#upload(content), this.#readOutside());
    if (container.state === 'IN_PROGRESS') {
      const wait = { notBefore: this.#now + CHECK_PROCESSING_EVERY, waitingFor: 'processing' } as const;
      return defer(this.#job, wait, { code: 'processing' }, this.#now);
    }
    if (container.state === 'PUBLISHED') {
      // A ledger that went back has forgotten the intent, which came at some time after the upload.
      const at = this.#job.containers?.at ?? this.#now;
      const intent = this.#job.lastIntent ?? { ...this.#createIntent(current, container.id), at };
      return markPublished(this.#job, intent, { at: this.#now }, { code: 'earlierTryIsLive' }, this.#now);
    }

    if (!isRecentCheck(current.readAt, this.#now)) {
      [current, outside] = await allSettledOrThrow(this.#composePost(), this.#readOutside(outside.posts));
      if ('reason' in current) return this.#skipOrAwaitConsent(current);
      const change = this.#findChangeSinceUpload(content, current);
      if (change) return this.#returnToQueue(change);
    }
    const stopped = await this.#checkOutside(outside, current);
    if (stopped) return stopped;

    const asCopy = await checkForMovedCopy(this.deps, this.#job, current);
    if (asCopy) return asCopy;
    const obstacle = await this.#claimSlot(quota);
    if (obstacle) return deferToAccount(this.#job, obstacle, this.#now);
    const baseline = baselineOf(current.post, current.topic, current.uploads, current.readAt);
    return recordIntent({ ...this.#job, baseline }, this.#createIntent(current, container.id));
  }

  #adoptAfterRestore(composed?: ComposedPost): Promise<Job | undefined> {
    return adoptAfterRestore(this.deps, this.account, this.accountState, this.#job, composed);
  }

  /** The author may have written to the bridge before the post had a job. */
  #checkAuthorWords({ authorWords, post }: ComposedPost): Job | undefined {
    const isUnheard = authorWords && authorWords.at >= post.createdAt && !hasHeard(this.#job, authorWords);
    return isUnheard ? stopForAuthorWords(this.#job, authorWords, this.#now) : undefined;
  }

  /** The person will look at the post from here on, so a later change must be shown. */
  #requestReview(reason: ReviewReason, composed: ComposedPost): Job {
    const job = withComposedPost({ ...this.#job, review: reviewFor(reason) }, composed);
    const isNewDoubt = reason.code === 'eventOver' && lastingReason(this.#job.review)?.code !== reason.code;
    return (isNewDoubt ? raiseDoubt : requestReview)(job, reason, this.#now);
  }

  /** Reads what the ledger may not know: the account's newest posts, the count beside it, and what people wrote. */
  async #readOutside(knownPosts?: LivePost[]): Promise<Outside> {
    const { deps, account } = this;
    const [posts, [state, unheard]] = await allSettledOrThrow(
      // A slow call to Instagram must not come between the privacy check and the intent.
      knownPosts ? Promise.resolve(knownPosts) : listNewestPosts(deps, account),
      allSettledOrThrow(compareChangeCount(deps, account.id), this.listen(deps, account, this.#job)),
    );
    return { posts, state, unheard };
  }

  async #checkOutside({ posts, state, unheard }: Outside, composed: ComposedPost): Promise<Job | undefined> {
    const adopted = await adoptOwnPost(this.deps, state, this.#job, posts, composed);
    if (adopted) return adopted;
    await checkForForgottenPosts(this.deps, state, posts);
    return unheard && deferUntilHeard(this.#job, unheard, this.#now);
  }

  /** Why the job must wait again: its chosen time has not come, or today's rules give it another schedule. */
  #findNewWait(leased: Job): Reason | undefined {
    if ((this.#job.edits?.at ?? 0) > this.#now) return { code: 'timeChosen' };
    const schedule = scheduleOf(this.#job);
    if (schedule?.id === scheduleOf(leased)?.id) return undefined;
    return schedule ? { code: 'timeSlot' } : { code: 'noSchedule' };
  }

  /** The job keeps its containers and files even after an error, so that a retry can reuse them. */
  #upload(content: Content): Promise<PreparedContainer> {
    const uploader = new ContainerUploader(this.deps, this.account, this.#job, content);
    return uploader.prepare().finally(() => {
      const notes = [...content.notes, ...(uploader.progress.containers.notes ?? [])];
      this.#job = { ...this.#job, ...uploader.progress, content: { ...content, notes } };
    });
  }

  /** Why the uploaded content must not be published any more, or undefined if it still may be. */
  #findChangeSinceUpload(uploaded: Content, current: ComposedPost): Reason | undefined {
    if (current.unreadableExclusion && this.#job.review.state !== 'approved') return { code: 'exclusionInDoubt' };
    if (current.needsAnswer && !hasAgreed(this.#job, current.post.userId, uploaded))
      return { code: 'consentJustWithdrawn' };
    if (this.#checkAuthorWords(current)) return { code: 'authorJustWrote' };
    return isSameVersion(current.content, uploaded) ? undefined : { code: 'justEdited' };
  }

  #composePost(): Promise<ComposedPost | NotPublishable> {
    return composeJob(this.deps, this.account, this.#job);
  }

  /** If a person chose the post by its tag, the job also gets the fingerprint of what they chose. */
  async #findReviewReason(composed: ComposedPost): Promise<ReviewReason | undefined> {
    const { post, topic } = composed;
    const choice = await checkTagChoice(this.deps, this.#job, composed);
    if (choice === 'changedSince') return { code: 'changedAfterChoice' };
    if (choice === 'chosen')
      this.#job = { ...this.#job, source: { ...sourceOf(post), fingerprint: fingerprintPost(post, topic) } };
    return findReviewReason(this.#job, composed, this.account, this.accountState, this.#now);
  }

  #returnToQueue(reason: Reason, change: Partial<Pick<Job, 'review'>> = {}): Job {
    return defer({ ...this.#job, ...change }, turnOf(this.#job, this.#now), reason, this.#now);
  }

  /** A moved copy waits for its original, so that the author is not asked twice about one post. */
  async #awaitAnswer(composed: ComposedPost): Promise<Job> {
    const job = { ...this.#job, review: withoutNeededReview(this.#job.review) };
    const asCopy = isIn(job, 'waiting') && (await checkForMovedCopy(this.deps, job, composed));
    return asCopy || awaitAnswer(this.deps, job, composed);
  }

  async #skipOrAwaitConsent(miss: NotPublishable): Promise<Job> {
    const { reason, consentRule } = miss;
    const giveUpAt = this.#job.selectedAt + (consentRule?.maxWait ?? 0);
    if (!consentRule || this.#now >= giveUpAt) return skipUnpublishable(this.account, this.#job, miss, this.#now);
    const notBefore = Math.min(giveUpAt, this.#now + (await consentCheckDelay(this.deps, this.#job)));
    const wait = { notBefore, waitingFor: 'consent' } as const;
    return defer({ ...this.#job, lacksConsent: true, attempts: 0 }, wait, reason, this.#now);
  }

  async #readQuota(): Promise<Quota> {
    const quota = { ...(await createInstagramClient(this.deps, this.account).quota()), at: this.#now };
    if (quota.used < quota.total) return quota;
    await this.deps.ledger.changeAccount(this.account.id, (state) => ({ ...state, quota }));
    throw new BridgeError('quota', `Instagram’s quota of ${quota.total} posts in 24 hours is used up.`, {
      reason: { code: 'instagramLimits' },
    });
  }

  /** Checks the gates and takes the slot in one write. Returns the reason if that is not possible. */
  async #claimSlot(quota: Quota): Promise<Reason | undefined> {
    // A time slot may have come near while the files were uploaded.
    let obstacle = await findTimeSlotObstacle(this.deps, this.account, this.accountState, this.#job);
    if (obstacle) return obstacle;
    await this.deps.ledger.changeAccount(this.account.id, (state) => {
      const claim = claimSlot(this.account, state, this.#job, this.#now);
      obstacle = 'obstacle' in claim ? claim.obstacle : undefined;
      return 'obstacle' in claim ? state : { ...claim.state, quota };
    });
    return obstacle;
  }

  #createIntent({ content, readAt }: ComposedPost, containerId: string): Intent {
    return { ...describeForIntent(content), containerId, at: this.#now, deadline: deadlineAfterCheck(readAt) };
  }
}
