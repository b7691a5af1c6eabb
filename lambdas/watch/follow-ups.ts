import { mediaHostOf, type Workshop } from '../bridge/bridge.ts';
import { settleAccount } from '../bridge/record.ts';
import { GraphError, isBadToken } from '../instagram/errors.ts';
import { addComment, readPermalink } from '../instagram/live-posts.ts';
import { DAY } from '../job/clock.ts';
import type { FollowUp } from '../job/job.ts';
import { asSetback } from '../job/setback.ts';
import { SETTLE } from '../job/transitions.ts';
import { CLOCK_SKEW, identify } from '../job/verdict.ts';
import type { Tending } from './tending.ts';
import { hearWitnesses } from './witnesses.ts';
import { writeBack } from './write-back.ts';

/** False to be tried again later. */
type Step = (tending: Tending<Workshop>) => Promise<boolean>;

const GIVE_UP = 2 * DAY;

const strike = (tending: Tending, name: FollowUp) =>
  tending.change({ followUps: tending.job.status.followUps.filter((other) => other !== name) });

const STEPS: Record<FollowUp, Step> = {
  async mediaId(tending) {
    const { bridge, account, job } = tending;
    const { publication } = job.status;
    const { intent, at } = publication;
    if (publication.mediaId) return true;
    const { testimony, isAnotherInFlight } = await hearWitnesses(bridge, account, job, intent);
    const { sure, possible } = identify(intent, testimony, at);
    // If one of them is deleted later, the other is still not known to be ours.
    if (possible.length > 1) tending.change({ wasAmbiguous: true });
    // Once the list has settled, a lone post from that time is ours even if Instagram dropped its caption.
    const isSettled = testimony.askedAt > intent.deadline + SETTLE && !job.status.wasAmbiguous;
    const isLone = isSettled && possible.length === 1 && testimony.nameless.length === 0 && !possible[0]?.caption;
    const post = sure ?? (isLone ? possible[0] : undefined);
    const mayBeAnothers = isAnotherInFlight && testimony.askedAt < at + SETTLE + CLOCK_SKEW;
    if (!post || mayBeAnothers || !(await bridge.ledger.claim(post.id, job.id))) return false;
    tending.change({ publication: { ...publication, mediaId: post.id } });
    await tending.save();
    await settleAccount(bridge, tending.job);
    return true;
  },

  async permalink(tending) {
    const { publication } = tending.job.status;
    if (!publication.mediaId) return false;
    tending.change({
      publication: { ...publication, permalink: await readPermalink(tending.instagram, publication.mediaId) },
    });
    return true;
  },

  /** At most once: it is struck off before it is sent, and put back only after a definite refusal. */
  async firstComment(tending) {
    const { content, status } = tending.job;
    const { mediaId } = status.publication;
    if (!mediaId || !content?.firstComment) return false;
    strike(tending, 'firstComment');
    await tending.save();
    const outcome = await addComment(tending.instagram, mediaId, content.firstComment).catch(asSetback);
    if (typeof outcome === 'string') return true;
    // The relay also refuses the repeat of a request that it has carried out, so only Meta's own refusal is definite.
    const isUnsent = outcome instanceof GraphError ? isBadToken(outcome.fault) : outcome.detail.badToken;
    if (isUnsent) tending.change({ followUps: status.followUps });
    else tending.note(`The first comment may be missing. ${outcome.message}`);
    throw outcome;
  },

  writeBack,

  async cleanUp(tending) {
    const host = mediaHostOf(tending.bridge, tending.account);
    await Promise.all(tending.job.objects.map((key) => host.remove(key)));
    tending.job = { ...tending.job, objects: [] };
    return true;
  },

  /** A topic's webhook names no post, and a topic that has turned private cannot be asked for its posts. */
  async listUnderTopic({ bridge: { ledger }, job: { topicId: id, postId } }) {
    if (id === undefined) return true;
    await ledger.topics.change((await ledger.topics.get(String(id))) ?? { version: 0, id, postIds: [] }, (topic) =>
      topic.postIds.includes(postId) ? topic : { ...topic, postIds: [...topic.postIds, postId] },
    );
    return true;
  },
};

/** Each is retried on its own, and none can fail or repeat the publication. */
export async function runFollowUps(tending: Tending<Workshop>): Promise<void> {
  for (const name of tending.job.status.followUps) {
    if (await tending.attempt(name, () => STEPS[name](tending))) strike(tending, name);
  }
  const { followUps, publication } = tending.job.status;
  if (followUps.length === 0 || tending.now - publication.at < GIVE_UP) return;
  tending.note(`Given up after two days: ${followUps.join(', ')}.`);
  tending.change({ followUps: [] });
}
