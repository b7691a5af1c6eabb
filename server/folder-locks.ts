import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MINUTE } from '../lambdas/domain/time.ts';
import { type FileLock, isLocked, tryLock } from './sqlite/file-lock.ts';

export class FolderInUseError extends Error {
  override readonly name = 'FolderInUseError';

  constructor(folder: string) {
    super(`The folder ${folder} is in use by another running bridge. Stop that bridge, or use another folder.`);
  }
}

/**
 * `run` is held by a `run` or `relay` that goes on until it is stopped. `worker` is held by whoever processes jobs,
 * which `run --once` also does. `setup` is held while the folder is created or migrated.
 */
const lockPath = (folder: string, name: 'run' | 'worker' | 'setup') => join(folder, 'locks', name);

const MAX_WAIT = MINUTE;

export const isRunning = (folder: string): boolean => isLocked(lockPath(folder, 'run'));

/** Tries again until `attempt` returns a result. */
async function waitFor<T>(folder: string, attempt: () => T | undefined): Promise<T> {
  for (const started = performance.now(); performance.now() - started < MAX_WAIT; await sleep(50)) {
    const result = attempt();
    if (result !== undefined) return result;
  }
  throw new FolderInUseError(folder);
}

export const lockForSetup = (folder: string): Promise<FileLock> =>
  waitFor(folder, () => tryLock(lockPath(folder, 'setup')));

/** Refuses a second `run` at once, and waits for a `run --once` to end. */
export async function lockForRun(folder: string): Promise<FileLock> {
  const run = tryLock(lockPath(folder, 'run'));
  if (!run) throw new FolderInUseError(folder);
  try {
    const worker = await waitFor(folder, () => tryLock(lockPath(folder, 'worker')));
    return {
      release() {
        worker.release();
        run.release();
      },
    };
  } catch (error) {
    run.release();
    throw error;
  }
}

/** Waits for another `run --once` to end. Returns null if a `run` is processing the folder's jobs. */
export const lockForOneRun = (folder: string): Promise<FileLock | null> =>
  waitFor(folder, () => (isRunning(folder) ? null : tryLock(lockPath(folder, 'worker'))));
