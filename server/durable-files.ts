import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { withStorageErrors } from './storage-error.ts';

/** A rename outlasts a power cut only once its folder is synced. Windows cannot sync a folder. */
export function renameDurably(from: string, to: string): void {
  renameSync(from, to);
  if (process.platform === 'win32') return;
  const folder = openSync(dirname(to), 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}

/** Replaces a file in one step, so a killed process never leaves a partial file. Only its owner can read it. */
export function writeDurably(path: string, text: string): void {
  const temporaryPath = `${path}.${process.pid}`;
  withStorageErrors(path, () => {
    try {
      writeFileSync(temporaryPath, text, { mode: 0o600, flush: true });
      renameDurably(temporaryPath, path);
    } finally {
      rmSync(temporaryPath, { force: true });
    }
  });
}
