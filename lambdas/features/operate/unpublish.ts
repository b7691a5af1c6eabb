import type { Actor } from '../../domain/job/actor.ts';
import { attributeTo } from '../../domain/job/change-status.ts';
import { describeState } from '../../domain/job/describe-state.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { requestRemoval } from '../../domain/job/publish-transitions.ts';
import { reject } from '../../domain/job/transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { createStateError } from '../../domain/refusals.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { deleteFromInstagram } from '../after-publish/delete-from-instagram.ts';
import { PublishedJobContext } from '../after-publish/published-job-context.ts';
import { withForgottenPublication } from '../publish/live-post-check.ts';
import { saveJob } from '../queue/save-job.ts';

/** Takes a post off Instagram. If the post has not gone out yet, its job is rejected. */
export async function unpublish(deps: Deps, account: Account, known: Job, actor: Actor): Promise<Job> {
  const stored = await withForgottenPublication(deps, known);
  const now = deps.clock.now();
  if (isIn(stored, 'publishing', 'held')) throw createStateError(describeState(stored));
  const isUnsent = isIn(stored, 'waiting', 'review', 'failed', 'skipped');
  const job = isUnsent ? attributeTo(actor, reject(stored, { code: 'withdrawn' }, now), now) : stored;
  if (isIn(job, 'skipped')) return saveJob(deps, job);
  if (!isIn(job, 'published')) return job;

  const cause: Reason = { code: 'takeDown' };
  const context = new PublishedJobContext(
    deps,
    account,
    attributeTo(actor, requestRemoval(job, { by: 'person', cause, deletes: true }, cause, now), now),
  );
  // The request is stored first, so that the bridge completes it even if this call fails.
  context.change({ checkAt: now + MINUTE, dueAt: now + MINUTE });
  await context.save();
  return saveJob(deps, await deleteFromInstagram(context));
}
