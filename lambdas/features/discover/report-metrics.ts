import type { AccountState } from '../../domain/account/account-state.ts';
import { describeTokenProblem } from '../../domain/account/token-expiry.ts';
import { alertGroups } from '../../domain/settings/alert-groups.ts';
import { SECOND } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { type ListState, statePartition } from '../../services/ledger/index-keys.ts';
import { ALARM_FOR } from './restore-notice.ts';

/**
 * A token that cannot be refreshed counts as stopped, so that the alarm fires before the token expires.
 * A held job counts too. Its own alarm may already be on for an older failure, and would send no new email.
 */
async function isStopped({ ledger, clock }: Deps, state: AccountState): Promise<boolean> {
  const { stop, slot } = state;
  if (stop || describeTokenProblem(state, clock.now(), 'UTC')) return true;
  return slot !== undefined && (await ledger.jobs.get(slot.job))?.status.state === 'held';
}

/** Emits the poller's metrics. Counting jobs costs reads, so only some runs count them. */
export async function reportMetrics(
  deps: Deps,
  forum: { isUnreadable: boolean; caughtUpAt: number },
  accounts: AccountState[],
  isCounting: boolean,
): Promise<void> {
  const { telemetry, ledger, clock } = deps;
  telemetry.metric('PollerRuns', 1);
  telemetry.metric('ForumUnreadable', forum.isUnreadable ? 1 : 0);
  if (forum.caughtUpAt > 0) telemetry.metric('CursorLag', (clock.now() - forum.caughtUpAt) / SECOND);
  const stopped = await Promise.all(accounts.map((account) => isStopped(deps, account)));
  telemetry.metric('AccountsStopped', stopped.filter(Boolean).length);
  const shares = accounts.map(({ quota }) => (quota?.total ? (100 * quota.used) / quota.total : 0));
  telemetry.metric('QuotaUsed', Math.max(...shares));
  if (!isCounting) return;

  const count = async (...listStates: ListState[]) => {
    const counts = await Promise.all(
      accounts.flatMap(({ id }) => listStates.map((each) => ledger.count(statePartition(id, each)))),
    );
    return counts.reduce((sum, each) => sum + each, 0);
  };
  telemetry.metric('Backlog', await count('waiting'));
  telemetry.metric('InReview', await count('review'));
  const isRecent = (time = 0) => time > clock.now() - ALARM_FOR;
  // An author's edit is no matter for the admin while a group on the forum hears of it.
  const hasGroupToTell = alertGroups(deps.settings).length > 0;
  const warned = accounts.flatMap(({ warnedJobs = [], ledgerRestore }) => [
    ...warnedJobs.filter(({ isChange }) => !(isChange && hasGroupToTell)).map(({ at }) => at),
    ledgerRestore?.noticedAt,
  ]);
  telemetry.metric('HeldOrFailed', (await count('held', 'failed')) + warned.filter(isRecent).length);
  telemetry.metric('StillOnInstagram', await count('overstaying'));
}
