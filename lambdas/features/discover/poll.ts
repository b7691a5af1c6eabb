import { isDeepStrictEqual } from 'node:util';
import { BridgeError, isInternalError } from '../../domain/errors.ts';
import { ruleSourcesOf } from '../../domain/rules/rule-sources.ts';
import { MINUTE, SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { compareChangeCount } from '../queue/change-count.ts';
import { dispatchDueWork } from '../queue/dispatch.ts';
import { extendBackoff, isBackingOff } from './cursor/backoff.ts';
import { type Backoff, CURSOR_ITEM, newCursor, readCursor } from './cursor/cursor-item.ts';
import { type CursorParts, splitCursor } from './cursor/parts.ts';
import { followFeed } from './follow-feed.ts';
import { indexSkippedJobs } from './index-skipped-jobs.ts';
import { isTimeFor } from './is-time-for.ts';
import { pickTopPosts, sweepLikes } from './likes/follow-likes.ts';
import { BudgetExhaustedError, PollRun } from './poll-run.ts';
import { runRangeScans } from './range-scan.ts';
import { recheckReplies } from './recheck-replies.ts';
import { forgetRemovedSources } from './removed-sources.ts';
import { accountsWithReplies } from './reply-rules.ts';
import { reportMetrics } from './report-metrics.ts';
import { leftoverRequests, requestsPerMinute, withLeftoverRequests } from './request-budget.ts';
import { isRestoreAlarmOn } from './restore-notice.ts';
import { sweep } from './sweep.ts';
import { watchTags } from './watch-tags.ts';

export interface PollOptions {
  /** Milliseconds until the function is stopped. */
  timeLeft: number;
  /** Overrides the setting `forum.pollEvery`. Zero reads the feed now. */
  pollEvery?: number | undefined;
  sweepNow?: boolean | undefined;
  /** While the bridge cannot listen, it does not publish. That needs the same alarm as a forum that cannot be read. */
  isInboxUnreadable?: boolean | undefined;
  /** Overrides the number of forum requests that the run may make. */
  requests?: number | undefined;
}

const SWEEP_EVERY = 5 * MINUTE;
const COUNT_JOBS_EVERY = 5 * MINUTE;
/** Time kept free at the end of a run, so that the last request can time out and the cursor can be stored. */
const RESERVED_TIME = 20 * SECOND;

/** One scheduled run: finds new posts, stores the cursor, then dispatches due jobs. Returns its number of forum requests. */
export async function poll(deps: Deps, options: PollOptions): Promise<number> {
  const { ledger, clock, settings, telemetry, forumCache } = deps;
  const now = clock.now();
  const stored = (await readCursor(ledger)) ?? newCursor(settings.forum.url);
  const cursor = structuredClone(stored);
  const parts = splitCursor(cursor);
  const requests = options.requests ?? (await requestsPerMinute(deps));
  const run = new PollRun(deps, { requests, until: now + options.timeLeft - RESERVED_TIME });

  planSweeps(deps, parts, now, options.sweepNow);
  if (!isBackingOff(cursor.backoff, now)) {
    const pollEvery = options.pollEvery ?? settings.forum.pollEvery ?? MINUTE;
    const backoff = await discover(run, parts, { now, pollEvery, backoff: cursor.backoff });
    if (backoff) cursor.backoff = backoff;
    else delete cursor.backoff;
  }
  await indexSkippedJobs(deps, cursor);
  const isFirstRun = !forumCache.hasPolled;
  forumCache.hasPolled = true;
  if (settings.moderators) cursor.moderatedSince ??= now;
  else delete cursor.moderatedSince;
  const isCounting = isTimeFor(cursor.jobsCountedAt, COUNT_JOBS_EVERY, now);
  if (isCounting) cursor.jobsCountedAt = now;
  await run.imports.save();
  // The jobs are already stored. So nothing is lost if another poller has saved the cursor first and this write fails.
  if (!isDeepStrictEqual(cursor, stored)) await ledger.store(CURSOR_ITEM).trySave(cursor);

  // A ledger is put back while the bridge is stopped.
  if (isFirstRun && !isCounting) for (const { id } of settings.accounts) await compareChangeCount(deps, id);
  const accounts = await Promise.all(settings.accounts.map((account) => dispatchDueWork(deps, account, isCounting)));
  const isUnreadable =
    options.isInboxUnreadable === true ||
    cursor.backoff !== undefined ||
    parts.sweeps.hasAnyProblem ||
    isRestoreAlarmOn(parts.feed.restore, now);
  await reportMetrics(deps, { isUnreadable, caughtUpAt: parts.feed.caughtUpAt }, accounts, isCounting);
  const { counts } = run;
  if (counts.requests > 0)
    telemetry.log('info', 'poll', {
      requests: counts.requests,
      evaluated: counts.evaluated,
      recorded: counts.recorded,
    });
  return counts.requests;
}

/** Applies changes in the rules to the cursor, and starts a round of sweeps if one is due. */
function planSweeps(
  { settings }: Deps,
  { ruleStarts, sweeps, missingReplies }: Pick<CursorParts, 'ruleStarts' | 'sweeps' | 'missingReplies'>,
  now: number,
  sweepNow = false,
): void {
  const keys = ruleSourcesOf(settings.accounts).map(({ key }) => key);
  const interval = Math.max(SWEEP_EVERY, settings.forum.pollEvery ?? 0);
  if (sweepNow || sweeps.isRoundDue(interval, now)) sweeps.startRound(keys, now);
  const newKeys = ruleStarts.addSources(keys, now);
  ruleStarts.syncLikesRules(settings.accounts, now);
  sweeps.syncSources(keys, newKeys);
  missingReplies.sync(accountsWithReplies(settings).length > 0);
}

/** Reads the feed first. Sweeps and range scans get the remaining requests. Returns a backoff if the forum failed. */
async function discover(
  run: PollRun,
  parts: CursorParts,
  { now, pollEvery, backoff }: { now: number; pollEvery: number; backoff: Backoff | undefined },
): Promise<Backoff | undefined> {
  const { feed, sweeps, dailyBudget } = parts;
  let feedError: BridgeError | undefined;
  try {
    await forgetRemovedSources(run, parts.ruleStarts);
    const leftover = await leftoverRequests(run.deps, dailyBudget);
    const willSweep = sweeps.hasPending && leftover > 0;
    const readFeed = () => followFeed(run, parts, { startedAt: now, hasFailedBefore: backoff !== undefined });
    // A very busy feed would take every request of every run.
    if (willSweep && feed.hasStarted && sweeps.isOverdue(now)) feedError = await run.withHalfBudget(readFeed);
    else if (backoff || willSweep || feed.isDue(pollEvery, now)) feedError = await readFeed();
    if (leftover > 0) {
      await withLeftoverRequests(run, dailyBudget, leftover, async () => {
        await pickTopPosts(run, parts);
        // A sweep would fill the room in the backlog with newer topics.
        await runRangeScans(run, parts, 'overflow');
        await sweep(run, parts);
        if (willSweep) await watchTags(run);
        await sweepLikes(run, parts);
        if (willSweep) await recheckReplies(run, parts);
        await runRangeScans(run, parts, 'backfill');
      });
    }
  } catch (error) {
    if (error instanceof BridgeError) return extendBackoff(run.deps, backoff, error);
    if (isInternalError(error)) run.deps.telemetry.logError(error);
    if (!(error instanceof BudgetExhaustedError)) throw error;
  }
  return feedError && extendBackoff(run.deps, backoff, feedError);
}
