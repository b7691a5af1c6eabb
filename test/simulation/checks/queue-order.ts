import { isIn, type Job } from '../../../lambdas/domain/job/job.ts';
import { scheduleOf } from '../../../lambdas/domain/job/queue-position.ts';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { historyOf } from '../ground-truth.ts';
import { isForgotten } from '../ledger-restore.ts';
import { timeSlotsOf } from '../time-slot-times.ts';
import type { World } from '../world.ts';
import type { Check } from './publications.ts';

/** One stored version of a job, with the place that the job should have. The job's own `queuedAt` is not trusted. */
interface JobVersion {
  job: Job;
  at: number;
  place: number;
}

const AFTER_ALL_OTHERS = 1e15;

/** The date of a backfilled post. If it is a draft that gets a new date later, its job keeps its place. */
function dateWhenSelected(world: World, job: Job): number {
  const history = historyOf(world, job);
  const dates = history?.snapshots.map(({ createdAt }) => createdAt) ?? [];
  return dates.find((date) => date === job.source?.createdAt) ?? history?.post.createdAt ?? 0;
}

/** A job gets its place when it is selected. It gets a new place only if it is selected again, after it ended or out of a backfill. */
function versionsByJob(world: World, accountId: string, now: number): Map<string, JobVersion[]> {
  const versions = new Map<string, JobVersion[]>();
  const selectedAt = new Map<string, number>();
  for (const { job, at } of world.recording.jobWrites) {
    if (job.accountId !== accountId || isForgotten(world, at, now)) continue;
    const earlier = versions.get(job.id) ?? [];
    const previous = earlier.at(-1)?.job;
    const isBackfill = job.origin === 'backfill';
    const isChosenByPerson = previous?.origin === 'backfill' && !isBackfill;
    if (!previous && isBackfill) selectedAt.set(job.id, dateWhenSelected(world, job));
    else if (!previous || isChosenByPerson || isIn(previous, 'skipped', 'published', 'removed'))
      selectedAt.set(job.id, job.selectedAt);
    const place = (selectedAt.get(job.id) ?? 0) + (isBackfill ? AFTER_ALL_OTHERS : 0);
    // A job with a chosen time goes first, once that time has come.
    earlier.push({ job, at, place: job.edits?.at === undefined ? place : job.edits.at - AFTER_ALL_OTHERS });
    versions.set(job.id, earlier);
  }
  return versions;
}

/**
 * Whether no delay, backoff, review, missing consent or lease holds the job back.
 * A job keeps its turn while its upload is processed, and at first while new replies are read.
 */
function isReady(job: Job, now: number): boolean {
  if (!isIn(job, 'waiting') || job.leasedUntil !== undefined || job.review.state === 'needed') return false;
  if (job.lacksConsent) return false;
  const { waitingFor, notBefore } = job.status;
  if (waitingFor === 'turn' || waitingFor === 'account') return true;
  if (job.reason.code === 'readingThread' && notBefore - (job.history.at(-1)?.at ?? 0) <= MINUTE) return true;
  return notBefore <= now || (waitingFor === 'processing' && job.attempts < 2);
}

/** No post is published while a job that was selected before it is ready. */
export const queueOrder: Check = function* (world, account, publications) {
  const { indexLag } = world.scenario;
  const [early, late] = [0, world.now()].map((now) => versionsByJob(world, account.id, now));
  const timeSlots = account.rules.flatMap((rule) => timeSlotsOf(rule, world.now()));
  for (const { postId, job: ownId = '', startedAt, sentAt } of publications) {
    const versions = sentAt > (world.ledgerGap?.to ?? 0) ? late : early;
    const own = versions.get(ownId)?.findLast(({ at }) => at <= sentAt);
    const place = own?.place ?? 0;
    // A job with a schedule is ahead only of that schedule's jobs, and only if it was ready by their time slot.
    const timeSlotAt = timeSlots.findLast(({ at }) => at <= startedAt)?.at ?? 0;
    const competes = ({ job }: JobVersion) =>
      own && scheduleOf(own.job)
        ? (scheduleOf(job)?.readyAt ?? Number.POSITIVE_INFINITY) <= timeSlotAt
        : !scheduleOf(job);
    // The worker cannot know of a job that became ready so recently that the index does not list it yet.
    const from = startedAt - (startedAt < world.faultsEndedAt + indexLag ? indexLag : 0);
    for (const [id, all] of versions) {
      const first = all.findLastIndex(({ at }) => at < from);
      const during = first < 0 ? [] : all.slice(first).filter(({ at }) => at <= sentAt);
      const wasAhead = during.every(
        (each) => each.place < place && competes(each) && isReady(each.job, Math.max(each.at, startedAt)),
      );
      if (during.length > 0 && wasAhead)
        yield `Post ${postId} was published before job ${id}, which was ahead and ready.`;
    }
  }
};
