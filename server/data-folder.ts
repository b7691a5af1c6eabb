import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { lockForSetup } from './folder-locks.ts';
import { isClosedToOldRelease, OLD_TABLE, takeOverFolder } from './migration/take-over-folder.ts';
import { SqliteTable } from './sqlite/sqlite-table.ts';
import { withStorageErrors } from './storage-error.ts';

const LEDGER_FILE = 'ledger.sqlite';

/** Whether the folder has a ledger of any release. A folder that this user may not read is an error, and not empty. */
export const hasLedger = (folder: string): boolean =>
  withStorageErrors(folder, () =>
    [LEDGER_FILE, OLD_TABLE].some((name) => statSync(join(folder, name), { throwIfNoEntry: false })),
  );

/** Opens the folder's table. The first use creates it, with the items of release 0.1 if the folder has any. */
export async function openTable(folder: string, tell: (notice: string) => void): Promise<SqliteTable> {
  const path = join(folder, LEDGER_FILE);
  if (!isClosedToOldRelease(folder)) {
    const lock = await lockForSetup(folder);
    try {
      if (!isClosedToOldRelease(folder))
        return await takeOverFolder(folder, () => new SqliteTable(path, { creates: true }), tell);
    } finally {
      lock.release();
    }
  }
  if (!existsSync(path)) {
    throw new Error(`${path} is missing. Restore it from a backup, or remove the whole folder to start a new ledger.`);
  }
  return new SqliteTable(path, { creates: false });
}
