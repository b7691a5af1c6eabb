import { hashBareCaption, hashCaption } from '../job/caption-hash.ts';
import { intentOf, type Job, publicationOf } from '../job/job.ts';
import { latestTimeOf, type Publication } from '../job/publication.ts';
import { DAY, HOUR } from '../time.ts';
import { type AccountState, mayTakeSlot } from './account-state.ts';
import { OWN_CHECKS_FOR } from './periodic-tasks.ts';
import { returnTimeSlot } from './time-slots.ts';
import { recordWarning } from './warned-jobs.ts';

/** An account has nothing to report until the month of its first post is over. Time zones run from UTC−12 to UTC+14. */
function earliestMonthEnd(time: number): number {
  const westernmost = new Date(time - 12 * HOUR);
  return Date.UTC(westernmost.getUTCFullYear(), westernmost.getUTCMonth() + 1) - 14 * HOUR;
}

/** Applies a publication that the account has not counted before to its gap, its quota and its stop. */
function countPublication(state: AccountState, publication: Publication): AccountState {
  const [at, { intent }] = [latestTimeOf(publication), publication];
  // The call that published the post may also have returned a spam block. That stop must stay.
  const endsStop = (state.stop?.renewedAt ?? state.stop?.since ?? 0) < intent.at;
  return {
    ...state,
    lastPublishedAt: Math.max(at, state.lastPublishedAt ?? 0),
    quota: state.quota && { ...state.quota, used: state.quota.used + 1 },
    failedJobIds: [],
    ...(state.lastPublishedAt === undefined && {
      reportDueAt: earliestMonthEnd(at),
      oldPostsRound: { startedAt: at, dueAt: at + OWN_CHECKS_FOR },
    }),
    ...(endsStop && { stop: undefined, consecutiveStops: 0 }),
  };
}

/** Lists and counts a new publication. For a listed publication, it drops the caption's hashes once the media id is known. */
function recordPublication(state: AccountState, job: Job, publication: Publication, now: number): AccountState {
  const [at, { mediaId, intent }] = [latestTimeOf(publication), publication];
  const listed = state.recent.find(({ containerId }) => containerId === intent.containerId);
  const entry = {
    containerId: intent.containerId,
    at: listed?.at ?? at,
    countsUntil: listed
      ? listed.countsUntil
      : state.slot?.job === job.id
        ? state.slot.timeSlot?.countsUntil
        : undefined,
    captionHashWithoutMediaId: mediaId ? undefined : hashCaption(intent.caption),
    bareCaptionHash: mediaId ? undefined : hashBareCaption(intent.caption),
  };
  const recent = [...state.recent.filter((each) => each !== listed && each.at > now - DAY), entry];
  if (listed)
    return listed.captionHashWithoutMediaId === entry.captionHashWithoutMediaId ? state : { ...state, recent };
  const isNew = at > now - DAY || at > (state.lastPublishedAt ?? 0);
  return isNew ? countPublication({ ...state, recent }, publication) : state;
}

/**
 * Counts a job's publication, notes its warning and frees its slot, as one change. `job` is as its worker last wrote it.
 * Returns the same object when there is nothing to do.
 */
export function releaseSlotAndCount(stored: AccountState, job: Job, now: number): AccountState {
  const publication = publicationOf(job);
  const state = recordWarning(publication ? recordPublication(stored, job, publication, now) : stored, job, now);
  if (!state.slot || !mayTakeSlot(state, job) || intentOf(job)) return state;
  return { ...(publication ? state : returnTimeSlot(state)), slot: undefined };
}
