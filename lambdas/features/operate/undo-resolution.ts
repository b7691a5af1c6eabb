import { InvalidStateError } from '../../domain/errors.ts';
import type { Actor } from '../../domain/job/actor.ts';
import { attributeTo } from '../../domain/job/change-status.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import type { Intent } from '../../domain/job/publication.ts';
import { holdAgain } from '../../domain/job/publish-transitions.ts';
import type { Deps } from '../../services/deps.ts';
import { saveJob, syncAccountWithJob } from '../queue/save-job.ts';

/** The intent that a person resolved, unless the post has since been sent again or found on Instagram. */
function resolvedIntent(job: Job): Intent | undefined {
  const heldAt = job.history.findLastIndex(({ state }) => state === 'held');
  const since = job.history.slice(heldAt + 1);
  if (heldAt < 0 || !since[0]?.by || since.some(({ state }) => state !== job.status.state)) return undefined;
  if (isIn(job, 'waiting')) return job.lastIntent;
  if (!isIn(job, 'published')) return undefined;
  return job.status.publication.mediaId ? undefined : job.status.publication.intent;
}

export const canUndoResolution = (job: Job): boolean => resolvedIntent(job) !== undefined;

/** Holds a job again after a wrong "It is live" or "Not live". This publishes nothing. */
export async function undoResolution(deps: Deps, job: Job, actor: Actor): Promise<Job> {
  const intent = resolvedIntent(job);
  if (!intent) {
    throw new InvalidStateError(
      `There is no answer to undo for "${job.title}". An answer is final once the post is sent again or found on Instagram.`,
    );
  }
  if (job.leasedUntil !== undefined)
    throw new InvalidStateError(`The bridge is working on "${job.title}" now. Look again in a minute.`);

  const now = deps.clock.now();
  const undone = holdAgain(job, intent, { code: 'resolutionUndone' }, now);
  const held = await saveJob(deps, attributeTo(actor, undone, now));
  await deps.ledger.changeAccount(job.accountId, (state) =>
    state.slot ? state : { ...state, slot: { job: held.id, lease: held.lease } },
  );
  // Another person may have resolved the job before it got the slot back.
  await syncAccountWithJob(deps, (await deps.ledger.jobs.get(job.id)) ?? held);
  return held;
}
