import type { Deps } from '../../services/deps.ts';
import { hasDailyLimit } from '../../services/discourse/daily-limit.ts';
import type { DailyBudget } from './cursor/daily-budget.ts';
import type { PollRun } from './poll-run.ts';

/** How many forum requests the poller may make in a minute. */
export const requestsPerMinute = async (deps: Deps): Promise<number> =>
  deps.settings.forum.requestsPerMinute ?? ((await hasDailyLimit(deps)) ? 15 : 40);

/** Together with the poller's requests, this fits Discourse's default limits: 20 for a user key, 60 for admin keys. */
export const webhookRequestsPerMinute = async (deps: Deps): Promise<number> =>
  (await hasDailyLimit(deps)) ? 4 : Math.ceil((await requestsPerMinute(deps)) / 2);

/** How many requests the daily limit leaves for sweeps and range scans now. Without such a limit, this is infinite. */
export async function leftoverRequests(deps: Deps, dailyBudget: DailyBudget): Promise<number> {
  return (await hasDailyLimit(deps)) ? dailyBudget.available(deps.clock.now()) : Number.POSITIVE_INFINITY;
}

/** Runs `task` with at most `leftover` requests, and charges the requests that it made to the daily budget. */
export async function withLeftoverRequests(
  run: PollRun,
  dailyBudget: DailyBudget,
  leftover: number,
  task: () => Promise<void>,
): Promise<void> {
  const before = run.counts.requests;
  run.limitFurtherRequests(Math.floor(leftover));
  await task().finally(() => {
    const used = run.counts.requests - before;
    if (used > 0 && Number.isFinite(leftover)) dailyBudget.recordLeftover(leftover - used, run.deps.clock.now());
  });
}
