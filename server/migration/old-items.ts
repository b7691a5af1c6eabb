import * as z from 'zod';
import type { Item } from '../../lambdas/services/ledger/table.ts';
import { readLevelDb } from './leveldb.ts';

/** dynalite keeps the items under this prefix. Its indexes have other prefixes, and may disagree with the items. */
const ITEM_PREFIX = 'item-bridge-ledger~';

/** The DynamoDB types that release 0.1 wrote. */
const attribute: z.ZodType<unknown> = z.lazy(() =>
  z.union([
    z.object({ S: z.string() }).transform(({ S }) => S),
    z.object({ N: z.string() }).transform(({ N }) => Number(N)),
    z.object({ M: attributes }).transform(({ M }) => M),
    z.object({ L: z.array(attribute) }).transform(({ L }) => L),
    z.object({ BOOL: z.boolean() }).transform(({ BOOL }) => BOOL),
    z.object({ NULL: z.literal(true) }).transform(() => null),
  ]),
);
const attributes = z.record(z.string(), attribute);
const item = attributes.pipe(z.looseObject({ pk: z.string(), version: z.number() }));

/** Reads the items of a table of release 0.1. Each is parsed only when it is needed. */
export function readOldItems(folder: string): { items: Iterable<Item>; damagedRecords: number } {
  const { values, damagedRecords } = readLevelDb(folder, ITEM_PREFIX);
  function* parseAll() {
    for (const value of values.values()) yield item.parse(JSON.parse(value.toString()));
  }
  return { items: parseAll(), damagedRecords };
}
