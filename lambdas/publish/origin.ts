import type { Bridge } from '../bridge/bridge.ts';
import { HOUR } from '../job/clock.ts';
import { isIn, type Job, type JobIn, jobId } from '../job/job.ts';
import { Setback } from '../job/setback.ts';
import { defer, dismiss, review } from '../job/transitions.ts';
import { entryOf, originKey, twinsOf } from '../rules/copies.ts';
import type { Draft } from './draft.ts';

const REMEMBERED = 100;

const hasComeToNothing = (job: Job) =>
  job.earlier.length === 0 && (isIn(job, 'failed') || (isIn(job, 'skipped') && !job.status.final));

function giveWay(job: JobIn<'waiting'>, twin: Job, isSure: boolean, now: number): Job {
  if (!isSure) {
    const why = `It may be a moderator’s copy of post ${twin.postId}, which has the same author and date.`;
    return review({ ...job, needsReview: why }, why, now);
  }
  const reason = `A moderator’s move copied it: it is the same post as ${twin.postId}.`;
  const mayYetFail = isIn(twin, 'waiting', 'review', 'publishing', 'held');
  return mayYetFail ? defer(job, now + HOUR, reason, now) : dismiss(job, reason, now);
}

/**
 * Lists a post under its author and date. If it stands there under another id, gives the job's next state instead.
 * A person who asks for the post overrules that.
 */
export async function claimOrigin(bridge: Bridge, job: JobIn<'waiting'>, draft: Draft): Promise<Job | undefined> {
  const { ledger, clock } = bridge;
  const key = originKey(job.accountId, draft.post);
  const origin = (await ledger.origins.get(key)) ?? { version: 0, key, posts: [] };
  const own = entryOf(draft.post, draft.body);
  const isListed = origin.posts.some(({ id }) => id === own.id);
  const twins = job.origin === 'person' ? [] : twinsOf(own, origin).filter(({ isSure }) => isSure || !job.approved);
  const replaced = [own.id];
  for (const { id, isSure } of twins) {
    const twin = await ledger.jobs.get(jobId(job.accountId, id));
    if (!twin || hasComeToNothing(twin)) replaced.push(id);
    // A listed post waits for no unsent one, so two can never wait for each other.
    else if (!isListed || !isIn(twin, 'waiting', 'review')) return giveWay(job, twin, isSure, clock.now());
  }

  // Written even if nothing changes, so that a twin cannot take the place of a job that is on its way again.
  const others = origin.posts.filter(({ id }) => !replaced.includes(id));
  if (await ledger.origins.trySave({ ...origin, posts: [...others, own].slice(-REMEMBERED) })) return undefined;
  throw new Setback('transient', 'Another post of the same author and date was being published.', { local: true });
}
