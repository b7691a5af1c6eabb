import { DateTime } from 'luxon';
import { listDueReportTasks, type ReportTask } from '../../domain/account/periodic-tasks.ts';
import { toBridgeError } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Wording } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { HOUR, MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { messageGroup } from '../../services/discourse/writes.ts';
import type { PeriodicMessage } from './message-parts.ts';
import { readCounts } from './read-counts.ts';
import { prepareMonthlyMessage } from './report-message.ts';
import { prepareWeeklyMessage } from './weekly-message.ts';

/** The tasks that run once a day, a week or a month, by the account's time zone. */

const SEND_HOUR = 9;
const RETRY_AFTER = 15 * MINUTE;
const RETRY_REFUSAL_AFTER = 6 * HOUR;

interface Task {
  period: 'day' | 'week' | 'month';
  /** The task runs from this hour of the period's first day on. A period that has ended is not made up for. */
  hour: number;
  /** A new bridge, or one that was upgraded, waits for the task's next time. */
  skipsFirstPeriod: boolean;
  run(deps: Deps, account: Account, start: DateTime): Promise<void>;
}

type PrepareMessage = (
  deps: Deps,
  account: Account,
  wording: Wording,
  start: DateTime,
) => Promise<PeriodicMessage | undefined>;

/** Safe to repeat: the forum allows one message for each account and period, by its external id. */
const sendOnce =
  (prepare: PrepareMessage): Task['run'] =>
  async (deps, account, start) => {
    const { moderators: group, accounts } = deps.settings;
    const forum = new Forum(deps);
    const message = await prepare(deps, account, await forum.wording(), start);
    if (!message || !group) return;
    const id = hashOf(message.kind, account.id, message.period);
    const title = accounts.length > 1 ? `${message.title} (${account.name})` : message.title;
    const send = (hasMembersText: boolean) =>
      messageGroup(forum, { id, group, title, raw: message.write({ hasMembersText }) });
    // A blocked word in one title must not cost the moderators their message.
    await send(true).catch((error: unknown) => {
      if (toBridgeError(error).kind !== 'permanent') throw error;
      deps.telemetry.logError(error, { account: account.name });
      return send(false);
    });
  };

const TASKS: Record<ReportTask, Task> = {
  countsDueAt: { period: 'day', hour: 0, skipsFirstPeriod: true, run: readCounts },
  reportDueAt: { period: 'month', hour: SEND_HOUR, skipsFirstPeriod: false, run: sendOnce(prepareMonthlyMessage) },
  weeklyDueAt: { period: 'week', hour: SEND_HOUR, skipsFirstPeriod: true, run: sendOnce(prepareWeeklyMessage) },
};

/** Returns when the task is next due. */
async function runTask(deps: Deps, account: Account, task: Task, isFirst: boolean): Promise<number> {
  const { clock, settings, telemetry } = deps;
  const { period, hour } = task;
  const now = DateTime.fromMillis(clock.now(), { zone: timeZoneOf(settings, account), locale: 'en-GB' });
  const start = now.startOf(period);
  if (now < start.set({ hour })) return start.set({ hour }).toMillis();
  try {
    if (!(isFirst && task.skipsFirstPeriod)) await task.run(deps, account, start);
    return start
      .plus({ [period]: 1 })
      .set({ hour })
      .toMillis();
  } catch (caught) {
    const error = toBridgeError(caught);
    telemetry.logError(error, { account: account.name });
    const wait = error.kind === 'permanent' || error.kind === 'account' ? RETRY_REFUSAL_AFTER : RETRY_AFTER;
    return clock.now() + Math.max(wait, error.detail.retryAfter ?? 0);
  }
}

export async function runReportTasks(deps: Deps, account: Account): Promise<void> {
  const { ledger, settings, clock } = deps;
  const state = await ledger.account(account.id);
  const dueTimes: Partial<Record<ReportTask, number>> = {};
  for (const name of listDueReportTasks(settings, state, clock.now()))
    dueTimes[name] = await runTask(deps, account, TASKS[name], state[name] === undefined);
  await ledger.accounts.change(state, (current) => ({ ...current, ...dueTimes }));
}
