import type { AccountState } from '../../domain/account/account-state.ts';
import { type ExpectedTurn, forecast } from '../../domain/account/forecast.ts';
import { closedGate } from '../../domain/account/gates.ts';
import { needsReviewAfterRestore } from '../../domain/account/ledger-restore.ts';
import type { QueuedJob } from '../../domain/account/time-slot-plan.ts';
import { findSchedule, nextFreeTimeSlot } from '../../domain/account/time-slots.ts';
import { isIn, type Job, type JobIn } from '../../domain/job/job.ts';
import { awaitsGates, scheduleOf } from '../../domain/job/queue-position.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { isStale } from '../publish/review-check.ts';
import { readQueue } from '../queue/publishing-queue.ts';

/** A waiting job is not rewritten when a gate closes or the queue moves, so its reason and times are worked out here. */

export interface WaitExplanation {
  reason: Reason;
  dueAt?: number | undefined;
  expectedAt?: number | undefined;
  expectedIfResumedAt?: number | undefined;
}

interface AccountSnapshot {
  account: Account;
  state: AccountState;
  /** The job that has the account's slot. */
  slotHolder: Job | undefined;
  now: number;
}

/** The job's rule is known only at its next attempt, so this is true only if the job is stale under every rule. */
const willBeStale = (job: Job, { account, state, now }: AccountSnapshot): boolean =>
  job.review.state === 'notNeeded' &&
  !job.lacksConsent &&
  account.rules.every((rule) => isStale(job, rule, account, state, now));

/**
 * Why the job's next attempt may send it to review. Such a job has no expected time. After a restore that holds for
 * every job, until the bridge knows which forgotten posts count towards its limits.
 */
function predictReview(job: Job, snapshot: AccountSnapshot): Reason | undefined {
  const { state } = snapshot;
  if (state.ledgerRestore?.isHandled === false || needsReviewAfterRestore(job, state))
    return { code: 'comparingLedger' };
  return willBeStale(job, snapshot) ? { code: 'willBeStale' } : undefined;
}

function describeWait(job: JobIn<'waiting'>, { slotHolder, now }: AccountSnapshot): Reason {
  const { notBefore, waitingFor } = job.status;
  if (notBefore > now) return waitingFor === 'chosenTime' ? { code: 'chosenTime' } : job.reason;
  if (slotHolder && slotHolder.id !== job.id) {
    return { code: 'slotInDoubt', title: slotHolder.title };
  }
  return waitingFor === 'account' || waitingFor === 'delay' ? { code: 'turn' } : job.reason;
}

function explainWait(
  job: JobIn<'waiting'>,
  turn: ExpectedTurn | undefined,
  snapshot: AccountSnapshot,
): WaitExplanation {
  const { account, state, slotHolder, now } = snapshot;
  const { notBefore } = job.status;
  const waiting = awaitsGates(job) ? scheduleOf(job) : undefined;
  const schedule = findSchedule(account, waiting?.id);
  if (waiting && !schedule)
    return {
      reason: { code: 'unknownSchedule' },
    };
  if (!turn) return { reason: job.reason, dueAt: notBefore };

  const timeSlotAt = schedule && nextFreeTimeSlot(schedule, state, now, waiting?.readyAt).at;
  const dueAt = Math.max(notBefore, timeSlotAt ?? 0);
  const gate = closedGate(account, state, Math.max(now, dueAt));
  const isHeldUp = notBefore > now && job.status.waitingFor !== 'delay';
  const cause: Reason =
    (!isHeldUp && schedule && dueAt > now && { code: 'timeSlot' }) ||
    (!isHeldUp && turn.yieldsToTimeSlot && { code: 'gapBeforeTimeSlot' }) ||
    describeWait(job, snapshot);
  const reason = withDetails(
    gate?.reason ?? cause,
    turn.jobsAhead > 0 && { code: 'postsAhead', count: turn.jobsAhead },
  );
  const wait = { reason, dueAt: gate ? gate.opensAt : dueAt };
  if (slotHolder?.status.state === 'held') return wait;
  const isRunning = state.pausedAt === undefined && !state.stop;
  return isRunning ? { ...wait, expectedAt: turn.at } : { ...wait, expectedIfResumedAt: turn.at };
}

/** Reads more of the queue until the forecast no longer reaches the end of what was read. */
async function forecastTurns(
  deps: Deps,
  { account, state, now }: AccountSnapshot,
  jobs: Job[],
  reviews: Map<string, Reason | undefined>,
  knownQueue: QueuedJob[] | undefined,
): Promise<Map<string, ExpectedTurn>> {
  for (let pages = 1; ; pages *= 4) {
    const start = knownQueue ? { jobs: knownQueue, lastIds: [] } : await readQueue(deps, account, jobs, pages);
    const queue = start.jobs.filter(({ id }) => !reviews.get(id));
    const turns = forecast(account, state, queue, now, [...reviews.keys()]);
    if (!start.lastIds.some((id) => turns.has(id))) return turns;
  }
}

/** By job id, for those of `jobs` that are waiting. A caller that has read one account's queue passes it as `knownQueue`. */
export async function explainWaits(
  deps: Deps,
  jobs: Job[],
  knownQueue?: QueuedJob[],
): Promise<Map<string, WaitExplanation>> {
  const { ledger, settings, clock } = deps;
  const waiting = jobs.filter((job) => isIn(job, 'waiting'));
  const waits = new Map<string, WaitExplanation>(waiting.map(({ id }) => [id, { reason: { code: 'stranded' } }]));
  for (const account of settings.accounts) {
    const isOwn = ({ accountId }: Job) => accountId === account.id;
    if (!waiting.some(isOwn)) continue;
    const state = await ledger.account(account.id);
    const slotHolder = state.slot && (await ledger.jobs.get(state.slot.job));
    const snapshot = { account, state, slotHolder, now: clock.now() };
    const reviews = new Map(waiting.filter(isOwn).map((job) => [job.id, predictReview(job, snapshot)]));
    const turns = await forecastTurns(deps, snapshot, jobs.filter(isOwn), reviews, knownQueue);
    for (const job of waiting.filter(isOwn)) {
      const reason = reviews.get(job.id);
      waits.set(job.id, reason ? { reason } : explainWait(job, turns.get(job.id), snapshot));
    }
  }
  return waits;
}
