import { settle } from '../job/account.ts';
import { dueAt, type Job, publicationOf } from '../job/job.ts';
import { sendJob } from '../store/queue.ts';
import type { Bridge } from './bridge.ts';

export function logJob({ telemetry, settings }: Bridge, job: Job): void {
  const { state } = job.status;
  telemetry.log(state === 'failed' || state === 'held' ? 'error' : 'info', 'job', {
    job: job.id,
    account: settings.accounts.find(({ id }) => id === job.accountId)?.name,
    postId: job.postId,
    state,
    reason: job.reason,
  });
}

/** Writes a job's new state. Throws `Overtaken` if it was changed since it was read. */
export async function record<J extends Job>(bridge: Bridge, job: J): Promise<J> {
  const saved = await bridge.ledger.jobs.save(bridge.settings.alerts.forumGroup ? job : { ...job, alert: undefined });
  logJob(bridge, saved);
  return saved;
}

/** The index of due jobs lags, so whoever records a job that is already due sends it too. */
export async function recordAndSend<J extends Job>(bridge: Bridge, job: J): Promise<J> {
  const saved = await record(bridge, job);
  if ((dueAt(saved) ?? Number.POSITIVE_INFINITY) <= bridge.clock.now())
    await sendJob(bridge.queue, job.accountId, saved);
  return saved;
}

/**
 * Brings the account up to date with a job as it is stored: counts its publication and frees its slot.
 * Under a lease, the job's worker may be about to write an intent, so the slot stays.
 */
export async function settleAccount({ ledger, clock }: Bridge, job: Job): Promise<void> {
  if (job.leasedUntil !== undefined) return;
  const known = await ledger.account(job.accountId);
  if (settle(known, job, clock.now()) === known) return;
  // Before the slot is free, so that the next job's doubt cannot take this post for its own.
  const mediaId = publicationOf(job)?.mediaId;
  if (mediaId) await ledger.claim(mediaId, job.id);
  await ledger.accounts.change(known, (account) => settle(account, job, clock.now()));
}
