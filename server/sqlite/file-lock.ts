import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'libsql';
import { errorCodeOf, toStorageError, withStorageErrors } from '../storage-error.ts';

/**
 * Node has no file locks, so a lock is an open transaction on an empty SQLite file. It needs no space on the disk,
 * and the operating system releases it however the process ends.
 */

export interface FileLock {
  release(): void;
}

/** `isLocked` holds a shared lock for an instant, which must not make `tryLock` fail. */
const WAIT_FOR_READERS = 200;

/** Returns undefined if the statements meet another connection's lock. */
function openAndRun(path: string, sql: string, timeout: number): FileLock | undefined {
  const database = withStorageErrors(path, () => new Database(path, { timeout }));
  try {
    database.exec(sql);
    return { release: () => void database.close() };
  } catch (error) {
    database.close();
    if (errorCodeOf(error) === 'SQLITE_BUSY') return undefined;
    throw toStorageError(path, error);
  }
}

export function tryLock(path: string): FileLock | undefined {
  withStorageErrors(path, () => mkdirSync(dirname(path), { recursive: true, mode: 0o700 }));
  return openAndRun(path, 'PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;', WAIT_FOR_READERS);
}

export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const reader = openAndRun(path, 'SELECT count(*) FROM sqlite_schema', 0);
  reader?.release();
  return !reader;
}
