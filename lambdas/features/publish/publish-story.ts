import { BridgeError, VersionConflictError } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { type Content, isSameVersion, visibleKeyOf } from '../../domain/job/content.ts';
import { isIn, removalOf } from '../../domain/job/job.ts';
import { deadlineAfterCheck, isRecentCheck } from '../../domain/job/privacy-check.ts';
import type { Story } from '../../domain/job/publication.ts';
import { changePublication } from '../../domain/job/story.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import { backoff, DAY, MINUTE } from '../../domain/time.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { GraphError, isAmbiguousRefusal } from '../../services/instagram/errors.ts';
import { UnknownOutcomeError } from '../../services/instagram/instagram.ts';
import { deletePost } from '../../services/instagram/live-posts.ts';
import { isOffInstagram } from '../after-publish/delete-from-instagram.ts';
import { RETRY_FOLLOW_UPS_FOR } from '../after-publish/follow-ups.ts';
import type { PublishedJobContext } from '../after-publish/published-job-context.ts';
import { composeJob } from '../preview/compose-job.ts';
import { startRendering } from '../preview/render-slides.ts';
import { withPictureContainer } from './picture-container.ts';

/** Publishes the story that follows a post. It is sent at most once, and no error here stops the account. */

type Context = PublishedJobContext<PublisherDeps>;
type PendingStory = Extract<Story, { state: 'pending' }>;

/** Each attempt makes a container, and the feed's posts need Instagram's daily allowance of containers too. */
const MAX_STORY_ATTEMPTS = 5;
/** The five attempts are spread over about an hour and a half. */
const retryDelay = (attempts: number) => backoff(2 * attempts - 1, MINUTE, DAY);

const OUTCOME_UNKNOWN: Reason = { code: 'storyUnconfirmed' };

const setStory = (context: Context, story: Story | undefined) =>
  context.change({ publication: { ...context.job.status.publication, story } });

function dropStory(context: Context, reason: Reason | string): void {
  setStory(context, undefined);
  context.addNote(withDetails({ code: 'noStory' }, reason));
}

/**
 * `minGap`, `dailyLimit` and `hours` are for the feed, so they do not delay a story. While another job has the slot, a
 * story would confuse the count of used quota that shows whether that job's post is live.
 */
async function isAccountOpen({ deps, account }: Context): Promise<boolean> {
  const { pausedAt, stop, limited, slot } = await deps.ledger.account(account.id);
  return !slot && pausedAt === undefined && Math.max(stop?.until ?? 0, limited?.until ?? 0) <= deps.clock.now();
}

const hashStory = ({ inputHash, drawingHash, story, cover, slides }: Content) =>
  hashOf(inputHash, drawingHash, story?.title, story?.credit, cover?.fingerprint, slides[0]?.fingerprint);

/** A newer release may write another caption for an unchanged post. A story does not show the caption. */
const isSameStory = (current: Content, published: Content): boolean =>
  isSameVersion(current, published) ||
  (published.inputHash !== undefined && hashStory(current) === hashStory(published));

/** Returns the content if the post is public and as it was published. Otherwise the story is dropped, or must wait. */
async function checkPost(context: Context): Promise<{ content: Content; readAt: number } | undefined> {
  const { deps, account, job } = context;
  const current = await composeJob(deps, account, job);
  if ('reason' in current) return void dropStory(context, current.reason);
  const { content } = current;
  const isAsPublished = job.content && visibleKeyOf(job.content) === job.status.publication.intent.contentKey;
  // A new design matters only if a person has agreed to the old one.
  const wasShown = job.review.state === 'approved' || job.consent !== undefined;
  const drawingHash = wasShown ? content.drawingHash : job.content?.drawingHash;
  if (!isAsPublished || !job.content || !isSameStory({ ...content, drawingHash }, job.content))
    return void dropStory(context, { code: 'storyOutdated' });
  return current.unreadableExclusion && job.review.state !== 'approved' ? undefined : current;
}

async function drawStory(deps: PublisherDeps, content: Content) {
  const session = await startRendering(deps, { ...content, slides: content.slides.slice(0, 1) });
  return session.renderStory().finally(() => session.close());
}

