import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ClassicLevel } from 'classic-level';
import { expect, it } from 'vitest';
import { statePartition } from '../../lambdas/services/ledger/index-keys.ts';
import { openTable } from '../../server/data-folder.ts';
import { ACCOUNT, canRun, scratch, start } from '../cli/cli-harness.ts';
import { LEDGERS, readItems } from './fixture.ts';

const KEPT = join(LEDGERS, '0.1.0');
const { items } = JSON.parse(readFileSync(join(KEPT, 'ledger.json'), 'utf8'));

function oldFolder(): string {
  const folder = scratch();
  cpSync(join(KEPT, 'data'), folder, { recursive: true });
  return folder;
}

async function openAndRead(folder: string, notices: string[] = []) {
  const table = await openTable(folder, (notice) => notices.push(notice));
  return readItems(table).finally(() => table.close());
}

const filesIn = (folder: string) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'hex')]);

it('migrates once, keeps the old files as they were, and goes on from the new ledger', async () => {
  const folder = oldFolder();
  const notices: string[] = [];
  const [first, second] = await Promise.all([openAndRead(folder, notices), openAndRead(folder, notices)]);
  expect([first, second]).toEqual([items, items]);

  const table = await openTable(folder, (notice) => notices.push(notice));
  await table.put({ ...items[0], version: items[0].version + 1 });
  table.close();
  expect((await openAndRead(folder, notices))[0].version).toBe(items[0].version + 1);
  expect(notices).toEqual([expect.stringContaining('table-0.1')]);
  expect(filesIn(join(folder, 'table-0.1'))).toEqual(filesIn(join(KEPT, 'data', 'table')));
});

it('builds the indexes from the items, where the old indexes are torn', async () => {
  const folder = oldFolder();
  const level = new ClassicLevel(join(folder, 'table'));
  const entries = await level.iterator({ gte: 'index-', lt: 'index.' }).all();
  expect(entries.length).toBeGreaterThan(10);
  await level.batch(entries.map(([key]) => ({ type: 'del', key })));
  await level.put(`${entries[0][0]}0`, entries[0][1]);
  await level.close();

  const table = await openTable(folder, () => {});
  for (const [index, key] of [
    ['due', 'lane'],
    ['state', 'shelf'],
  ]) {
    for (const partition of new Set(items.flatMap((item) => item[key] ?? []))) {
      const listed = await table.query({ index, partition }, { limit: 100 });
      expect(listed.map(({ pk }) => pk).sort()).toEqual(
        items.flatMap((item) => (item[key] === partition ? item.pk : [])),
      );
    }
  }
  expect(await table.count(statePartition(ACCOUNT, 'waiting'))).toBe(1);
  table.close();
});

it('never takes a missing, emptied or damaged ledger for a new one', async () => {
  const folder = oldFolder();
  const manifest = join(folder, 'table', 'MANIFEST-000002');
  rmSync(manifest);
  await expect(openAndRead(folder)).rejects.toThrow('Nothing was migrated');
  cpSync(join(KEPT, 'data', 'table', 'MANIFEST-000002'), manifest);
  expect(await openAndRead(folder)).toEqual(items);

  for (const [content, message] of [
    [undefined, 'is missing'],
    ['', 'is empty'],
    ['not a database'.repeat(99), 'is damaged'],
  ]) {
    for (const ending of ['', '-wal', '-shm']) rmSync(join(folder, `ledger.sqlite${ending}`), { force: true });
    if (content !== undefined) writeFileSync(join(folder, 'ledger.sqlite'), content);
    await expect(openAndRead(folder)).rejects.toThrow(message);
  }
});

it('refuses while release 0.1 has the folder open, and afterwards leaves that release no table', async () => {
  const folder = oldFolder();
  // Release 0.1 opens this database as its lock. A lock does not stop the process that holds it, so a command tries.
  const lock = new ClassicLevel(join(folder, 'lock'));
  await lock.open();
  const refused = await start(folder, ['jobs', '--data', '.']).done;
  await lock.close();
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('in use by release 0.1') });

  expect(await openAndRead(folder)).toEqual(items);
  await expect(new ClassicLevel(join(folder, 'table')).open()).rejects.toThrow();
});

it.skipIf(!canRun('strace', '-e', 'trace=none', 'true')).each([
  ['in the middle of the import', 'ledger.sqlite-wal', 'pwrite64', 30],
  ['before the first step that stops release 0.1', undefined, '/^rename', 1],
  ['before the old table is moved', undefined, '/^rename', 2],
  ['after the old table is moved', undefined, '/^rename', 3],
  ['before the last step', undefined, '/^rename', 4],
])('survives a kill %s', async (_, file, call, when) => {
  const folder = oldFolder();
  const only = file ? ['-P', join(folder, file)] : [];
  const wrapper = ['strace', ...only, '-e', `trace=${call}`, '-e', `inject=${call}:signal=KILL:when=${when}`];
  const killed = await start(folder, ['jobs', '--data', '.'], { wrapper }).done;
  expect(killed.stderr).toContain('killed by SIGKILL');

  // Release 0.1 must find either its whole table, or the file that makes it fail.
  if (!existsSync(join(folder, 'running.json')))
    expect(filesIn(join(folder, 'table'))).toEqual(filesIn(join(KEPT, 'data', 'table')));
  expect(await openAndRead(folder)).toEqual(items);
});
