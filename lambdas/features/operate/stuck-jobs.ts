import type { AccountState } from '../../domain/account/account-state.ts';
import { closedGate } from '../../domain/account/gates.ts';
import { nameOfPost } from '../../domain/job/describe-state.ts';
import { dueAt } from '../../domain/job/due.ts';
import type { Job } from '../../domain/job/job.ts';
import { awaitsGates } from '../../domain/job/queue-position.ts';
import { shortTime } from '../../domain/language/format-time.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { HOUR } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { maintenanceQueue } from '../../services/ledger/index-keys.ts';
import { listNextJobs } from '../queue/publishing-queue.ts';
import { readTimeSlotPlan } from '../queue/scheduled-queue.ts';

/** For `status`: finds jobs that should have moved and have not, whatever the cause. */

const OVERDUE_AFTER = HOUR;

/** When the job last had a reason to be processed. */
const dueSince = (job: Job) => Math.max(dueAt(job) ?? Number.POSITIVE_INFINITY, job.history.at(-1)?.at ?? 0);

async function findOverdueJob(deps: Deps, account: Account, state: AccountState): Promise<Job | undefined> {
  const { ledger, clock } = deps;
  const now = clock.now();
  const cutoff = now - OVERDUE_AFTER;
  const hasBeenOpen = !state.slot && !closedGate(account, state, now) && !closedGate(account, state, cutoff);
  const isPublishing = (state.lastPublishedAt ?? 0) > cutoff;
  const { due, keptClearUntil } = await readTimeSlotPlan(deps, account, state);
  const isRunning = hasBeenOpen && !isPublishing;
  const entries = [
    ...(isRunning ? due.filter(({ timeSlot }) => timeSlot.at <= cutoff).map(({ job }) => job) : []),
    ...(await ledger.list({ ...maintenanceQueue(account.id), to: cutoff }, { limit: 1 })),
    ...(isRunning && keptClearUntil === undefined ? await listNextJobs(deps, account.id, 1, true) : []),
  ];
  const jobs = await Promise.all(entries.map(({ id }) => ledger.jobs.get(id)));
  return jobs.find((job) => job && dueSince(job) <= cutoff);
}

export async function describeStuckJobs(deps: Deps, account: Account): Promise<string[]> {
  const state = await deps.ledger.account(account.id);
  const overdue = await findOverdueJob(deps, account, state);
  if (!overdue) return [];
  const since = shortTime(dueSince(overdue), timeZoneOf(deps.settings, account));
  const work = awaitsGates(overdue) ? 'to be published' : 'to be checked';
  return [
    `${nameOfPost(overdue)} has been due ${work} on "${account.name}" since ${since}. Check that the poller and the publisher run, and read their logs.`,
  ];
}
