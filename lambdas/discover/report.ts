import type { Bridge } from '../bridge/bridge.ts';
import type { AccountState } from '../job/account.ts';
import { SECOND } from '../job/clock.ts';
import type { Cursor } from '../job/cursor.ts';
import type { State } from '../job/job.ts';
import { renewalTrouble } from '../job/renewal.ts';
import { overstaying, shelf } from '../store/lanes.ts';
import type { Range } from '../store/table.ts';

/** The poller's metrics. Counting jobs costs reads, so that is done only now and then. */
export async function report(
  bridge: Bridge,
  cursor: Cursor,
  accounts: AccountState[],
  isCounting: boolean,
): Promise<void> {
  const { telemetry, ledger, clock } = bridge;
  telemetry.metric('PollerRuns', 1);
  telemetry.metric('ForumUnreadable', cursor.backoff || Object.keys(cursor.problems).length > 0 ? 1 : 0);
  if (cursor.caughtUpAt > 0) telemetry.metric('CursorLag', (clock.now() - cursor.caughtUpAt) / SECOND);
  // A token that cannot be refreshed counts, so that the alarm comes before its end.
  const stopped = accounts.filter(({ stop, renewal }) => stop || renewalTrouble(renewal, clock.now()));
  telemetry.metric('AccountsStopped', stopped.length);
  const shares = accounts.map(({ quota }) => (quota?.total ? (100 * quota.used) / quota.total : 0));
  telemetry.metric('QuotaUsed', Math.max(...shares));
  if (!isCounting) return;

  const count = async (...ranges: ((accountId: string) => Range)[]) => {
    const counts = await Promise.all(accounts.flatMap(({ id }) => ranges.map((range) => ledger.count(range(id)))));
    return counts.reduce((sum, each) => sum + each, 0);
  };
  const jobsIn = (state: State) => (accountId: string) => shelf(accountId, state);
  telemetry.metric('Backlog', await count(jobsIn('waiting')));
  telemetry.metric('InReview', await count(jobsIn('review')));
  telemetry.metric('HeldOrFailed', await count(jobsIn('held'), jobsIn('failed')));
  telemetry.metric('StillOnInstagram', await count(overstaying));
}
