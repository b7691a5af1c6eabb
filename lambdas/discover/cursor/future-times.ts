import type { Cursor } from '../../store/cursor.ts';
import type { SweepState } from '../../store/sweep-state.ts';
import { DAY, MINUTE } from '../../time/clock.ts';
import { MAX_BACKOFF } from './backoff.ts';
import { MAX_RECHECK_WAIT } from './missing-replies.ts';

/** A run whose clock is ahead stores times in the future. Left alone, they would stop discovery until that date. */

const CLOCK_TOLERANCE = 5 * MINUTE;

export const isInFuture = (time: number, now: number): boolean => time > now + CLOCK_TOLERANCE;

/** Each is a time at which something has happened. A due time is moved back by its longest possible wait. */
function pastTimesOf({ feed, sweeps, dailyBudget, backoff, missingReplies, jobsCountedAt }: Cursor): number[] {
  return [
    feed.probedAt,
    feed.caughtUpAt,
    feed.latestDateSeen ?? 0,
    feed.restore?.noticedAt ?? 0,
    ...feed.recentHeads.map(({ at }) => at),
    sweeps.roundStartedAt,
    ...Object.values(sweeps.lastSweptAt ?? {}),
    dailyBudget.leftover?.at ?? 0,
    (backoff?.until ?? 0) - MAX_BACKOFF,
    ...Object.values(missingReplies?.skippedReadTo ?? {}),
    ...(missingReplies?.gaps ?? []).map(([, , , checkAt]) => checkAt - MAX_RECHECK_WAIT),
    jobsCountedAt,
  ];
}

/** The latest stored time that lies in the future, if there is one. */
export function findFutureTime(cursor: Cursor, sweepStates: SweepState[], now: number): number | undefined {
  const latest = Math.max(
    ...pastTimesOf(cursor),
    ...Object.values(cursor.ruleStarts).map(({ at }) => at),
    ...sweepStates.flatMap(({ skippedReadTo, skippedPosts, passedAt = 0 }) => [
      skippedReadTo,
      passedAt,
      ...skippedPosts.map(({ at }) => at),
    ]),
  );
  return isInFuture(latest, now) ? latest : undefined;
}

/**
 * Moves the cursor's future times back, and makes the feed and the sweeps due. Returns false if there were none.
 * `RuleStarts` corrects its own times, because a start that is too early would release old posts.
 */
export function correctFutureTimes(cursor: Cursor, now: number): boolean {
  if (!pastTimesOf(cursor).some((time) => isInFuture(time, now))) return false;
  const { feed, sweeps, dailyBudget, missingReplies } = cursor;
  const correct = (time: number) => Math.min(time, now);
  const correctValues = (times: Record<string, number> = {}) => {
    for (const [key, time] of Object.entries(times)) times[key] = correct(time);
  };

  feed.probedAt = correct(feed.probedAt);
  feed.caughtUpAt = Math.min(feed.caughtUpAt, now - 1);
  if (feed.lastPostAt) feed.lastPostAt = correct(feed.lastPostAt);
  if (feed.latestDateSeen) feed.latestDateSeen = correct(feed.latestDateSeen);
  if (feed.restore) feed.restore.noticedAt = correct(feed.restore.noticedAt);
  for (const head of feed.recentHeads) head.at = correct(head.at);
  sweeps.roundStartedAt = correct(sweeps.roundStartedAt);
  correctValues(sweeps.lastSweptAt);
  if (dailyBudget.leftover) dailyBudget.leftover.at = correct(dailyBudget.leftover.at);
  if (cursor.backoff) cursor.backoff.until = correct(cursor.backoff.until);
  correctValues(missingReplies?.skippedReadTo);
  if (missingReplies)
    missingReplies.gaps = missingReplies.gaps.map(([from, to, checks, checkAt]) => [
      from,
      to,
      checks,
      correct(checkAt),
    ]);
  cursor.jobsCountedAt = 0;
  return true;
}

/** The true times are unknown. An earlier time is the safe guess, because it only makes a sweep look at more. */
export function correctFutureSweepTimes(state: SweepState, now: number): void {
  const correct = (time: number) => (isInFuture(time, now) ? now - DAY : time);
  state.skippedReadTo = correct(state.skippedReadTo);
  for (const skipped of state.skippedPosts) skipped.at = correct(skipped.at);
  for (const category of state.privateCategories ?? []) category.since = Math.min(category.since, now);
  if (state.passedAt) state.passedAt = correct(state.passedAt);
  if (state.pass?.startedAt) state.pass.startedAt = correct(state.pass.startedAt);
}
