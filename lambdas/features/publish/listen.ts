import type { Job } from '../../domain/job/job.ts';
import { isIn } from '../../domain/job/job.ts';
import type { UnsentJob } from '../../domain/job/transitions.ts';
import { defer, deferToAccount } from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { MINUTE, nextCheckAt, SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';

/** Why the bridge cannot yet be sure that nobody has said no. `affects` is `thisPost` if other posts may go out. */
export interface Unheard {
  affects: 'thisPost' | 'everyPost';
  reason: Reason;
}

/** Reads the inbox and the job's threads. It is passed in, because conversations are a layer above publishing. */
export type Listen = (deps: Deps, account: Account, job: Job) => Promise<Unheard | undefined>;

export function deferUntilHeard(job: UnsentJob, { affects, reason }: Unheard, now: number): Job {
  if (affects === 'everyPost') return deferToAccount(job, reason, now);
  const since = isIn(job, 'waiting') && job.status.waitingFor === 'listening' ? job.history.at(-1)?.at : undefined;
  const notBefore = nextCheckAt(since ?? now, now, 15 * SECOND, 15 * MINUTE);
  return defer(job, { notBefore, waitingFor: 'listening' }, reason, now);
}
