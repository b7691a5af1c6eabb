import type { Job } from '../../domain/job/job.ts';
import { DAY, HOUR, MINUTE, nextCheckAt } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { hasDailyLimit } from '../../services/discourse/daily-limit.ts';
import { allScheduledQueues, publishingQueue, statePartition } from '../../services/ledger/index-keys.ts';

/** A check makes up to three requests with the key. Discovery leaves 540 of a user key's 2,880 requests a day. */
const CHECKS_PER_DAY_WITH_USER_KEY = 120;

/** The time until the author's profile is read again. It grows with the wait and, under a daily limit, with the number of jobs. */
export async function consentCheckDelay(deps: Deps, { selectedAt }: Job): Promise<number> {
  const { ledger, clock, settings } = deps;
  const now = clock.now();
  const delay = nextCheckAt(selectedAt, now, MINUTE, HOUR) - now;
  if (!(await hasDailyLimit(deps))) return delay;

  let jobs = 0;
  for (const { id } of settings.accounts) {
    jobs += (await ledger.count(statePartition(id, 'waiting'))) - (await ledger.count(publishingQueue(id)));
    jobs -= await ledger.count(allScheduledQueues(id));
  }
  return Math.max(delay, (jobs * DAY) / CHECKS_PER_DAY_WITH_USER_KEY);
}
