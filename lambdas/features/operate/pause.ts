import type { AccountState } from '../../domain/account/account-state.ts';
import { type Actor, hasActedOn, withCommandId } from '../../domain/job/actor.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { compareChangeCount, countChange } from '../queue/change-count.ts';
import { dispatchAccountCheck, dispatchPublishing } from '../queue/dispatch.ts';

/** A forum command that has taken effect is not applied again. */
async function changeOnce(
  deps: Deps,
  account: Account,
  actor: Actor | undefined,
  change: (state: AccountState) => Partial<AccountState>,
): Promise<AccountState> {
  // A restore brings back a forgotten pause, so it must be noticed before this change.
  await compareChangeCount(deps, account.id).catch((error: unknown) => deps.telemetry.logError(error));
  const changed = await deps.ledger.changeAccount(account.id, (state) =>
    actor && hasActedOn(actor, state)
      ? state
      : { ...state, ...change(state), commandIds: actor ? withCommandId(state.commandIds, actor) : state.commandIds },
  );
  await countChange(deps, account.id);
  return changed;
}

export async function pause(deps: Deps, account: Account, actor?: Actor): Promise<void> {
  await changeOnce(deps, account, actor, ({ pausedAt = deps.clock.now() }) => ({ pausedAt }));
}

/** Ends a pause. It also ends a stop, and has the account checked at once, in case the cause has not been fixed. */
export async function resume(deps: Deps, account: Account, actor?: Actor): Promise<void> {
  const resumed = await changeOnce(deps, account, actor, ({ stop, checkAt }) => ({
    pausedAt: undefined,
    stop: undefined,
    failedJobIds: [],
    checkAt: stop ? 0 : checkAt,
  }));
  await dispatchAccountCheck(deps, resumed);
  await dispatchPublishing(deps, account, resumed);
}