/** The id is stored whatever else has happened to the job, because the story can be deleted only by its id. */
async function storeStoryId(context: Context, story: Story, mediaId: string): Promise<void> {
  setStory(context, story);
  const { deps, job, instagram } = context;
  const { containerId } = job.status.publication.intent;
  const stored = await deps.ledger.jobs.change(job, (current) => changePublication(current, containerId, { story }));
  // A person took the post down while the story was on its way.
  if (isIn(stored, 'removed') || removalOf(stored)?.deletes)
    await context.runTask('deleteStory', () => deletePost(instagram, mediaId));
  if (!isIn(stored, 'published') || stored.version !== job.version + 1)
    throw new VersionConflictError(`Job ${job.id} was changed while its story was sent.`);
  context.job = stored;
  await deps.ledger.changeAccount(job.accountId, (state) =>
    state.quota ? { ...state, quota: { ...state.quota, used: state.quota.used + 1 } } : state,
  );
}

async function sendStory(context: Context, containerId: string, deadline: number): Promise<void> {
  const story = { state: 'sent', deadline } as const;
  const outcome = await context.sendOnce(
    { publication: { ...context.job.status.publication, story } },
    () => context.instagram.publish({ containerId, deadline }),
    { isRefusal: (error) => !(error instanceof UnknownOutcomeError), note: () => OUTCOME_UNKNOWN },
  );
  if (outcome) await storeStoryId(context, { ...story, mediaId: outcome.mediaId }, outcome.mediaId);
}

function recordFailure(context: Context, pending: PendingStory, error: BridgeError): void {
  // The quota was read a moment ago, so the token works. Meta has no known code for an account that has no stories.
  if (error instanceof GraphError && isAmbiguousRefusal(error)) {
    dropStory(context, withDetails({ code: 'storyRefused' }, error.info.message));
  } else if (error.kind === 'permanent' || pending.attempts >= MAX_STORY_ATTEMPTS) {
    dropStory(context, context.deps.telemetry.redactor.clean(error.message));
  } else {
    setStory(context, {
      ...pending,
      notBefore: Math.max(pending.notBefore, context.now + (error.detail.retryAfter ?? 0)),
    });
  }
}

async function attemptStory(context: Context, story: PendingStory): Promise<void> {
  const { deps, account, instagram } = context;
  const quota = await instagram.quota();
  if (quota.used >= quota.total) return;
  if (await isOffInstagram(context, context.job.status.publication))
    return dropStory(context, { code: 'storyPostGone' });
  const first = await checkPost(context);
  if (!first) return;

  // The attempt counts from here, so that a story which crashes its function cannot do so for ever.
  const attempts = story.attempts + 1;
  const pending = { ...story, attempts, notBefore: context.now + retryDelay(attempts) };
  setStory(context, pending);
  await context.save();
  try {
    const picture = { file: await drawStory(deps, first.content), parameters: { media_type: 'STORIES' } };
    await withPictureContainer(deps, account, picture, async ({ id, state }) => {
      if (state === 'IN_PROGRESS') throw new BridgeError('transient', 'Instagram did not process the picture in time.');
      const checked = isRecentCheck(first.readAt, context.now) ? first : await checkPost(context);
      if (checked && (await isAccountOpen(context))) await sendStory(context, id, deadlineAfterCheck(checked.readAt));
    });
  } catch (error) {
    if (error instanceof BridgeError && context.job.status.publication.story?.state === 'pending')
      recordFailure(context, pending, error);
    throw error;
  }
}

export async function publishStory(context: Context): Promise<void> {
  const { story, at } = context.job.status.publication;
  // A crash can leave a story that was sent without its outcome.
  if (story?.state === 'sent' && !story.mediaId && context.now > story.deadline + 2 * MINUTE)
    context.addNote(OUTCOME_UNKNOWN);
  if (story?.state !== 'pending' || context.now < story.notBefore) return;
  if (story.attempts >= MAX_STORY_ATTEMPTS)
    return dropStory(context, { code: 'storyGivenUp', attempts: MAX_STORY_ATTEMPTS });
  if (context.now - at >= RETRY_FOLLOW_UPS_FOR) return dropStory(context, { code: 'storyTooLate' });
  if (await isAccountOpen(context)) await attemptStory(context, story);
}
