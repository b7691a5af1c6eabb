import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ClassicLevel } from 'classic-level';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readLevelDb } from '../../server/migration/leveldb.ts';
import { scratch } from '../cli/cli-harness.ts';

/** The migration's reader, compared with the LevelDB that release 0.1 used. */

const read = (folder: string) =>
  new Map([...readLevelDb(folder, 'item').values].map(([key, value]) => [key, value.toString()]));

/** On a copy, because the library rewrites the files that it opens. */
async function readWithLibrary(folder: string) {
  const copy = scratch();
  cpSync(folder, copy, { recursive: true });
  const level = new ClassicLevel(copy);
  return new Map(
    await level
      .iterator({ gte: 'item', lt: 'iten' })
      .all()
      .finally(() => level.close()),
  );
}

const key = fc.tuple(fc.constantFrom('item~', 'index~'), fc.nat(60)).map((parts) => parts.join(''));
/** Long values span blocks of the log. Repeated text is compressed, and other text is not. */
const value = fc.oneof(
  fc.tuple(fc.string({ unit: 'grapheme' }), fc.nat(3000)).map(([text, times]) => text.repeat(times)),
  fc.base64String({ maxLength: 6000, size: 'max' }),
);
const step = fc.oneof(
  { weight: 40, arbitrary: fc.record({ type: fc.constant('put'), key, value }).map((write) => [write]) },
  { weight: 5, arbitrary: fc.array(fc.record({ type: fc.constantFrom('put', 'del'), key, value }), { maxLength: 4 }) },
  { weight: 1, arbitrary: fc.constantFrom('compact', 'reopen') },
);

async function write(steps, options = { writeBufferSize: 2 ** 16 }) {
  const folder = scratch();
  const level = new ClassicLevel(folder, options);
  await level.open();
  for (const each of steps) {
    if (each === 'compact') await level.compactRange('a', 'z');
    else if (each === 'reopen') await level.close().then(() => level.open());
    else await level.batch(each);
  }
  await level.close();
  return folder;
}

const fileIn = (folder: string, ending: string) =>
  join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(ending)),
  );

function flipByte(path: string, at: number) {
  const bytes = readFileSync(path);
  bytes[at] ^= 255;
  writeFileSync(path, bytes);
}

const puts = Array.from({ length: 40 }, (_, n) => [{ type: 'put', key: `item~${n}`, value: `${n}`.repeat(2000) }]);

it('reads what the library reads, through deletions, compactions and restarts', async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 150, maxLength: 200 }), async (steps) => {
    const folder = await write(steps);
    expect(readdirSync(folder).join()).toContain('.ldb');
    expect(read(folder)).toEqual(await readWithLibrary(folder));
  });
  await fc.assert(property, { seed: 15, numRuns: 6, endOnFailure: true });
});

it('ignores a last write that was cut short, and a table that no manifest names', async () => {
  const folder = await write(puts, {});
  writeFileSync(join(folder, '000099.ldb'), 'half written');
  const log = fileIn(folder, '.log');
  for (const size of [statSync(log).size - 1, 65_536, 32_771, 32_768, 3]) {
    truncateSync(log, size);
    expect(read(folder)).toEqual(await readWithLibrary(folder));
    expect(readLevelDb(folder, 'item').damagedRecords).toBe(0);
  }
});

it('skips a damaged part of the log as the library does, and counts it', async () => {
  const folder = await write(puts, {});
  flipByte(fileIn(folder, '.log'), 40_000);
  expect(read(folder).size).toBeLessThan(puts.length);
  expect(read(folder)).toEqual(await readWithLibrary(folder));
  expect(readLevelDb(folder, 'item').damagedRecords).toBe(1);
});

it('refuses a damaged table', async () => {
  const folder = await write([...puts, 'compact']);
  flipByte(fileIn(folder, '.ldb'), 20);
  expect(() => read(folder)).toThrow(/is damaged: a checksum is wrong.*Nothing was migrated/);
});
