import { OWN_CHECKS_FOR } from '../../domain/account/periodic-tasks.ts';
import { isIn, type Job } from '../../domain/job/job.ts';
import { outboxDueTimes } from '../../domain/job/outbox.ts';
import {
  hasUnrepeatableSteps,
  requestCheck,
  updatePublished,
  withoutStepsThatMayBeDone,
} from '../../domain/job/publish-transitions.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { DAY, earliest, HOUR, MINUTE, nextCheckAt, SECOND } from '../../domain/time.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { listUnderAuthor, saveJob } from '../queue/save-job.ts';
import { CONFIRM_REMOVAL_AFTER, checkSourcePost } from './check-source-post.ts';
import { deleteFromInstagram } from './delete-from-instagram.ts';
import { runFollowUps } from './follow-ups.ts';
import { type PublishedJob, PublishedJobContext } from './published-job-context.ts';
import { readEngagement } from './read-engagement.ts';
import { sendOutbox } from './send-outbox.ts';

/** A story goes out at most this long after a pause has ended. */
const STORY_RETRY_WITHIN = 15 * MINUTE;

/** Each wait is as long as the post's age, up to three days. That makes 18 checks if no problem is found. */
function nextCheck({ status }: PublishedJob, now: number): number | undefined {
  const { publication, removal, missingSince } = status;
  if (missingSince !== undefined && (!removal || removal.withdrawn)) {
    const confirmAt = missingSince + CONFIRM_REMOVAL_AFTER + 2 * SECOND;
    return now < confirmAt ? confirmAt : nextCheckAt(confirmAt, now, MINUTE, DAY);
  }
  if (removal) return nextCheckAt(removal.since, now, 5 * MINUTE, DAY);
  const next = nextCheckAt(publication.at, now, 16 * MINUTE, 3 * DAY);
  return next < publication.at + OWN_CHECKS_FOR ? next : undefined;
}

/** When the follow-ups, the outbox and the story are next tried, if any are left. */
function retryTimes({ status: { followUps, publication } }: PublishedJob, now: number): number[] {
  const { at, story } = publication;
  const after = (longest: number) => nextCheckAt(at, now, 10 * SECOND, longest);
  return [
    ...(followUps.length > 0 ? [after(6 * HOUR)] : []),
    ...outboxDueTimes(publication.outbox),
    ...(story?.state === 'pending' ? [story.notBefore > now ? story.notBefore : after(STORY_RETRY_WITHIN)] : []),
  ];
}

/** Whether a check has left nothing to store but its own time. */
const isUnchanged = (checked: PublishedJob, stored: PublishedJob): boolean =>
  JSON.stringify(updatePublished(checked, { webhookCheckAt: stored.status.webhookCheckAt })) === JSON.stringify(stored);

interface Options {
  publishStory(context: PublishedJobContext<PublisherDeps>): Promise<void>;
  checksNow: boolean;
}

/** Does what is due for a published job: its follow-ups, its story, and its checks on the forum and on Instagram. */
export async function runPostPublishTasks(
  deps: PublisherDeps,
  account: Account,
  stored: PublishedJob,
  { publishStory, checksNow }: Options,
): Promise<Job> {
  const published = checksNow ? requestCheck(stored, deps.clock.now()) : stored;
  // A ledger that went back may have forgotten that these steps were taken.
  const { ledgerRestore } = hasUnrepeatableSteps(published)
    ? await deps.ledger.account(account.id)
    : { ledgerRestore: undefined };
  const mayBeDone = published.status.publication.intent.at <= (ledgerRestore?.noticedAt ?? 0);
  const context = new PublishedJobContext(deps, account, mayBeDone ? withoutStepsThatMayBeDone(published) : published);
  await runFollowUps(context);
  await context.runTask('story', () => publishStory(context));
  await sendOutbox(context);

  let job: Job = context.job;
  let { checkAt } = published.status;
  if (checkAt !== undefined && checkAt <= context.now + SECOND) {
    const isChecked = await context.runTask('checkForum', () => checkSourcePost(context).then(() => true));
    if (!context.job.status.removal) await readEngagement(context);
    job = (await context.runTask('takeDown', () => deleteFromInstagram(context))) ?? context.job;
    // A check that was asked for is tried again, because the next one may be a week away.
    const { webhookCheckAt: askedAt = 0 } = published.status;
    if (!isChecked && context.now < askedAt + DAY)
      context.checkAgainAt(nextCheckAt(askedAt, context.now, 5 * MINUTE, 6 * HOUR));
    checkAt = earliest(nextCheck(context.job, context.now), context.earlyCheckAt);
  }

  if (isIn(job, 'published')) {
    job = updatePublished(job, {
      checkAt,
      dueAt: earliest(checkAt, ...retryTimes(job, context.now)),
    });
  }
  if (checksNow && isIn(job, 'published') && isUnchanged(job, stored)) return stored;
  return job.history === published.history
    ? deps.ledger.jobs.save(await listUnderAuthor(deps, job))
    : saveJob(deps, job);
}
