import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { ChangeCountStore } from '../lambdas/services/ledger/change-counts.ts';
import { changeCountSchema } from '../lambdas/services/ledger/change-counts.ts';
import { writeDurably } from './durable-files.ts';
import { withStorageErrors } from './storage-error.ts';

/** A small JSON file in the data folder, which only its owner can read. */
export class JsonFile<T> {
  constructor(
    private readonly path: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  read(): T | undefined {
    if (!existsSync(this.path)) return undefined;
    return this.schema.parse(JSON.parse(withStorageErrors(this.path, () => readFileSync(this.path, 'utf8'))));
  }

  write(value: T): void {
    writeDurably(this.path, JSON.stringify(value));
  }
}

/** The files in a data folder, other than the table. */
export const stateFiles = (folder: string) => ({
  /** The settings of the last `run`. A command uses them if it has no settings file. */
  settings: new JsonFile(join(folder, 'settings.json'), z.unknown()),
  /** Marks the ledger of a rehearsal, whose posts went to the sandbox. */
  rehearsal: new JsonFile(join(folder, 'rehearsal.json'), z.literal(true)),
  /** Marks the ledger of a demo, which the next demo may delete. */
  demo: new JsonFile(join(folder, 'demo.json'), z.literal(true)),
  bus: new JsonFile(join(folder, 'bus.json'), z.object({ position: z.number() })),
  /** Refreshed tokens. `from` is the hash of the environment's token that was first refreshed. */
  tokens: new JsonFile(
    join(folder, 'tokens.json'),
    z.record(z.string(), z.object({ from: z.string(), value: z.string() })),
  ),
});

/** Each account has a file of its own, so two processes never overwrite each other's accounts. */
export function fileChangeCounts(folder: string): ChangeCountStore {
  const fileOf = (accountId: string) => new JsonFile(join(folder, `changes-${accountId}.json`), changeCountSchema);
  return {
    read: async (accountId) => fileOf(accountId).read(),
    write: async (accountId, count) => fileOf(accountId).write(count),
  };
}
