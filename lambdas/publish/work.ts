import type { Workshop } from '../bridge/bridge.ts';
import { record, settleAccount } from '../bridge/record.ts';
import { SECOND } from '../job/clock.ts';
import { closedGate } from '../job/gates.ts';
import { dueAt, isIn, type Job, type JobIn } from '../job/job.ts';
import { defer, fail, hold, lease, MAX_ATTEMPTS } from '../job/transitions.ts';
import { TIMEOUT_SECONDS } from '../settings/names.ts';
import type { Account } from '../settings/schema.ts';
import { awaitsGates } from '../store/lanes.ts';
import { alertOfJob } from '../watch/alerts.ts';
import { tendPublished } from '../watch/chores.ts';
import { Attempt } from './attempt.ts';
import { settleDoubt } from './doubt.ts';

const LEASE = (TIMEOUT_SECONDS.publisher + 10) * SECOND;
/** The dispatcher's clock is not this function's. */
const EARLY = SECOND;

/** An attempt, then its doubt or its follow-ups, as far as they are due at once. */
export async function work(workshop: Workshop, account: Account, id: string): Promise<void> {
  const { ledger, clock, telemetry } = workshop;
  const stored = await ledger.jobs.get(id);
  if (!stored) return;
  const hasCome = (time: number | undefined) => time !== undefined && time <= clock.now() + EARLY;
  const isDue = (each: Job) => hasCome(dueAt({ ...each, alert: undefined }));

  await telemetry.about({ job: id, attempt: stored.attempts + 1 }, async () => {
    let job = stored;
    if (isDue(job) && isIn(job, 'waiting', 'review')) job = await attempt(workshop, account, job);
    if (isDue(job) && isIn(job, 'publishing')) job = await askWitnesses(workshop, account, job);
    await settleAccount(workshop, job);
    if (isDue(job) && isIn(job, 'published')) job = await tendPublished(workshop, account, job);
    if (job.leasedUntil === undefined && hasCome(job.alert?.dueAt)) await alertOfJob(workshop, account, job);
  });
}

async function attempt(workshop: Workshop, account: Account, job: JobIn<'waiting' | 'review'>): Promise<Job> {
  const { ledger, clock } = workshop;
  const now = clock.now();
  if (job.attempts >= MAX_ATTEMPTS) {
    const reason = `Gave up after ${MAX_ATTEMPTS} attempts. The last one crashed or ran out of time; see the logs.`;
    return record(workshop, fail(job, reason, now));
  }
  const leased = lease(job, now + LEASE);
  if (awaitsGates(job)) {
    const state = await ledger.account(account.id);
    const isBusy = state.slot && state.slot.job !== job.id;
    const reason = closedGate(account, state, now)?.reason ?? (isBusy && 'Another post is being published.');
    // Its due time stays, and with it its place in the line.
    if (reason) return record(workshop, defer(leased, job.status.dueAt, reason, now));
  }
  return new Attempt(workshop, account, await ledger.jobs.save(leased)).run();
}

async function askWitnesses(workshop: Workshop, account: Account, job: JobIn<'publishing'>): Promise<Job> {
  const now = workshop.clock.now();
  if (job.attempts > 2 * MAX_ATTEMPTS) {
    return record(workshop, hold(job, 'The post may be live, and each try to find out has crashed.', now));
  }
  return settleDoubt(workshop, account, await workshop.ledger.jobs.save(lease(job, now + LEASE)));
}
