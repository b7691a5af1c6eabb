import { expect, test } from 'vitest';
import { ACCOUNT, openDesk, start } from './desk.ts';

test('an operator reviews, pauses, resumes and retries from the terminal', async () => {
  const desk = await openDesk({ rule: { approval: true } });
  await desk.cli('run', '--once');
  const [good, bad] = [await desk.post('Good'), await desk.post('Bad')];
  await desk.cli('run', '--once');
  await desk.cli('pause');
  expect(await desk.json('status')).toMatchObject({
    accounts: [{ name: 'main', state: 'paused', jobs: { review: 2 }, quota: { total: 50 } }],
    attention: [expect.stringContaining('2 jobs in review')],
  });

  expect((await desk.cli('approve', `P${good.id}`, '--key', 'stale')).code).toBe(1);
  expect((await desk.cli('approve', `${ACCOUNT}-${good.id}`)).stderr).toContain('Good');
  expect(await desk.json('reject', '--state', 'review', '--before', '2100-01-01')).toMatchObject([
    { postId: bad.id, state: 'skipped' },
  ]);
  await desk.cli('run', '--once');
  expect(desk.feed()).toEqual([]);

  await desk.cli('resume', 'main');
  desk.instagram.switches.minRatio = 1.5;
  await desk.cli('run', '--once');
  desk.instagram.switches.minRatio = 0.8;
  expect(await desk.json('retry', '--failed')).toMatchObject([{ postId: good.id, state: 'waiting' }]);
  await desk.cli('run', '--once');
  expect(desk.feed()).toHaveLength(1);
  expect(await desk.cli('resolve', `P${good.id}`, '--not-published')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is published'),
  });
});

test('a rehearsal reads the real forum, and touches neither Instagram, the ledger nor the forum', async () => {
  const desk = await openDesk({ alerts: { forumGroup: 'staff' } });
  desk.settings.rules.push({ categories: ['chat'], approval: true, delay: '0s' });
  desk.save();
  desk.env.DISCOURSE_API_KEY = desk.forum.addKey({ access: 'write' }).key;
  await desk.cli('run', '--rehearse', '--once');
  await desk.post('Rehearsed');
  await desk.post('For review', { category: 'chat' });

  expect(await desk.json('run', '--rehearse', '--once')).toMatchObject([{ state: 'published' }, { state: 'review' }]);
  const onItsLedger = (...args) => start(desk.folder, [...args, '--data', 'ledger/rehearsal'], { env: desk.env }).done;
  expect(await onItsLedger('run', '--once')).toMatchObject({ code: 2, stderr: expect.stringContaining('--rehearse') });
  expect((await onItsLedger('unpublish', '1')).code).toBe(1);
  expect(desk.instagram.calls).toEqual([]);
  expect(desk.forum.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(await desk.json('jobs')).toEqual([]);
});
