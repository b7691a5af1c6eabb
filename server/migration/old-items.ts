import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unmarshall } from '@aws-sdk/util-dynamodb';
import * as z from 'zod';
import { messageOf } from '../../lambdas/domain/errors.ts';
import type { Item } from '../../lambdas/services/ledger/table.ts';
import { withStorageErrors } from '../storage-error.ts';

/** dynalite keeps the items under this prefix. Its indexes have other prefixes, and may disagree with the items. */
const ITEM_PREFIX = 'item-bridge-ledger~';

const item = z.looseObject({ pk: z.string(), version: z.number() });

async function readValues(folder: string): Promise<string[]> {
  const { ClassicLevel } = await import('classic-level');
  const level = new ClassicLevel(folder, { createIfMissing: false });
  await level.open();
  return level
    .values({ gte: ITEM_PREFIX, lt: `${ITEM_PREFIX}\uffff` })
    .all()
    .finally(() => level.close());
}

/** Reads the items of a table of release 0.1. LevelDB rewrites the files that it opens, so it gets a copy. */
export async function readOldItems(folder: string): Promise<Item[]> {
  // A kill during the first start can leave a folder that never held data.
  if (!withStorageErrors(folder, () => readdirSync(folder)).some((name) => /^CURRENT$|\.(?:log|ldb)$/.test(name)))
    return [];
  const copy = mkdtempSync(join(tmpdir(), 'ig-bridge-'));
  try {
    cpSync(folder, copy, { recursive: true });
    return (await readValues(copy)).map((value) => item.parse(unmarshall(JSON.parse(value))));
  } catch (cause) {
    const problem = messageOf(cause instanceof Error ? (cause.cause ?? cause) : cause);
    throw new Error(`The ledger of release 0.1 in ${folder} cannot be read: ${problem}. Nothing was migrated.`, {
      cause,
    });
  } finally {
    rmSync(copy, { recursive: true });
  }
}
