import { markCommentsTold } from '../../domain/job/follower-comments.ts';
import type { Job } from '../../domain/job/job.ts';
import { lastWarningNumber } from '../../domain/job/warning.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { DAY } from '../../domain/time.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { sendJobAlert, sendWarnings } from './alerts.ts';
import { threadRetryAt } from './thread-retry.ts';

const GIVE_UP_ALERT_AFTER = 2 * DAY;

/** Tells people what has happened to a job: the moderators in its thread, and `alerts.forumGroup` in a short alert. */
export async function notifyOfJob(deps: PublisherDeps, account: Account, job: Job): Promise<void> {
  const { ledger, clock, settings } = deps;
  const isSent = (await sendWarnings(deps, account, job)) && (await sendJobAlert(deps, account, job));
  if (settings.moderators) {
    // Most bridges and most messages need none of the code that draws a preview.
    const { updateModeratorThread } = await import('./moderators/update-moderator-thread.ts');
    return updateModeratorThread(deps, account, settings.moderators, job);
  }
  const since = job.alert?.since ?? clock.now();
  const age = clock.now() - since;
  const retries = !isSent && age <= GIVE_UP_ALERT_AFTER;
  const told = retries
    ? { alert: { since, dueAt: threadRetryAt(since, clock.now()) } }
    : { alert: undefined, warnedTo: lastWarningNumber(job) || undefined };
  await ledger.jobs.save({ ...markCommentsTold(job, () => true, undefined), ...told, thread: undefined });
}
