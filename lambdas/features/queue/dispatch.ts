import type { AccountState } from '../../domain/account/account-state.ts';
import { availableCapacity } from '../../domain/account/gates.ts';
import {
  isCommentScanDue,
  isLinkPageDue,
  isOldPostsRoundDue,
  isReportDue,
  isWaitingJobsRoundDue,
} from '../../domain/account/periodic-tasks.ts';
import { dueAt } from '../../domain/job/due.ts';
import { isIn } from '../../domain/job/job.ts';
import { awaitsGates, holdsTurn, isChosenTimePosition } from '../../domain/job/queue-position.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { maintenanceQueue } from '../../services/ledger/index-keys.ts';
import { enqueueJob } from '../../services/queue.ts';
import { compareChangeCount } from './change-count.ts';
import { listNextJobs } from './publishing-queue.ts';
import { readTimeSlotPlan, releaseFromUnknownSchedules } from './scheduled-queue.ts';
import { stepThroughWaitingJobs } from './waiting-jobs-round.ts';

/** Each maintenance job makes requests to the forum or Instagram. */
const MAX_MAINTENANCE_JOBS = 10;
/** A job whose delay or backoff is over only moves to the publishing queue, so more of those are sent. */
const MAX_EXPIRED_TIMERS = 100;

/** Sends as many jobs as could pass the account's gates, in the order of the queue. */
export async function dispatchPublishing(
  deps: Deps,
  account: Account,
  state: AccountState,
  searchesBackfill = true,
): Promise<void> {
  const { ledger, queue, clock } = deps;
  const capacity = availableCapacity(account, state, clock.now());
  if (capacity <= 0) return;
  const { due, keptClearUntil, jobs } = await readTimeSlotPlan(deps, account, state);
  const next = await listNextJobs(deps, account.id, capacity, searchesBackfill);
  const chosen = next.filter(({ order }) => isChosenTimePosition(order));
  // A job with a chosen time goes before a time slot, which stays open for the next run.
  const scheduled = chosen.length > 0 ? [] : due.flatMap(({ job }) => jobs.find(({ id }) => id === job.id) ?? []);
  for (const job of scheduled.slice(0, capacity)) await enqueueJob(queue, account.id, job);

  const entries = keptClearUntil === undefined ? next.slice(0, Math.max(0, capacity - scheduled.length)) : chosen;
  const first = entries[0] && (await ledger.jobs.get(entries[0].id));
  if (first && holdsTurn(first)) {
    if ((dueAt(first) ?? 0) <= clock.now()) await enqueueJob(queue, account.id, first);
    return;
  }
  for (const entry of entries) await enqueueJob(queue, account.id, entry);
}

/** Sends the check of the account's token, if that is due. */
export async function dispatchAccountCheck({ queue, clock }: Deps, state: AccountState): Promise<void> {
  const { id: accountId, version, checkAt } = state;
  if (checkAt > clock.now()) return;
  const minute = Math.floor(clock.now() / MINUTE);
  await queue.send({ kind: 'account', accountId }, accountId, `${accountId}.${version}.${minute}`);
}

/** Lists the due jobs that are not in the publishing queue. `later` are live posts, whose checks must delay no post. */
async function listMaintenance({ ledger, clock }: Deps, accountId: string) {
  const due = await ledger.list({ ...maintenanceQueue(accountId), to: clock.now() }, { limit: MAX_EXPIRED_TIMERS });
  const rows = await Promise.all(due.map(async (entry) => ({ ...entry, job: await ledger.jobs.get(entry.id) })));
  const sent = rows.filter(({ job }, index) => index < MAX_MAINTENANCE_JOBS || (job && awaitsGates(job)));
  const later = sent.filter(({ job }) => job && isIn(job, 'published') && !job.status.removal);
  return { first: sent.filter((entry) => !later.includes(entry)), later };
}

/** Sends all that is due for one account. Unless it is a full check, a quiet run makes three reads however many jobs there are. */
export async function dispatchDueWork(deps: Deps, account: Account, isFullCheck: boolean): Promise<AccountState> {
  const { ledger, queue, clock } = deps;
  const { id: accountId } = account;
  const now = clock.now();
  const minute = Math.floor(now / MINUTE);
  const state = await (isFullCheck ? compareChangeCount(deps, accountId) : ledger.account(accountId));
  if (state.ledgerRestore?.isHandled === false)
    await queue.send({ kind: 'restore', accountId }, accountId, `${accountId}.restore.${minute}`);
  if (isFullCheck) await releaseFromUnknownSchedules(deps, account);
  await dispatchAccountCheck(deps, state);
  // Each task has a group of its own, so that it never delays a post.
  const sendTask = (task: 'commentScan' | 'linkPage' | 'oldPosts' | 'report') =>
    queue.send({ kind: task, accountId }, `${accountId}.${task}`, `${accountId}.${task}.${minute}`);
  if (isCommentScanDue(account, state, now)) await sendTask('commentScan');
  if (isLinkPageDue(account, state, now)) await sendTask('linkPage');
  if (isOldPostsRoundDue(state, now)) await sendTask('oldPosts');
  if (isReportDue(deps.settings, state, now)) await sendTask('report');

  // A crash can leave the slot with a job that has no due time any more.
  const holder = state.slot?.job;
  if (holder) await queue.send({ kind: 'job', accountId, id: holder }, accountId, `${holder}.slot.${minute}`);
  // A job whose timer has just run out may be the next to publish.
  const { first, later } = await listMaintenance(deps, accountId);
  for (const entry of first) await enqueueJob(queue, accountId, entry);
  await dispatchPublishing(deps, account, state, isFullCheck);
  for (const entry of later) await enqueueJob(queue, accountId, entry);
  if (isWaitingJobsRoundDue(state, now)) await stepThroughWaitingJobs(deps, state);
  return state;
}
