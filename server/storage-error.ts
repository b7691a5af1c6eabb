import * as z from 'zod';
import { messageOf } from '../lambdas/domain/errors.ts';

/** The data folder cannot be read or written. The message gives the cause and the fix. */
export class StorageError extends Error {
  override readonly name = 'StorageError';
}

const FULL = 'The disk is full. Free some space; what was stored before is safe.';
const READ_ONLY =
  'The disk is read-only, or this user may not write there. Use the bridge’s own user, or make the folder writable; what was stored before is safe.';

/** By the start of Node's or SQLite's error code. */
const EXPLANATIONS: [RegExp, string][] = [
  [/^(?:ENOSPC|EDQUOT|EFBIG|SQLITE_FULL)/, FULL],
  [/^(?:EROFS|EACCES|EPERM|SQLITE_READONLY|SQLITE_CANTOPEN|SQLITE_PERM)/, READ_ONLY],
  [/^(?:EIO|SQLITE_IOERR)/, 'The disk is full, or it has failed. Check its free space and the system’s log.'],
  [/^(?:SQLITE_CORRUPT|SQLITE_NOTADB)/, 'The file is damaged. Restore it from a backup, as docs/server.md says.'],
  [/^SQLITE_BUSY/, 'Another program keeps the file locked. Close that program.'],
];

const withCode = z.object({ code: z.string() });

export function errorCodeOf(error: unknown): string {
  // libsql gives no code when it cannot open a file.
  if (messageOf(error).startsWith('ConnectionFailed')) return 'SQLITE_CANTOPEN';
  return withCode.safeParse(error).data?.code ?? '';
}

/** Explains an error of the disk. Any other error is returned as it is. */
export function toStorageError(path: string, error: unknown): unknown {
  const code = errorCodeOf(error);
  const [, explanation] = EXPLANATIONS.find(([pattern]) => pattern.test(code)) ?? [];
  return explanation ? new StorageError(`${path} cannot be used (${code}). ${explanation}`, { cause: error }) : error;
}

export function withStorageErrors<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw toStorageError(path, error);
  }
}
