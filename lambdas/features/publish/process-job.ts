import { findObstacle } from '../../domain/account/gates.ts';
import { toServiceError } from '../../domain/errors.ts';
import { isIn, type Job, type JobIn, stepDueAt } from '../../domain/job/job.ts';
import { hold } from '../../domain/job/publish-transitions.ts';
import { awaitsGates } from '../../domain/job/queue-position.ts';
import { deferToAccount, giveUp, MAX_ATTEMPTS, takeLease, type UnsentJob } from '../../domain/job/transitions.ts';
import { lastWarningNumber } from '../../domain/job/warning.ts';
import { TIMEOUT_SECONDS } from '../../domain/settings/constants.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { SECOND } from '../../domain/time.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { runPostPublishTasks } from '../after-publish/post-publish-tasks.ts';
import { checkSkippedJob } from '../preview/skipped-job.ts';
import { isAnotherJobFirst } from '../queue/publishing-queue.ts';
import { listUnderAuthor, saveJob, syncAccountWithJob } from '../queue/save-job.ts';
import { findTimeSlotObstacle } from '../queue/scheduled-queue.ts';
import type { Listen } from './listen.ts';
import { adoptAfterRestore } from './live-post-check.ts';
import { PublishAttempt } from './publish-attempt.ts';
import { publishStory } from './publish-story.ts';
import { reconcilePublish } from './reconcile-publish.ts';

const LEASE = (TIMEOUT_SECONDS.publisher + 10) * SECOND;
/** The dispatcher runs in another function, whose clock may be slightly ahead. */
const DISPATCH_CLOCK_TOLERANCE = SECOND;

export const hasCome = ({ clock }: PublisherDeps, time: number | undefined): boolean =>
  time !== undefined && time <= clock.now() + DISPATCH_CLOCK_TOLERANCE;

/** Runs each step of a job that is due: an attempt, the check of an unknown outcome, and the post-publish tasks. */
export async function processJob(deps: PublisherDeps, account: Account, stored: Job, listen: Listen): Promise<Job> {
  const isDue = (each: Job) => hasCome(deps, stepDueAt(each));
  let job = stored;
  if (isDue(job) && isIn(job, 'skipped')) {
    const state = await deps.ledger.account(account.id);
    const adopted = await adoptAfterRestore(deps, account, state, job).catch((error: unknown) =>
      deps.telemetry.logError(toServiceError(error)),
    );
    if (!adopted) return checkSkippedJob(deps, account, job);
    job = await saveJob(deps, adopted);
  }
  if (isDue(job) && isIn(job, 'waiting', 'review')) job = await attemptPublish(deps, account, job, listen);
  if (isDue(job) && isIn(job, 'publishing')) job = await reconcile(deps, account, job);
  await syncAccountWithJob(deps, job);
  return isDue(job) && isIn(job, 'published') ? processPublishedJob(deps, account, job) : job;
}

/** With `checksNow`, the forum post is checked although the job has no due time for that. */
export async function processPublishedJob(
  deps: PublisherDeps,
  account: Account,
  job: JobIn<'published'>,
  { checksNow = false } = {},
): Promise<Job> {
  const checked = await runPostPublishTasks(deps, account, job, { publishStory, checksNow });
  if (lastWarningNumber(checked) > lastWarningNumber(job)) await syncAccountWithJob(deps, checked);
  return checked;
}

async function attemptPublish(deps: PublisherDeps, account: Account, job: UnsentJob, listen: Listen): Promise<Job> {
  const { ledger, clock } = deps;
  const now = clock.now();
  if (job.attempts >= MAX_ATTEMPTS) return saveJob(deps, giveUp(job, { code: 'crashed' }, now));
  const leased = takeLease(job, now + LEASE);
  const state = await ledger.account(account.id);
  if (awaitsGates(job)) {
    const reason = findObstacle(account, state, leased, now) ?? (await findTimeSlotObstacle(deps, account, state, job));
    if (reason) return saveJob(deps, deferToAccount(leased, reason, now));
    if (await isAnotherJobFirst(deps, job)) return saveJob(deps, deferToAccount(leased, { code: 'turn' }, now));
  }
  return new PublishAttempt(
    deps,
    account,
    state,
    await ledger.jobs.save(await listUnderAuthor(deps, leased)),
    listen,
  ).run();
}

async function reconcile(deps: PublisherDeps, account: Account, job: JobIn<'publishing'>): Promise<Job> {
  const now = deps.clock.now();
  if (job.attempts > 2 * MAX_ATTEMPTS) {
    return saveJob(deps, hold(job, { code: 'checksCrashed' }, now));
  }
  return reconcilePublish(deps, account, await deps.ledger.jobs.save(takeLease(job, now + LEASE)));
}
