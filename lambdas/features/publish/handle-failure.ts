import {
  type AccountState,
  addFailedJob,
  hasManyFailedJobs,
  removeFailedJob,
  stopAccount,
} from '../../domain/account/account-state.ts';
import { BridgeError, toBridgeError } from '../../domain/errors.ts';
import { isIn, type Job, type JobIn } from '../../domain/job/job.ts';
import { awaitsGates } from '../../domain/job/queue-position.ts';
import {
  defer,
  deferToAccount,
  fail,
  giveUp,
  keepInReview,
  retryWithBackoff,
  turnOf,
  type UnsentJob,
  type Wait,
} from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { causeOfStop, reasonOfError } from '../../domain/refusals.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { backoff, HOUR, MINUTE, nextCheckAt } from '../../domain/time.ts';
import type { Deps, PublisherDeps } from '../../services/deps.ts';
import { GraphError, isFetchFailure } from '../../services/instagram/errors.ts';
import { type AttributedFailure, attributeFailure } from './attribute-failure.ts';
import { probeQuota } from './probes.ts';

/** Instagram does not say when its quota is reset. */
const ASK_QUOTA_AGAIN = 15 * MINUTE;
/** The attempts for an error that the post causes. They are spread over about an hour. */
const POST_ATTEMPTS = 5;
/** With only two jobs to compare, one of them must have tried `media_publish` this often. */
const PUBLISH_ERRORS_IN_OUTAGE = 3;
/** Long enough for several other jobs to test a stopped account. */
const LET_OTHER_JOBS_TRY = 4 * HOUR;
const LET_NEXT_JOB_TRY = 5 * MINUTE;

export const retryDelay = (attempts: number, random: number): number => backoff(attempts, MINUTE, HOUR, random);

/** Stops or limits the account, after an error that affects every post. */
function closeAccount({ clock, telemetry }: Deps, state: AccountState, failure: BridgeError): AccountState {
  const { kind, detail } = failure;
  const reason = telemetry.redactor.clean(failure.message);
  const now = clock.now();
  // Calling Meta while throttled lengthens the block.
  const isThrottled = kind === 'transient' && failure instanceof GraphError && detail.retryAfter;
  return kind === 'quota' || isThrottled
    ? {
        ...state,
        limited: {
          reason: { code: 'instagramLimits', forAdmin: reason },
          until: now + (detail.retryAfter ?? ASK_QUOTA_AGAIN),
        },
      }
    : stopAccount(state, new BridgeError(kind, reason, detail), now, clock.random());
}

/** Stops or limits the account, if an error of `media_publish` says that other posts would fail too. */
export async function recordPublishFailure(deps: PublisherDeps, account: Account, job: Job, error: GraphError) {
  const failure = error.kind === 'permanent' ? await probeQuota(deps, account).then(() => error, toBridgeError) : error;
  if (failure.kind === 'account' || failure.detail.retryAfter) {
    await deps.ledger.changeAccount(account.id, (state) => closeAccount(deps, removeFailedJob(state, job.id), failure));
  } else if (error.kind === 'transient' && (error.info.status ?? 500) >= 500) {
    // No probe can test `media_publish`, so only the errors of other jobs can show an outage.
    await deps.ledger.changeAccount(account.id, (state) => {
      const next = addFailedJob(state, job.id);
      const isOutage =
        hasManyFailedJobs(next) || (next.failedJobIds.length > 1 && job.attempts >= PUBLISH_ERRORS_IN_OUTAGE);
      return isOutage ? closeAccount(deps, next, error) : next;
    });
  }
}

/** The wait for a job that did not go out, if its `media_publish` closed the account. That attempt does not count. */
export function waitAfterSharedFailure(state: AccountState, job: JobIn<'publishing'>, now: number): Wait | undefined {
  const closedAt = Math.max(state.stop?.renewedAt ?? 0, state.limited?.until ?? 0);
  if (closedAt < job.status.intent.at) return undefined;
  return state.failedJobIds.length > 1 && state.failedJobIds.includes(job.id)
    ? { notBefore: now + LET_OTHER_JOBS_TRY, waitingFor: 'retry' }
    : { ...turnOf(job, now), waitingFor: 'account' };
}

