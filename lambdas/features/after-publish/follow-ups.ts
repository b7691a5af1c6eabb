import { isSameCaption } from '../../domain/job/caption-hash.ts';
import type { FollowUp } from '../../domain/job/job.ts';
import { FIRST_COMMENT_KEY } from '../../domain/job/outbox.ts';
import { INSTAGRAM_CLOCK_SKEW, matchListedPosts, TIMESTAMP_ROUNDING } from '../../domain/job/publish-outcome.ts';
import { CONSISTENCY_WINDOW } from '../../domain/job/publish-transitions.ts';
import { queueComment } from '../../domain/job/queue-comment.ts';
import { addWarning } from '../../domain/job/warning.ts';
import { DAY } from '../../domain/time.ts';
import { type PublisherDeps, selectMediaHost } from '../../services/deps.ts';
import { readPermalink } from '../../services/instagram/live-posts.ts';
import { syncAccountWithJob } from '../queue/save-job.ts';
import { fetchPublishEvidence } from './publish-evidence.ts';
import type { PublishedJobContext } from './published-job-context.ts';
import { sendOutbox } from './send-outbox.ts';
import { writeBack } from './write-back.ts';

/** Returns false if the step must be tried again later. */
type Step = (context: PublishedJobContext<PublisherDeps>) => Promise<boolean>;

export const RETRY_FOLLOW_UPS_FOR = 2 * DAY;

const without = ({ job }: PublishedJobContext, name: FollowUp) => ({
  followUps: job.status.followUps.filter((other) => other !== name),
});

const STEPS: Record<FollowUp, Step> = {
  async mediaId(context) {
    const { deps, account, job } = context;
    const { publication } = job.status;
    const { intent, at } = publication;
    if (publication.mediaId) return true;
    const { evidence, isAnotherInFlight } = await fetchPublishEvidence(deps, account, job, intent);
    const { sure, possible } = matchListedPosts(intent, evidence, at);
    // Remember the ambiguity. If one candidate is deleted later, that does not prove that the other is ours.
    if (possible.length > 1) context.change({ wasAmbiguous: true });
    // After the consistency window, the only post from that time is ours, even if Instagram dropped its caption.
    const isListConsistent = evidence.askedAt > intent.deadline + CONSISTENCY_WINDOW && !job.status.wasAmbiguous;
    const isOnlyCandidate =
      isListConsistent &&
      possible.length === 1 &&
      evidence.captionHashesWithoutMediaId.length === 0 &&
      !possible[0]?.caption;
    const post = sure ?? (isOnlyCandidate ? possible[0] : undefined);
    const mayBelongToAnotherJob =
      isAnotherInFlight && evidence.askedAt < at + CONSISTENCY_WINDOW + INSTAGRAM_CLOCK_SKEW;
    if (!post || mayBelongToAnotherJob || !(await deps.ledger.claim(post.id, job.id))) return false;
    context.change({ publication: { ...publication, mediaId: post.id } });
    if (!post.caption) context.job = addWarning(context.job, { code: 'captionMissing' }, context.now);
    await context.save();
    await syncAccountWithJob(deps, context.job);
    return true;
  },

  async permalink(context) {
    const { publication } = context.job.status;
    if (!publication.mediaId) return false;
    context.change({
      publication: { ...publication, permalink: await readPermalink(context.instagram, publication.mediaId) },
    });
    return true;
  },

  async firstComment(context) {
    const { mediaId } = context.job.status.publication;
    const text = context.job.content?.firstComment;
    if (!mediaId || !text) return false;
    context.job = queueComment(context.job, { key: FIRST_COMMENT_KEY, text }, context.now);
    context.change(without(context, 'firstComment'));
    await sendOutbox(context);
    return true;
  },

  writeBack,

  /** Looks once more for the post of an earlier try, which was taken as not published. */
  async secondCopy(context) {
    const { deps, instagram, job, now } = context;
    const { firstTryAt, mediaId, intent, at } = job.status.publication;
    if (!mediaId || firstTryAt === undefined || now < at + CONSISTENCY_WINDOW) return false;
    for (const { id, caption } of await instagram.postsSince(
      firstTryAt - TIMESTAMP_ROUNDING,
      now + INSTAGRAM_CLOCK_SKEW,
    )) {
      if (id === mediaId || !isSameCaption(caption ?? '', intent.caption) || (await deps.ledger.claims.get(id)))
        continue;
      const permalink = await readPermalink(instagram, id);
      context.job = addWarning(context.job, { code: 'publishedTwice', permalink }, now);
    }
    return true;
  },

  async cleanUp(context) {
    const host = selectMediaHost(context.deps, context.account);
    await Promise.all(context.job.objects.map((key) => host.remove(key)));
    context.job = { ...context.job, objects: [] };
    return true;
  },

  /**
   * Indexes the post by topic. A topic webhook names no post, and the posts of a topic that became private cannot be
   * listed.
   */
  async listUnderTopic({ deps: { ledger }, job: { topicId: id, postId } }) {
    if (id === undefined) return true;
    await ledger.topics.change((await ledger.topics.get(String(id))) ?? { version: 0, id, postIds: [] }, (topic) =>
      topic.postIds.includes(postId) ? topic : { ...topic, postIds: [...topic.postIds, postId] },
    );
    return true;
  },
};

/**
 * Runs the steps that follow publishing. Each step is retried separately. No step can fail or repeat the publication.
 */
export async function runFollowUps(context: PublishedJobContext<PublisherDeps>): Promise<void> {
  for (const name of context.job.status.followUps) {
    if (await context.runTask(name, () => STEPS[name](context))) context.change(without(context, name));
  }
  const { followUps, publication } = context.job.status;
  if (followUps.length === 0 || context.now - publication.at < RETRY_FOLLOW_UPS_FOR) return;
  context.addNote({ code: 'followUpsGivenUp', names: followUps.join(', ') });
  context.change({ followUps: [] });
}
