import { DateTime } from 'luxon';
import { toBridgeError } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import { HOUR, MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { messageGroup } from '../../services/discourse/writes.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import { readReport } from './read-report.ts';
import { writeReportMessage } from './report-message.ts';
import { nameOfMonth } from './report-words.ts';

/** The message is sent on the first of the month, at this hour. */
const SEND_HOUR = 9;
const RETRY_AFTER = 15 * MINUTE;
const RETRY_REFUSAL_AFTER = 6 * HOUR;

async function hasPublishedBefore({ ledger }: Deps, account: Account, time: number): Promise<boolean> {
  return (await ledger.list({ ...statePartition(account.id, 'published'), to: time }, { limit: 1 })).length > 0;
}

/** Safe to repeat: the forum allows one message for each account and month, by its external id. */
async function sendReport(deps: Deps, account: Account, group: string, month: DateTime): Promise<void> {
  const forum = new Forum(deps);
  const wording = await forum.wording();
  const report = await readReport(deps, account, month.toFormat('yyyy-MM'), wording);
  if (report.posts.length === 0 && !(await hasPublishedBefore(deps, account, month.toMillis()))) return;
  const title = wording.say({ code: 'reportTitle', month: nameOfMonth(report, wording) });
  const send = (hasMembersText: boolean) =>
    messageGroup(forum, {
      id: hashOf('report', account.id, report.month),
      group,
      title: deps.settings.accounts.length > 1 ? `${title} (${account.name})` : title,
      raw: writeReportMessage(deps, report, wording, { hasMembersText }),
    });
  // A blocked word in one title must not cost the moderators their report.
  await send(true).catch((error: unknown) => {
    if (toBridgeError(error).kind !== 'permanent') throw error;
    deps.telemetry.logError(error, { account: account.name });
    return send(false);
  });
}

/** Sends last month's report to the group, and then sets when the next one is due. */
export async function sendMonthlyReport(deps: Deps, account: Account, group: string): Promise<void> {
  const { clock, ledger, settings, telemetry } = deps;
  const now = DateTime.fromMillis(clock.now(), { zone: timeZoneOf(settings, account), locale: 'en-GB' });
  const sendAt = now.startOf('month').set({ hour: SEND_HOUR });
  let reportDueAt = sendAt.toMillis();
  try {
    if (now >= sendAt) {
      await sendReport(deps, account, group, now.minus({ months: 1 }).startOf('month'));
      reportDueAt = sendAt.plus({ months: 1 }).toMillis();
    }
  } catch (caught) {
    const error = toBridgeError(caught);
    telemetry.logError(error, { account: account.name });
    const wait = error.kind === 'permanent' ? RETRY_REFUSAL_AFTER : RETRY_AFTER;
    reportDueAt = clock.now() + Math.max(wait, error.detail.retryAfter ?? 0);
  }
  await ledger.changeAccount(account.id, (state) => ({ ...state, reportDueAt }));
}
