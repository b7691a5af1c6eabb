import type { AccountState } from '../../domain/account/account-state.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';

/** Finds out from the counts outside the ledger whether the ledger has gone back, as after a restore from a backup. */

/** Two workers can notice the same restore. */
const SAME_RESTORE_WITHIN = MINUTE;

/** From here on, every unpublished post that has been written so far needs a review. */
export async function markLedgerBehind(deps: Deps, sign: string): Promise<void> {
  const { ledger, settings, clock, telemetry, queue } = deps;
  const noticedAt = clock.now();
  telemetry.log('warn', 'restore', { reason: `The ledger has gone back to an earlier state. ${sign}` });
  for (const { id } of settings.accounts) {
    const { version } = await ledger.changeAccount(id, (state) => {
      const { ledgerRestore: earlier, lastPublishedAt = 0 } = state;
      if ((earlier?.noticedAt ?? 0) > noticedAt - SAME_RESTORE_WITHIN) return state;
      // Since an earlier sign, a job may have found its post while older posts are still forgotten.
      const knownUntil = earlier?.isHandled === false ? earlier.knownUntil : lastPublishedAt;
      return { ...state, ledgerRestore: { noticedAt, knownUntil, isHandled: false } };
    });
    await queue.send({ kind: 'restore', accountId: id }, id, `${id}.restore.${version}`);
  }
}

/** The store has no conditional write, so a slow worker may replace a newer count. It then writes that count again. */
async function copyCount(deps: Deps, { id, changeCount: count = 0, pausedAt }: AccountState): Promise<void> {
  await deps.changeCounts.write(id, { count, isPaused: pausedAt !== undefined });
  const current = await deps.ledger.account(id);
  if ((current.changeCount ?? 0) > count) await copyCount(deps, current);
}

/** Compares the two counts, and then adds `added` to both. Returns the account. */
async function syncChangeCount(deps: Deps, accountId: string, added: number): Promise<AccountState> {
  const { ledger, changeCounts, clock } = deps;
  // The outside count is written last and read first. So it is higher only if the ledger went back.
  const { count: outside = 0, isPaused = false } = (await changeCounts.read(accountId)) ?? {};
  const known = await ledger.account(accountId);
  const isBehind = (known.changeCount ?? 0) < outside;
  if (isBehind) await markLedgerBehind(deps, 'Its count of changes is lower than the count beside it.');
  const state = await ledger.accounts.change(known, (stored) => {
    const changeCount = Math.max(stored.changeCount ?? 0, outside) + added;
    const pausedAt = stored.pausedAt ?? (isBehind && isPaused ? clock.now() : undefined);
    return changeCount === (stored.changeCount ?? 0) ? stored : { ...stored, changeCount, pausedAt };
  });
  if (added > 0) await copyCount(deps, state);
  return state;
}

export const compareChangeCount = (deps: Deps, accountId: string): Promise<AccountState> =>
  syncChangeCount(deps, accountId, 0);

/** Call this after a decision or an intent is stored. An error is only logged, because that change has taken effect. */
export async function countChange(deps: Deps, accountId: string): Promise<void> {
  await syncChangeCount(deps, accountId, 1).catch((error: unknown) => deps.telemetry.logError(error));
}
