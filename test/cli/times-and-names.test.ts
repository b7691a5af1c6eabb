import { expect, test } from 'vitest';
import { ACCOUNT, createCliHarness } from './cli-harness.ts';

test('commands show times in timeZone and a post’s code and title first, and JSON keeps ISO times', async () => {
  const { cli, json, post } = await createCliHarness({ timeZone: 'Asia/Tokyo' });
  const { id } = await post('Walnut bowl');
  const day = new Date(Date.now() + 5 * 86_400_000).toISOString().slice(0, 10);
  const { stdout } = await cli('publish', `P${id}`, '--at', `${day}T03:00Z`);
  expect(stdout).toMatch(new RegExp(`^P${id} +Walnut bowl +${ACCOUNT}-${id} .*Expected ${day} 12:00 Asia/Tokyo`, 'm'));
  expect(await json('jobs')).toMatchObject([{ id: `${ACCOUNT}-${id}`, expectedAt: `${day}T03:00:00.000Z` }]);

  await cli('run', '--once');
  const status = (await cli('status')).stdout;
  expect(status).toMatch(/last caught up [\d :-]+ Asia\/Tokyo/);
  expect(status).not.toContain('UTC');
});

test('a typed date without an offset is in timeZone', async () => {
  const { json, post } = await createCliHarness({ timeZone: 'Pacific/Kiritimati' });
  const { id } = await post('Walnut bowl');
  const day = new Date(Date.now() + 5 * 86_400_000).toISOString().slice(0, 10);
  expect(await json('publish', `P${id}`, '--at', `${day}T18:00`)).toMatchObject([
    { expectedAt: `${day}T04:00:00.000Z` },
  ]);
  expect(await json('edit', `P${id}`, '--at', `${day} 20:30`)).toMatchObject([{ expectedAt: `${day}T06:30:00.000Z` }]);
  expect(await json('backfill', '--since', '2024-01-02')).toMatchObject({ since: Date.parse('2024-01-01T10:00Z') });

  // The zone is 14 hours ahead, so this time is past there, and still to come in UTC.
  const soon = new Date(Date.now() + 3_600_000).toISOString().slice(0, 16);
  expect(await json('reject', '--state', 'waiting', '--before', soon)).toEqual([]);
  expect(await json('reject', '--state', 'waiting', '--before', `${soon}Z`)).toHaveLength(1);
});
