import { join } from 'node:path';
import Database from 'libsql';
import { expect, it, onTestFinished, vi } from 'vitest';
import { MINUTE } from '../../lambdas/domain/time.ts';
import { LocalQueue } from '../../server/local-queue.ts';
import { SqliteTable } from '../../server/sqlite/sqlite-table.ts';
import { toStorageError } from '../../server/storage-error.ts';
import { scratch } from '../cli/cli-harness.ts';

function open(path = join(scratch(), 'ledger.sqlite')) {
  const table = new SqliteTable(path, { creates: true });
  onTestFinished(() => table.close());
  return { path, table };
}

it('scans more than a page, and imports all items or none', async () => {
  const { table } = open();
  const items = Array.from({ length: 1001 }, (_, n) => ({ pk: `job#${n}`, version: 2 }));
  expect(() => table.importItems([...items, { pk: 'bad', version: 1, lane: {} }])).toThrow();
  expect(await table.get('job#0')).toBeUndefined();

  table.importItems(items);
  table.importItems([{ pk: 'job#0', version: 1 }]);
  const found = [];
  for await (const item of table.scan('job#')) found.push(item);
  expect(found).toEqual(items.toSorted((a, b) => (a.pk < b.pk ? -1 : 1)));
});

it('gives one error while another process holds the lock, and commits every later write', async () => {
  const exec = vi.spyOn(Database.prototype, 'exec');
  const { path, table } = open();
  // The table would wait for ten seconds.
  exec.mock.contexts[0].exec('PRAGMA busy_timeout = 20');
  exec.mockRestore();
  const other = new Database(path);
  onTestFinished(() => void other.close());
  other.exec('BEGIN IMMEDIATE');
  expect(() => table.deleteExpired(Date.now())).toThrow('keeps the file locked');
  other.exec('COMMIT');

  await table.put({ pk: 'job#1', version: 1 });
  expect(other.prepare('SELECT pk FROM items').all()).toEqual([{ pk: 'job#1' }]);
  table.deleteExpired(Date.now());
  expect(await table.get('job#1')).toBeDefined();
});

it('finds and counts jobs through an index, so the number of other jobs does not matter', async () => {
  const prepare = vi.spyOn(Database.prototype, 'prepare');
  const { path, table } = open();
  prepare.mockClear();
  const held = { index: 'state', partition: '1#held' };
  await table.count(held);
  await table.scan('job#', ['held']).next();
  await table.query(held, { limit: 1, descending: true, after: { pk: 'a', order: 1 } });
  await table.query({ index: 'due', partition: '1#chores', to: 5 }, { limit: 1 });
  const statements = prepare.mock.calls.map(([sql]) => sql);
  prepare.mockRestore();

  const database = new Database(path);
  const plans = statements.map((sql) => JSON.stringify(database.prepare(`EXPLAIN QUERY PLAN ${sql}`).all()));
  database.close();
  expect(plans).toHaveLength(4);
  expect(plans[0]).not.toContain('items');
  for (const plan of plans.slice(1)) expect(plan).toMatch(/SEARCH items USING (?:COVERING )?INDEX by_/);
  expect(plans.join()).not.toMatch(/SCAN items|TEMP B-TREE/);
});

it('deletes only the items that have expired', async () => {
  const { table } = open();
  const items = [99, 101, undefined].map((expires) => ({ pk: `nonce#${expires}`, version: 1, expires }));
  for (const item of items) await table.put(item);
  table.deleteExpired(100_000);
  expect(await Promise.all(items.map(({ pk }) => table.get(pk)))).toEqual([undefined, items[1], items[2]]);
});

it('refuses the file of a later release', () => {
  const { path } = open();
  new Database(path).exec('PRAGMA user_version = 2');
  expect(() => open(path)).toThrow('newer release');
});

it.each([
  ['PRAGMA max_page_count = 1', 'The disk is full'],
  ['PRAGMA query_only = ON', 'The disk is read-only'],
])('explains the error that SQLite gives after %s', async (pragma, explanation) => {
  const write = async () => new Database(':memory:').exec(`${pragma}; CREATE TABLE items (pk)`);
  expect(await write().catch((error) => toStorageError('ledger.sqlite', error).message)).toContain(explanation);
});

it('forgets a message’s id after five minutes', async () => {
  let now = 60 * MINUTE;
  const queue = new LocalQueue({ now: () => now });
  const received = [];
  for (const minutes of [0, 4, 1]) {
    now += minutes * MINUTE;
    await queue.send({ kind: 'mentions' }, 'group', 'same');
    const delivery = queue.receive();
    delivery?.finish();
    received.push(delivery !== undefined);
  }
  expect(received).toEqual([true, false, true]);
});
