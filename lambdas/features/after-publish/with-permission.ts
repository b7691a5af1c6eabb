import type { AccountState } from '../../domain/account/account-state.ts';
import type { Deps } from '../../services/deps.ts';
import { GraphError, isForbidden } from '../../services/instagram/errors.ts';

/** Makes a read that needs an optional permission. After Meta has refused that, the read is skipped for `retryAfter`. */
export async function withPermission<T>(
  { ledger, clock }: Deps,
  state: AccountState,
  { part, retryAfter }: { part: 'insights' | 'comments'; retryAfter: number },
  request: () => Promise<T>,
): Promise<T | undefined> {
  const now = clock.now();
  const refusedAt = state.forbidden?.[part];
  if (refusedAt && now < refusedAt + retryAfter) return undefined;
  const setForbiddenSince = (since: number | undefined) =>
    ledger.changeAccount(state.id, (each) => ({ ...each, forbidden: { ...each.forbidden, [part]: since } }));
  const response = await request().catch(async (error: unknown) => {
    if (error instanceof GraphError && isForbidden(error.info)) await setForbiddenSince(now);
    throw error;
  });
  if (refusedAt) await setForbiddenSince(undefined);
  return response;
}
