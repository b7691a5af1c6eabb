import type { Actor } from '../../domain/job/actor.ts';
import { attributeTo } from '../../domain/job/change-status.ts';
import { requireState } from '../../domain/job/describe-state.ts';
import { isIn, type Job, type JobIn } from '../../domain/job/job.ts';
import { decidePublishOutcome } from '../../domain/job/publish-outcome.ts';
import {
  CONSISTENCY_WINDOW,
  clearUnclearIntent,
  keepOnInstagram,
  markPublished,
  markRemoved,
} from '../../domain/job/publish-transitions.ts';
import { startWaiting } from '../../domain/job/transitions.ts';
import { hasOpenChange } from '../../domain/job/warning.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import { createStateError, InvalidRequestError } from '../../domain/refusals.ts';
import type { Deps } from '../../services/deps.ts';
import { fetchPublishEvidence } from '../after-publish/publish-evidence.ts';
import { saveAndEnqueue, saveJob, syncAccountWithJob } from '../queue/save-job.ts';

/** A person says whether a post is on Instagram: for a held job, or for a post that should have been removed. */

async function saveAndReleaseSlot(deps: Deps, job: Job): Promise<Job> {
  const stored = await saveAndEnqueue(deps, job);
  await syncAccountWithJob(deps, stored);
  return stored;
}

export async function resolvePublished(
  deps: Deps,
  job: Job,
  permalink: string | undefined,
  actor: Actor,
): Promise<Job> {
  const now = deps.clock.now();
  if (isIn(job, 'published') && (job.status.removal || hasOpenChange(job)))
    return saveJob(deps, attributeTo(actor, keepOnInstagram(job, now), now));
  requireState(job, 'resolved', 'held');
  if (permalink && !/^https?:$/.test(URL.parse(permalink)?.protocol ?? '')) {
    throw new InvalidRequestError({ code: 'notAPermalink' });
  }
  const { intent } = job.status;
  const found = { permalink, at: intent.at, latestAt: Math.min(now, intent.deadline + CONSISTENCY_WINDOW) };
  const published = markPublished(job, intent, found, { code: 'foundLive' }, now);
  return saveAndReleaseSlot(deps, attributeTo(actor, published, now));
}

/**
 * Throws if Instagram shows the post, and returns why Instagram cannot rule it out, if it cannot.
 * The person's answer then stands, because such doubt is often why the job was held.
 */
async function checkNotOnInstagram(deps: Deps, job: JobIn<'held'>): Promise<Reason | undefined> {
  const account = deps.settings.accounts.find(({ id }) => id === job.accountId);
  if (!account) return undefined;
  const { evidence } = await fetchPublishEvidence(deps, account, job, job.status.intent);
  const outcome = decidePublishOutcome(job.status.intent, evidence);
  if (outcome.is !== 'published') return 'why' in outcome ? outcome.why : undefined;
  throw createStateError({ code: 'instagramShowsIt', title: job.title });
}

/** `timeToUndo` delays the new attempt, so that the person can take the answer back. */
export async function resolveNotPublished(deps: Deps, job: Job, actor: Actor, timeToUndo = 0): Promise<Job> {
  const now = deps.clock.now();
  if (isIn(job, 'published') && job.status.removal) {
    return saveJob(deps, attributeTo(actor, markRemoved(job, { code: 'foundGone' }, now), now));
  }
  requireState(job, 'resolved', 'held');
  const doubt = await checkNotOnInstagram(deps, job);
  const warning = doubt && withDetails({ code: 'unconfirmed' }, doubt);
  const cleared = clearUnclearIntent(job, withDetails({ code: 'foundUnpublished' }, warning), now);
  const wait = { notBefore: Math.max(cleared.status.notBefore, now + timeToUndo), waitingFor: 'retry' } as const;
  const unsent = timeToUndo > 0 ? startWaiting(cleared, wait, cleared.reason, now) : cleared;
  return saveAndReleaseSlot(deps, attributeTo(actor, { ...unsent, attempts: 0 }, now));
}
