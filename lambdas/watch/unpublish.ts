import type { Bridge } from '../bridge/bridge.ts';
import { record } from '../bridge/record.ts';
import { MINUTE } from '../job/clock.ts';
import { isIn, type Job } from '../job/job.ts';
import { NotNow, standing } from '../job/not-now.ts';
import { dismiss, overstay } from '../job/transitions.ts';
import type { Account } from '../settings/schema.ts';
import { takeDown } from './take-down.ts';
import { Tending } from './tending.ts';

/** A person's request. A post that has not gone out yet never will. */
export async function unpublish(bridge: Bridge, account: Account, stored: Job): Promise<Job> {
  const now = bridge.clock.now();
  if (isIn(stored, 'publishing', 'held')) throw new NotNow(standing(stored));
  const isUnsent = isIn(stored, 'waiting', 'review', 'failed', 'skipped');
  const job = isUnsent ? dismiss(stored, 'A person withdrew it.', now) : stored;
  if (isIn(job, 'skipped')) return record(bridge, job);
  if (!isIn(job, 'published')) return job;

  const cause = 'A person asked to take it down.';
  const tending = new Tending(bridge, account, overstay(job, { by: 'person', cause, deletes: true }, cause, now));
  // On record first, so that the bridge goes on with it whatever happens to this call.
  tending.change({ checkAt: now + MINUTE, dueAt: now + MINUTE });
  await tending.save();
  return record(bridge, await takeDown(tending));
}
