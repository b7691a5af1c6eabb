import { instagramOf, type Workshop } from '../bridge/bridge.ts';
import { logJob, record } from '../bridge/record.ts';
import { isContainerGone } from '../instagram/errors.ts';
import { Doubt } from '../instagram/instagram.ts';
import { SECOND } from '../job/clock.ts';
import { type Intent, isIn, type Job, type JobIn, publicationOf } from '../job/job.ts';
import { asSetback } from '../job/setback.ts';
import { goLive, withdraw } from '../job/transitions.ts';
import type { Account } from '../settings/schema.ts';
import { absorb, burdenAccount, logSetback } from './setbacks.ts';

const STORE_TRIES = 4;
/** For the witnesses to catch up, where they are quick. */
const BEFORE_ASKING = 2 * SECOND;

/** Calls `media_publish`, once, for the intent that this worker has just written. */
export async function send(workshop: Workshop, account: Account, job: JobIn<'publishing'>): Promise<Job> {
  const { clock } = workshop;
  const outcome = await instagramOf(workshop, account).publish(job.status.intent).catch(asSetback);
  if (typeof outcome === 'string') return storeMediaId(workshop, job, outcome);

  if (outcome instanceof Doubt) {
    logSetback(workshop, outcome);
    const { answer } = outcome;
    if (answer.kind === 'account' || answer.detail.retryAfter) await burdenAccount(workshop, job, answer);
    await clock.sleep(BEFORE_ASKING);
    return { ...job, lastAnswer: outcome.message, ...(isContainerGone(answer.fault) && { containers: undefined }) };
  }
  // If another worker has taken up the doubt meanwhile, this write fails and the witnesses decide.
  return record(workshop, await absorb(workshop, withdraw(job, outcome.message, clock.now()), outcome));
}

function withMediaId(job: Job, intent: Intent, mediaId: string, now: number): Job {
  const isThisOne = (other: { intent: Intent }) => other.intent.containerId === intent.containerId;
  if (job.earlier.some(isThisOne)) {
    return { ...job, earlier: job.earlier.map((past) => (isThisOne(past) ? { ...past, mediaId } : past)) };
  }
  const known = publicationOf(job);
  if (known?.mediaId || isIn(job, 'removed')) return job;
  return goLive(job, intent, { mediaId, at: known?.at ?? now }, 'Published.', now);
}

/** The id is a fact, so it is written over whatever else has happened to the job. */
async function storeMediaId(workshop: Workshop, job: JobIn<'publishing'>, mediaId: string): Promise<Job> {
  const { ledger, clock, telemetry } = workshop;
  const now = clock.now();
  for (let tries = 1; ; tries++) {
    try {
      const stored = await ledger.jobs.change(job, (current) => withMediaId(current, job.status.intent, mediaId, now));
      logJob(workshop, stored);
      telemetry.metric('TimeToPublish', (now - job.selectedAt) / SECOND);
      return stored;
    } catch (error) {
      if (tries === STORE_TRIES) throw error;
      await clock.sleep(tries * SECOND);
    }
  }
}
