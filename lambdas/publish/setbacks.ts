import type { Bridge } from '../bridge/bridge.ts';
import { GraphError } from '../instagram/errors.ts';
import { type AccountState, stop, stumble } from '../job/account.ts';
import { backoff, HOUR, MINUTE } from '../job/clock.ts';
import { isIn, type Job, type JobIn } from '../job/job.ts';
import type { Setback } from '../job/setback.ts';
import { defer, fail, retryLater, review } from '../job/transitions.ts';
import { awaitsGates } from '../store/lanes.ts';

/** Instagram's quota answer has no reset time. */
const ASK_QUOTA_AGAIN = 15 * MINUTE;

export const retryDelay = (attempts: number, random: number): number => backoff(attempts, MINUTE, HOUR, random);

export function logSetback({ telemetry }: Bridge, { kind, message }: Setback): void {
  telemetry.log(kind === 'quota' ? 'info' : 'warn', 'setback', { class: kind, reason: message });
}

/** What a setback means for the account, whatever it means for the job. */
export function burdenAccount(bridge: Bridge, job: Job, setback: Setback): Promise<AccountState> {
  const { ledger, clock } = bridge;
  const { kind, message: reason, detail } = setback;
  return ledger.changeAccount(job.accountId, (state) => {
    const now = clock.now();
    if (kind === 'account') return stop(state, setback, now, clock.random());
    if (kind === 'quota') return { ...state, limited: { reason, until: now + (detail.retryAfter ?? ASK_QUOTA_AGAIN) } };
    if (kind !== 'transient' || detail.local) return state;
    // Calling Meta while throttled lengthens the block.
    if (setback instanceof GraphError && detail.retryAfter)
      return { ...state, limited: { reason, until: now + detail.retryAfter } };
    return stumble(state, job.id, setback, now, clock.random());
  });
}

/** The next state of a job that met a setback with nothing of it live. */
export async function absorb(bridge: Bridge, job: JobIn<'waiting' | 'review'>, setback: Setback): Promise<Job> {
  const { clock, telemetry } = bridge;
  logSetback(bridge, setback);
  const reason = telemetry.redactor.clean(setback.message);
  setback.message = reason;
  if (setback.kind === 'permanent') return fail(job, reason, clock.now());
  // These only looked at the forum, which says nothing about the account.
  if (isIn(job, 'review')) return review(job, job.reason, clock.now());
  if (!awaitsGates(job)) {
    // No stop of the account shields these from an outage, so their attempts are spread over half a day.
    const wait = Math.max(
      setback.detail.retryAfter ?? 0,
      backoff(job.attempts, 10 * MINUTE, 12 * HOUR, clock.random()),
    );
    return retryLater(job, clock.now() + wait, reason, clock.now());
  }

  const account = await burdenAccount(bridge, job, setback);
  const now = clock.now();
  if (setback.kind !== 'transient') return defer(job, Math.min(job.status.dueAt, now), reason, now);
  const dueAt = now + Math.max(setback.detail.retryAfter ?? 0, retryDelay(job.attempts, clock.random()));
  // A fault that meets every post must not use up the backlog's attempts.
  const isEveryonesFault = account.stop !== undefined && !setback.detail.local;
  return (isEveryonesFault ? defer : retryLater)(job, dueAt, reason, now);
}