/** A job that does not wait for the gates has only read the forum, so its error never stops the account. */
function retryOutsideQueue(
  { clock }: Deps,
  job: UnsentJob,
  { affects, failure }: AttributedFailure,
  reason: Reason,
): Job {
  const now = clock.now();
  const after = (wait: number) => now + Math.max(failure.detail.retryAfter ?? 0, wait);
  if (affects !== 'everyPost')
    return retryWithBackoff(job, after(backoff(job.attempts, 10 * MINUTE, 12 * HOUR, clock.random())), reason, now);
  const notBefore = after(nextCheckAt(job.selectedAt, now, 10 * MINUTE, HOUR) - now);
  return defer(job, { notBefore, waitingFor: 'retry' }, reason, now);
}

async function retryInQueue(
  deps: Deps,
  job: UnsentJob,
  { affects, failure }: AttributedFailure,
  reason: Reason,
  isUnfetched: boolean,
) {
  const { ledger, clock } = deps;
  const { kind, detail } = failure;
  const { stop } = await ledger.changeAccount(job.accountId, (state) => {
    if (affects === 'everyPost') return closeAccount(deps, state, failure);
    const isSuspect = affects === 'unknown' && kind === 'transient' && !detail.affectsOnlyThisPost;
    return isSuspect ? addFailedJob(state, job.id) : removeFailedJob(state, job.id);
  });
  const now = clock.now();
  const after = (step: number) => now + Math.max(detail.retryAfter ?? 0, retryDelay(step, clock.random()));
  // The test picture may be as unlucky as this file. So the second time, another job tests the account first.
  if (affects === 'everyPost' && isUnfetched && job.sharedFailureAt !== undefined)
    return defer(job, { notBefore: (stop?.until ?? now) + LET_NEXT_JOB_TRY, waitingFor: 'retry' }, reason, now);
  if (affects === 'everyPost') return deferToAccount(isUnfetched ? { ...job, sharedFailureAt: now } : job, reason, now);
  if (affects === 'unknown' || detail.affectsOnlyThisPost)
    return retryWithBackoff(job, after(job.attempts), reason, now);
  return job.attempts >= (detail.maxAttempts ?? POST_ATTEMPTS)
    ? giveUp(job, reason, now)
    : retryWithBackoff(job, after(2 * job.attempts - 1), reason, now);
}

/** Returns the next state of a job after an error. The job must have no intent. */
export async function handleFailure(deps: PublisherDeps, job: UnsentJob, error: BridgeError): Promise<Job> {
  const { ledger, clock, telemetry, settings } = deps;
  telemetry.logError(error);
  if (isIn(job, 'review') && error.kind !== 'permanent') return keepInReview(job, job.reason, clock.now());

  const account = settings.accounts.find(({ id }) => id === job.accountId);
  if (!account) throw new RangeError(`The settings have no account ${job.accountId}.`);
  const state = await ledger.account(account.id);
  const isRepeated = job.attempts > 1 || state.stop !== undefined || hasManyFailedJobs(addFailedJob(state, job.id));
  // Another post has gone out since Instagram last failed to fetch this one, so Instagram can fetch files.
  const isUnfetched = error instanceof GraphError && isFetchFailure(error.info);
  const isOwnFault = isUnfetched && (state.lastPublishedAt ?? 0) > (job.sharedFailureAt ?? Number.POSITIVE_INFINITY);
  const attributed: AttributedFailure = isOwnFault
    ? { affects: 'thisPost', failure: error }
    : await attributeFailure(deps, account, job, error, isRepeated);
  const { failure } = attributed;
  const clean = (text: string) => telemetry.redactor.clean(text);
  const reason =
    attributed.affects === 'everyPost' && failure.kind !== 'quota'
      ? { ...causeOfStop(failure), forAdmin: clean(failure.message) }
      : reasonOfError(failure, clean);
  if (failure.kind === 'permanent') return fail(job, reason, clock.now());
  return awaitsGates(job)
    ? retryInQueue(deps, job, attributed, reason, isUnfetched)
    : retryOutsideQueue(deps, job, attributed, reason);
}
