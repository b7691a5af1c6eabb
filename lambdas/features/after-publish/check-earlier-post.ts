import { BridgeError, toServiceError } from '../../domain/errors.ts';
import { checkEarlierPostAt, FIRST_EARLIER_POST_CHECK } from '../../domain/job/earlier-post.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { skip } from '../../domain/job/transitions.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { DAY, nextCheckAt } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { saveAndEnqueue } from '../queue/save-job.ts';
import { findMissingSource, readSource } from './missing-source.ts';

/** If the forum post has gone, a job that was to be published again returns to `published`, where `onRemoved` applies. */
export async function checkEarlierPost(deps: Deps, account: Account, job: Job): Promise<Job> {
  if (!isIn(job, 'waiting', 'review', 'failed')) return job;
  const earlier = { ...job, ...job.beforeRepublish };
  const missing = await readSource(deps, account, earlier)
    .then((source) => findMissingSource(deps, earlier, source))
    .catch(toServiceError);
  const now = deps.clock.now();
  if (missing instanceof BridgeError)
    deps.telemetry.log('warn', 'task', { task: 'checkEarlierPost', error: missing.message });
  else if (missing) return saveAndEnqueue(deps, skip(job, missing.reason, now));
  return deps.ledger.jobs.save(
    checkEarlierPostAt(job, nextCheckAt(job.selectedAt, now, FIRST_EARLIER_POST_CHECK, DAY)),
  );
}
