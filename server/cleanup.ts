import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../lambdas/domain/time.ts';
import type { ClientDeps } from '../lambdas/services/deps.ts';
import type { MediaFolder } from './media-folder.ts';
import type { SqliteTable } from './sqlite/sqlite-table.ts';

const CLEAN_UP_EVERY = 5 * MINUTE;

/** Deletes expired media and items now. With a signal, it does so again every few minutes until the signal aborts. */
export async function cleanUp(
  { clock, telemetry }: ClientDeps,
  { table, media }: { table: SqliteTable; media: MediaFolder },
  signal?: AbortSignal,
): Promise<void> {
  do {
    await media
      .deleteExpired()
      .then(() => clock.check())
      .then(() => table.deleteExpired(clock.now()))
      .catch((error: unknown) => telemetry.logError(error));
    if (signal) await sleep(CLEAN_UP_EVERY, undefined, { signal }).catch(() => {});
  } while (signal && !signal.aborted);
}
