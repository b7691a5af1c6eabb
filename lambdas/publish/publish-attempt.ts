import type { AccountState } from '../account/account-state.ts';
import { claimSlot, WAITING_FOR_TIME_SLOT } from '../account/claim-slot.ts';
import { BridgeError, toBridgeError } from '../errors/bridge-error.ts';
import { VersionConflictError } from '../errors/version-conflict-error.ts';
import { GraphError } from '../instagram/errors.ts';
import { hasAgreed } from '../job/consent.ts';
import { skipWithoutConsent } from '../job/consent-transitions.ts';
import { type Content, isSameVersion, visibleKeyOf } from '../job/content.ts';
import { isIn, type Job } from '../job/job.ts';
import { deadlineAfterCheck, isRecentCheck } from '../job/privacy-check.ts';
import { type Intent, isRepeatOf } from '../job/publication.ts';
import { markPublished, recordIntent } from '../job/publish-transitions.ts';
import { awaitsGates, scheduleOf } from '../job/queue-position.ts';
import { type ReviewReason, withoutNeededReview } from '../job/review.ts';
import { fingerprintPost, sourceOf } from '../job/source.ts';
import {
  defer,
  deferToAccount,
  requestReview,
  skip,
  skipPermanently,
  turnOf,
  type UnsentJob,
} from '../job/transitions.ts';
import { findUnusableUpload } from '../job/unusable-uploads.ts';
import { createInstagramClient, type PublisherDeps } from '../runtime/deps.ts';
import { saveJob } from '../runtime/save-job.ts';
import { findTimeSlotObstacle } from '../runtime/scheduled-queue.ts';
import type { Account } from '../settings/schema.ts';
import { SECOND } from '../time/clock.ts';
import { awaitAnswer } from './await-answer.ts';
import { composeJob } from './compose-job.ts';
import type { ComposedPost, NotPublishable } from './compose-post.ts';
import { consentCheckDelay } from './consent-check-delay.ts';
import { ContainerUploader, type PreparedContainer } from './container-uploader.ts';
import { handleFailure } from './handle-failure.ts';
import { callMediaPublish } from './media-publish.ts';
import { checkForMovedCopy } from './moved-copy-check.ts';
import { findReviewReason } from './review-check.ts';
import { checkTagChoice } from './tag-choice.ts';
import { withComposedPost, withDrawingHashes, withRuleSchedule } from './update-job-content.ts';

const CHECK_PROCESSING_EVERY = 30 * SECOND;

type Quota = NonNullable<AccountState['quota']>;

/** One attempt to publish a leased job. Each step either continues or returns the job's next state. */
export class PublishAttempt {
  #job: UnsentJob;

