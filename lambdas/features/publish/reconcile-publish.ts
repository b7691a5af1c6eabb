import type { Job, JobIn } from '../../domain/job/job.ts';
import { decidePublishOutcome } from '../../domain/job/publish-outcome.ts';
import {
  CONSISTENCY_WINDOW,
  clearUnclearIntent,
  hold,
  markPublished,
  recheckLater,
  retryUnpublished,
} from '../../domain/job/publish-transitions.ts';
import { defer } from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { MINUTE, nextCheckAt, SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { fetchPublishEvidence } from '../after-publish/publish-evidence.ts';
import { countChange } from '../queue/change-count.ts';
import { saveJob } from '../queue/save-job.ts';
import { retryDelay, waitAfterSharedFailure } from './handle-failure.ts';

const RESOLVE: Reason = { code: 'pleaseResolve' };

/** Finds out whether a leased job's intent was published. This never calls `media_publish`. */
export async function reconcilePublish(deps: Deps, account: Account, job: JobIn<'publishing'>): Promise<Job> {
  const { ledger, clock, telemetry } = deps;
  const { intent } = job.status;
  // The worker that stored the intent may have failed to count it.
  await countChange(deps, account.id);
  const { evidence } = await fetchPublishEvidence(deps, account, job, intent);
  const found = decidePublishOutcome(intent, evidence);
  const now = clock.now();
  const { lastResponse } = job;

  switch (found.is) {
    case 'published': {
      const mediaId = found.mediaId && (await ledger.claim(found.mediaId, job.id)) ? found.mediaId : undefined;
      const live = await saveJob(deps, markPublished(job, intent, { mediaId }, { code: 'publishedUnconfirmed' }, now));
      telemetry.metric('TimeToPublish', (now - job.selectedAt) / SECOND);
      return live;
    }
    case 'not published': {
      const reason = withDetails({ code: 'notPublished' }, lastResponse);
      if (account.onDoubt === 'hold')
        return saveJob(deps, hold(job, withDetails({ code: 'noSign' }, lastResponse, RESOLVE), now));
      const sharedWait = waitAfterSharedFailure(await ledger.account(account.id), job, now);
      if (sharedWait) {
        // Neither this check nor the attempt that wrote the intent counts.
        const unsent = { ...clearUnclearIntent(job, reason, now), attempts: job.attempts - 1 };
        return saveJob(deps, defer(unsent, sharedWait, reason, now));
      }
      return saveJob(deps, retryUnpublished(job, now + retryDelay(job.attempts - 1, clock.random()), reason, now));
    }
    case 'needs a person':
      return saveJob(deps, hold(job, withDetails({ code: 'mayBeLive' }, found.why, RESOLVE), now));
    case 'unknown': {
      const consistentAt = intent.deadline + CONSISTENCY_WINDOW;
      const next = nextCheckAt(intent.at, now, 5 * SECOND, 5 * MINUTE);
      const dueAt = evidence.askedAt < consistentAt ? Math.min(next, consistentAt + 2 * SECOND) : next;
      return saveJob(deps, recheckLater(job, dueAt, withDetails({ code: 'findingOut' }, found.why, lastResponse), now));
    }
  }
}
