import { BridgeError, toBridgeError } from '../../domain/errors.ts';
import { isIn, type Job, type JobIn, publicationOf } from '../../domain/job/job.ts';
import type { Intent } from '../../domain/job/publication.ts';
import { clearIntent, markPublished } from '../../domain/job/publish-transitions.ts';
import { addWarning } from '../../domain/job/warning.ts';
import { textReason } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { SECOND } from '../../domain/time.ts';
import { createInstagramClient, type PublisherDeps } from '../../services/deps.ts';
import { isContainerGone } from '../../services/instagram/errors.ts';
import type { PublishResult } from '../../services/instagram/instagram.ts';
import { UnknownOutcomeError } from '../../services/instagram/instagram.ts';
import { logJob, saveJob } from '../queue/save-job.ts';
import { handleFailure, recordPublishFailure } from './handle-failure.ts';

const STORE_TRIES = 4;
/** Gives the container's status and the account's list of posts a moment to catch up. */
const WAIT_BEFORE_RECONCILING = 2 * SECOND;

/** Calls `media_publish`, once, for the intent that this worker has just written. */
export async function callMediaPublish(deps: PublisherDeps, account: Account, job: JobIn<'publishing'>): Promise<Job> {
  const { clock } = deps;
  const outcome = await createInstagramClient(deps, account).publish(job.status.intent).catch(toBridgeError);
  if (!(outcome instanceof BridgeError)) return storeMediaId(deps, job, outcome);

  if (outcome instanceof UnknownOutcomeError) {
    deps.telemetry.logError(outcome);
    const { graphError } = outcome;
    await recordPublishFailure(deps, account, job, graphError);
    await clock.sleep(WAIT_BEFORE_RECONCILING);
    return {
      ...job,
      lastResponse: outcome.message,
      ...(isContainerGone(graphError.info) && { containers: undefined }),
    };
  }
  // If another worker has started to reconcile the job meanwhile, this write fails and that worker decides.
  return saveJob(deps, await handleFailure(deps, clearIntent(job, textReason(outcome.message), clock.now()), outcome));
}

function withMediaId(job: Job, intent: Intent, { mediaId, isCaptionMissing }: PublishResult, now: number): Job {
  const isThisOne = (other: { intent: Intent }) => other.intent.containerId === intent.containerId;
  if (job.previousPublications.some(isThisOne)) {
    return {
      ...job,
      previousPublications: job.previousPublications.map((past) => (isThisOne(past) ? { ...past, mediaId } : past)),
    };
  }
  const known = publicationOf(job);
  if (known?.mediaId || isIn(job, 'removed')) return job;
  const found = { mediaId, at: known?.at ?? now };
  if (!isCaptionMissing) return markPublished(job, intent, found, { code: 'published' }, now);
  const published = markPublished(job, intent, found, { code: 'publishedWithoutCaption' }, now);
  return addWarning(published, { code: 'captionMissing' }, now);
}

/** The media id proves that the post is live, so it is stored whatever else has happened to the job. */
async function storeMediaId(deps: PublisherDeps, job: JobIn<'publishing'>, result: PublishResult): Promise<Job> {
  const { ledger, clock, telemetry } = deps;
  const now = clock.now();
  for (let tries = 1; ; tries++) {
    try {
      const stored = await ledger.jobs.change(job, (current) => withMediaId(current, job.status.intent, result, now));
      logJob(deps, stored);
      telemetry.metric('TimeToPublish', (now - job.selectedAt) / SECOND);
      return stored;
    } catch (error) {
      if (tries === STORE_TRIES) throw error;
      await clock.sleep(tries * SECOND);
    }
  }
}
