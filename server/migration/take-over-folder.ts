import { statSync } from 'node:fs';
import { join } from 'node:path';
import { renameDurably, writeDurably } from '../durable-files.ts';
import { tryLock } from '../sqlite/file-lock.ts';
import type { SqliteTable } from '../sqlite/sqlite-table.ts';
import { withStorageErrors } from '../storage-error.ts';
import { readOldItems } from './old-items.ts';

/** Release 0.1 keeps its table in this subfolder. A file of the same name stops it from starting an empty table. */
export const OLD_TABLE = 'table';
const KEPT_TABLE = 'table-0.1';
const EXPLANATION = 'The ledger is in ledger.sqlite. Keep this file: it stops release 0.1 from using this folder.\n';

/** Release 0.1 parses this file before it opens a table. The text is short, so that the parser's error quotes it. */
const OLD_RUNNING_FILE = 'running.json';
const REFUSAL = 'Upgrade ig-bridge.';

/** Every process of release 0.1 that has the table open locks this whole file. SQLite's lock conflicts with that. */
const OLD_LOCK = join('lock', 'LOCK');

const statOldTable = (folder: string) =>
  withStorageErrors(folder, () => statSync(join(folder, OLD_TABLE), { throwIfNoEntry: false }));

/** True once the last step of `takeOverFolder` is done. */
export const isClosedToOldRelease = (folder: string): boolean => statOldTable(folder)?.isFile() ?? false;

async function migrate(folder: string, open: () => SqliteTable, tell: (notice: string) => void): Promise<SqliteTable> {
  const lock = tryLock(join(folder, OLD_LOCK));
  if (!lock) {
    throw new Error(
      `The folder ${folder} is in use by release 0.1. Stop that bridge and its console, and try again. Nothing was migrated.`,
    );
  }
  try {
    const [oldPath, keptPath] = [join(folder, OLD_TABLE), join(folder, KEPT_TABLE)];
    const items = await readOldItems(oldPath);
    const table = open();
    table.importItems(items);
    writeDurably(join(folder, OLD_RUNNING_FILE), REFUSAL);
    withStorageErrors(oldPath, () => renameDurably(oldPath, keptPath));
    // LevelDB drops a damaged part of its log without a word.
    tell(
      `Migrated the ledger of release 0.1 to SQLite. The old files are kept in ${keptPath}. Compare \`ig-bridge jobs\` with Instagram once.`,
    );
    return table;
  } finally {
    lock.release();
  }
}

/**
 * Migrates the folder if it has a table of release 0.1, and closes it to that release. A kill at any step leaves either
 * a folder that release 0.1 can still use, or one on which it fails. The next call finishes the work.
 */
export async function takeOverFolder(
  folder: string,
  open: () => SqliteTable,
  tell: (notice: string) => void,
): Promise<SqliteTable> {
  const table = statOldTable(folder) ? await migrate(folder, open, tell) : open();
  writeDurably(join(folder, OLD_RUNNING_FILE), REFUSAL);
  writeDurably(join(folder, OLD_TABLE), EXPLANATION);
  return table;
}
