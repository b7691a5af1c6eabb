import { isIn, type Job } from '../../../lambdas/domain/job/job.ts';
import { scheduleOf } from '../../../lambdas/domain/job/queue-position.ts';
import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import { MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import { historyOf } from '../ground-truth.ts';
import type { Forecast } from '../recording.ts';
import { timeSlotsOf } from '../time-slot-times.ts';
import type { World } from '../world.ts';
import { closedHours } from './account-limits.ts';
import type { Check, Publication } from './publications.ts';

const NEVER = Number.POSITIVE_INFINITY;
/** How much later each job may make itself and the jobs behind it, apart from Instagram's processing. */
const POLLING_DELAY = 2 * MINUTE;

interface Entry {
  job: Forecast['entries'][number]['job'];
  expectedAt: number;
  /** By the feed. */
  publishedAt: number;
}

/** Whether this write of a job is something that the forecast could not know: a new job, an error or a dropped job. */
function changesQueue(job: Job, at: number, entry: Entry | undefined): boolean {
  if (!entry || entry.publishedAt <= at) return isIn(job, 'waiting');
  // A job that has both an intent and a lease has got no clear response.
  if (!isIn(job, 'waiting')) return !isIn(job, 'publishing') || job.leasedUntil !== undefined;
  if (job.leasedUntil !== undefined) return false;
  return (
    // A post that a person asked for loses its schedule when it is moved out of its rule.
    scheduleOf(job)?.id !== scheduleOf(entry.job)?.id ||
    job.lacksConsent === true ||
    job.status.waitingFor === 'retry' ||
    // The thread that could not be answered at the last attempt has still not been answered.
    (job.status.waitingFor === 'listening' && entry.job.status.waitingFor === 'listening') ||
    // Only an attempt finds out that a post is a moved copy.
    job.status.waitingFor === 'original' ||
    (job.status.waitingFor === 'processing' && job.attempts >= 2)
  );
}

/** A forecast holds until a person acts, the queue changes, a restored ledger is noticed, or Instagram stops or limits the account. */
function validUntil({ recording }: World, { accountId, at: madeAt }: Forecast, entries: Entry[]): number {
  const command = recording.invocations.find(
    ({ name, startedAt }) => startedAt >= madeAt && name.startsWith('operator'),
  );
  const entryOf = (id: string) => entries.find(({ job }) => job.id === id);
  const jobChange = recording.jobWrites.find(
    ({ job, at }) => at > madeAt && job.accountId === accountId && changesQueue(job, at, entryOf(job.id)),
  );
  const refusal = recording.accountWrites.find(
    ({ state, at }) =>
      at > madeAt &&
      state.id === accountId &&
      (state.stop || (state.limited?.until ?? 0) > at || state.ledgerRestore?.isHandled === false),
  );
  // If a job is slightly late, the backoff of another job can end first. The other job may then rightly go ahead.
  const races = entries
    .map(({ job }) => job.status.notBefore)
    .filter((end) => entries.some(({ expectedAt, publishedAt }) => expectedAt < end && end < publishedAt));
  return Math.min(command?.startedAt ?? NEVER, jobChange?.at ?? NEVER, refusal?.at ?? NEVER, ...races);
}

/** The time that Instagram took to process a job's uploads, and one more poll for each upload that was not ready at once. */
function processingTime(world: World, { accountId, at }: Forecast, { job }: Entry): number {
  const contentId = historyOf(world, job)?.contentId;
  return world.recording.containers
    .filter((each) => each.contentId === contentId && each.container.accountId === accountId && each.duration > 0)
    .filter(({ container }) => container.readyAt > at)
    .reduce((sum, { duration }) => sum + duration + MINUTE, 0);
}

/**
 * A job may lack an expected time if it is a moved copy, or if it needs a person: it is stale, or lacks its consent.
 * Only an attempt finds out that a stale job's post has joined or left a rule with a schedule. `maxWait` then counts anew.
 */
function neededDecision({ recording }: World, waiting: Entry['job'], from: number, to: number): boolean {
  const isDecision = ({ job, at, by }: (typeof recording.jobWrites)[number]) =>
    job.id === waiting.id &&
    at >= from &&
    at <= to &&
    (isIn(job, 'review', 'skipped') ||
      job.lacksConsent ||
      by.name.startsWith('operator') ||
      (isIn(job, 'waiting') && scheduleOf(job)?.id !== scheduleOf(waiting)?.id));
  return waiting.status.waitingFor === 'original' || waiting.lacksConsent || recording.jobWrites.some(isDecision);
}

function* checkForecast(world: World, account: Account, forecast: Forecast, publications: Publication[]) {
  const entries: Entry[] = [];
  for (const { job, expectedAt } of forecast.entries) {
    const post = publications.find(({ job: id, sentAt }) => id === job.id && sentAt > forecast.at)?.post;
    if (expectedAt !== undefined) entries.push({ job, expectedAt, publishedAt: post?.timestamp ?? NEVER });
    else if (post && !neededDecision(world, job, forecast.at, post.timestamp))
      yield `Job ${job.id} had no expected time, and was published without any decision.`;
  }
  entries.sort((a, b) => a.expectedAt - b.expectedAt);
  const delays = entries.map((entry) => POLLING_DELAY + processingTime(world, forecast, entry));
  const latestFor = (expectedAt: number) => {
    const ahead = entries.findLastIndex((other) => other.expectedAt <= expectedAt);
    return delays.slice(0, ahead + 1).reduce((sum, delay) => sum + delay, expectedAt);
  };
  const timeSlots = account.rules.flatMap((rule) => timeSlotsOf(rule, world.now()));
  // The gap before a time slot is kept clear. A job without a schedule that is slightly late then waits for that slot.
  const missedGaps = timeSlots
    .map(({ at }) => at - account.minGap)
    .filter((from) =>
      entries.some(
        ({ job, expectedAt, publishedAt }) =>
          !scheduleOf(job) && expectedAt <= from && from < publishedAt && from <= latestFor(expectedAt),
      ),
    );
  const until = Math.min(validUntil(world, forecast, entries), ...missedGaps);
  let missedItsTime = false;

  for (const { job, expectedAt, publishedAt } of entries) {
    const subject = `Job ${job.id} was expected at ${new Date(expectedAt).toISOString()}`;
    // A job that has missed its time leaves its turn to the jobs behind it.
    if (publishedAt < until && !missedItsTime) {
      // The index does not show that a job on another page will go to review, so that job is given a turn.
      if (publishedAt < expectedAt - SECOND && !forecast.hasJobForReview)
        yield `${subject}, and was published earlier.`;
      const passed = entries.find((other) => other.expectedAt < expectedAt && other.publishedAt > publishedAt);
      if (passed) yield `${subject}, and was published before job ${passed.job.id}, which was expected earlier.`;
    }
    const latest = latestFor(expectedAt);
    // A job that is slightly late can miss the end of the hours. That delays the job, and all behind it, for much longer.
    const closesAt = closedHours(account, { from: expectedAt, to: latest }).find(({ from }) => from > expectedAt)?.from;
    // So can a job that misses the end of its time slot.
    const timeSlotEnd = timeSlots.find((each) => each.closesAt > expectedAt && each.closesAt <= latest)?.closesAt;
    missedItsTime ||= publishedAt > Math.min(closesAt ?? NEVER, (scheduleOf(job) && timeSlotEnd) ?? NEVER);
    if (!missedItsTime && Math.min(publishedAt, until) > latest) yield `${subject}, and was published too late.`;
  }
}

/** Jobs are published in the order of the forecast, no earlier than `expectedAt`, and only slightly later. */
export const forecast: Check = function* (world, account, publications) {
  for (const each of world.recording.forecasts) {
    if (each.accountId === account.id) yield* checkForecast(world, account, each, publications);
  }
};