  constructor(
    private readonly deps: PublisherDeps,
    private readonly account: Account,
    private readonly accountState: AccountState,
    leased: UnsentJob,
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
    return isIn(stored, 'publishing') ? callMediaPublish(this.deps, this.account, stored) : stored;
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
      const upload = content && !(error instanceof GraphError) && findUnusableUpload(content, error);
      if (!upload || unusableUploads.some(({ fingerprint }) => fingerprint === upload.fingerprint)) throw error;
      this.#job = { ...this.#job, unusableUploads: [...unusableUploads, upload], containers: undefined };
      return this.#runWithUsableUploads();
    }
  }

  async #runUpToIntent(): Promise<Job> {
    const leased = this.#job;
    let current = await this.#composePost();
    if ('reason' in current) return this.#skipOrAwaitConsent(current);
    const { content, post } = current;
    this.#job = withComposedPost(withDrawingHashes(this.#job, this.deps.renderer), current);
    this.#job = withRuleSchedule(this.#job, current, this.#now);

    if (this.#job.previousPublications.some((publication) => isRepeatOf(publication, content, post.updatedAt))) {
      return skipPermanently(this.#job, 'This very content has been published before.', this.#now);
    }
    const reviewReason = await this.#findReviewReason(current);
    if (reviewReason) return requestReview(this.#job, reviewReason, this.#now);
    if (this.#job.lacksConsent) return this.#awaitAnswer(current);
    if (!isIn(this.#job, 'waiting') || !awaitsGates(leased)) {
      const review = withoutNeededReview(this.#job.review);
      return this.#returnToQueue('It no longer needs an approval or a consent.', { review });
    }
    const newWait = this.#findNewWait(leased);
    if (newWait) return this.#returnToQueue(newWait);

    const quota = await this.#readQuota();
    const container = await this.#upload(content);
    if (container.state === 'IN_PROGRESS') {
      const wait = { notBefore: this.#now + CHECK_PROCESSING_EVERY, waitingFor: 'processing' } as const;
      return defer(this.#job, wait, 'Instagram is processing the upload.', this.#now);
    }
    if (container.state === 'PUBLISHED') {
      const intent = this.#job.lastIntent ?? this.#createIntent(current, container.id);
      return markPublished(this.#job, intent, { at: this.#now }, 'An earlier try turned out to be live.', this.#now);
    }

    if (!isRecentCheck(current.readAt, this.#now)) {
      current = await this.#composePost();
      if ('reason' in current) return this.#skipOrAwaitConsent(current);
      const change = this.#findChangeSinceUpload(content, current);
      if (change) return this.#returnToQueue(change);
    }

    const asCopy = await checkForMovedCopy(this.deps, this.#job, current);
    if (asCopy) return asCopy;
    const obstacle = await this.#claimSlot(quota);
    if (obstacle) return deferToAccount(this.#job, obstacle, this.#now);
    return recordIntent(this.#job, this.#createIntent(current, container.id));
  }

  /** Why the job must wait again: its chosen time has not come, or today's rules give it another schedule. */
  #findNewWait(leased: Job): string | undefined {
    if ((this.#job.edits?.at ?? 0) > this.#now) return 'A person chose its time.';
    const schedule = scheduleOf(this.#job);
    if (schedule?.id === scheduleOf(leased)?.id) return undefined;
    return schedule ? WAITING_FOR_TIME_SLOT : 'Its rule has no schedule any more.';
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
  #findChangeSinceUpload(uploaded: Content, current: ComposedPost): string | undefined {
    if (current.unreadableExclusion && this.#job.review.state !== 'approved') return 'An exclusion cannot be read.';
    if (current.needsAnswer && !hasAgreed(this.#job, current.post.userId, uploaded))
      return 'The author’s consent was just withdrawn.';
    return isSameVersion(current.content, uploaded) ? undefined : 'The post was just edited.';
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

  #returnToQueue(reason: string, change: Partial<Pick<Job, 'review'>> = {}): Job {
    return defer({ ...this.#job, ...change }, turnOf(this.#job, this.#now), reason, this.#now);
  }

  /** A moved copy waits for its original, so that the author is not asked twice about one post. */
  async #awaitAnswer(composed: ComposedPost): Promise<Job> {
    const job = { ...this.#job, review: withoutNeededReview(this.#job.review) };
    const asCopy = isIn(job, 'waiting') && (await checkForMovedCopy(this.deps, job, composed));
    return asCopy || awaitAnswer(this.deps, job, composed);
  }

  async #skipOrAwaitConsent({ reason, consentRule, isRefused }: NotPublishable): Promise<Job> {
    if (isRefused) return skipWithoutConsent(this.#job, 'refused', reason, this.#now);
    const giveUpAt = this.#job.selectedAt + (consentRule?.maxWait ?? 0);
    if (!consentRule || this.#now >= giveUpAt) return skip(this.#job, reason, this.#now);
    const notBefore = Math.min(giveUpAt, this.#now + (await consentCheckDelay(this.deps, this.#job)));
    const wait = { notBefore, waitingFor: 'consent' } as const;
    return defer({ ...this.#job, lacksConsent: true, attempts: 0 }, wait, reason, this.#now);
  }

  async #readQuota(): Promise<Quota> {
    const quota = { ...(await createInstagramClient(this.deps, this.account).quota()), at: this.#now };
    if (quota.used < quota.total) return quota;
    await this.deps.ledger.changeAccount(this.account.id, (state) => ({ ...state, quota }));
    throw new BridgeError('quota', `Instagram’s quota of ${quota.total} posts in 24 hours is used up.`);
  }

  /** Checks the gates and takes the slot in one write. Returns the reason if that is not possible. */
  async #claimSlot(quota: Quota): Promise<string | undefined> {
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
    return {
      containerId,
      contentKey: visibleKeyOf(content),
      inputHash: content.inputHash,
      caption: content.caption,
      mediaType: content.slides.length > 1 ? 'CAROUSEL_ALBUM' : content.slides[0]?.kind === 'video' ? 'VIDEO' : 'IMAGE',
      at: this.#now,
      deadline: deadlineAfterCheck(readAt),
    };
  }
}
