import { instagramOf, mediaHostOf, type Workshop } from '../bridge/bridge.ts';
import { settleAccount } from '../bridge/record.ts';
import { DAY, HOUR, SECOND } from '../job/clock.ts';
import type { FollowUp, JobIn } from '../job/job.ts';
import { asSetback, messageOf } from '../job/setback.ts';
import { SETTLE, tend } from '../job/transitions.ts';
import { CLOCK_SKEW, identify } from '../job/verdict.ts';
import type { Account } from '../settings/schema.ts';
import { Overtaken } from '../store/ledger.ts';
import { hearWitnesses } from './witnesses.ts';

type Live = JobIn<'published'>;

/** The job with the follow-up's result, or undefined to try again later. */
type Step = (workshop: Workshop, account: Account, job: Live) => Promise<Live | undefined>;

const GIVE_UP = 2 * DAY;

const learn = (job: Live, found: { mediaId: string } | { permalink: string }) =>
  tend(job, { publication: { ...job.status.publication, ...found } });

const without = (job: Live, name: FollowUp) =>
  tend(job, { followUps: job.status.followUps.filter((other) => other !== name) });

const withNote = (job: Live, note: string): Live =>
  job.content ? { ...job, content: { ...job.content, notes: [...job.content.notes, note] } } : job;

const STEPS: Record<FollowUp, Step> = {
  async mediaId(workshop, account, job) {
    const { intent, at } = job.status.publication;
    const { testimony, isAnotherInFlight } = await hearWitnesses(workshop, account, job, intent);
    const { sure, possible } = identify(intent, testimony, at);
    // Once the list has settled, a lone post from that time is ours even if Instagram dropped its caption.
    const isSettled = testimony.askedAt > intent.deadline + SETTLE;
    const isLone = isSettled && possible.length === 1 && testimony.nameless.length === 0 && !possible[0]?.caption;
    const post = sure ?? (isLone ? possible[0] : undefined);
    const mayBeAnothers = isAnotherInFlight && testimony.askedAt < at + SETTLE + CLOCK_SKEW;
    if (!post || mayBeAnothers || !(await workshop.ledger.claim(post.id, job.id))) return undefined;
    const named = await workshop.ledger.jobs.save(learn(job, { mediaId: post.id }));
    await settleAccount(workshop, named);
    return named;
  },

  async permalink(workshop, account, job) {
    const { mediaId } = job.status.publication;
    return mediaId ? learn(job, { permalink: await instagramOf(workshop, account).permalink(mediaId) }) : undefined;
  },

  /** At most once: it is struck off before it is sent, and put back only after a definite refusal. */
  async firstComment(workshop, account, job) {
    const { mediaId } = job.status.publication;
    const message = job.content?.firstComment;
    if (!mediaId || !message) return undefined;
    const { jobs } = workshop.ledger;
    const struck = await jobs.save(without(job, 'firstComment'));
    const outcome = await instagramOf(workshop, account).comment(mediaId, message).catch(asSetback);
    if (typeof outcome === 'string') return struck;
    workshop.telemetry.log('warn', 'follow-up', { followUp: 'firstComment', error: outcome.message });
    if (!outcome.detail.badToken) return withNote(struck, `The first comment may be missing. ${outcome.message}`);
    await jobs.save({ ...job, version: struck.version, status: { ...job.status, dueAt: workshop.clock.now() + HOUR } });
    throw new Overtaken('The follow-ups wait for a good token.');
  },

  async cleanUp(workshop, account, job) {
    await Promise.all(job.objects.map((key) => mediaHostOf(workshop, account).remove(key)));
    return { ...job, objects: [] };
  },
};

/** A published job's follow-ups. Each is retried on its own, and none can fail or repeat the publication. */
export async function tendPublished(workshop: Workshop, account: Account, published: Live): Promise<Live> {
  const { ledger, clock, telemetry } = workshop;
  let job = published;
  for (const name of published.status.followUps) {
    const done = await STEPS[name](workshop, account, job).catch((error: unknown) => {
      if (error instanceof Overtaken) throw error;
      telemetry.log('warn', 'follow-up', { followUp: name, error: messageOf(error) });
    });
    if (done) job = without(done, name);
  }

  const now = clock.now();
  const age = now - job.status.publication.at;
  const followUps = age < GIVE_UP ? job.status.followUps : [];
  const dueAt = followUps.length > 0 ? now + Math.min(6 * HOUR, Math.max(10 * SECOND, age)) : undefined;
  return ledger.jobs.save(tend(job, { followUps, dueAt }));
}
