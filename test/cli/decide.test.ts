import { expect, test } from 'vitest';
import { ACCOUNT, createCliHarness, start } from './cli-harness.ts';

test('an operator writes a comment under a live post', async () => {
  const harness = await createCliHarness();
  await harness.cli('run', '--once');
  const post = await harness.post('A bowl');
  await harness.cli('run', '--once');
  expect(await harness.cli('comment', `P${post.id}`, ' ')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('empty'),
  });
  expect(await harness.json('comment', `P${post.id}`, 'Sold :smile:')).toMatchObject([
    { ownComments: [{ text: 'Sold 😄', state: 'live' }] },
  ]);
  expect(harness.feed()[0].comments).toMatchObject([{ text: 'Sold 😄' }]);
});

test('an operator reviews, pauses, resumes and retries from the terminal', async () => {
  const harness = await createCliHarness({ rule: { approval: true } });
  await harness.cli('run', '--once');
  const [good, bad] = [await harness.post('Good'), await harness.post('Bad')];
  await harness.cli('run', '--once');
  await harness.cli('pause');
  expect(await harness.json('status')).toMatchObject({
    accounts: [{ name: 'main', state: 'paused', jobs: { review: 2 }, quota: { total: 50 } }],
    attention: [expect.stringContaining('2 jobs in review')],
  });

  expect((await harness.cli('approve', `P${good.id}`, '--key', 'stale')).code).toBe(1);
  expect((await harness.cli('approve', `${ACCOUNT}-${good.id}`)).stderr).toContain('Good');
  expect(await harness.json('reject', '--state', 'review', '--before', '2100-01-01')).toMatchObject([
    { postId: bad.id, state: 'skipped' },
  ]);
  await harness.cli('run', '--once');
  expect(harness.feed()).toEqual([]);

  await harness.cli('resume', 'main');
  harness.instagram.switches.minRatio = 1.5;
  await harness.cli('run', '--once');
  harness.instagram.switches.minRatio = 0.8;
  expect(await harness.json('retry', '--failed')).toMatchObject([{ postId: good.id, state: 'waiting' }]);
  await harness.cli('run', '--once');
  expect(harness.feed()).toHaveLength(1);
  expect(await harness.cli('resolve', `P${good.id}`, '--not-published')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is published'),
  });
});

test('a rehearsal reads the real forum, and touches neither Instagram, the ledger nor the forum', async () => {
  const harness = await createCliHarness({ alerts: { forumGroup: 'staff' }, moderators: 'moderators' });
  harness.settings.rules.push({ categories: ['chat'], approval: true, delay: '0s' });
  harness.save();
  harness.env.DISCOURSE_API_KEY = harness.forum.addKey({ access: 'write' }).key;
  await harness.cli('run', '--rehearse', '--once');
  await harness.post('Rehearsed');
  await harness.post('For review', { category: 'chat' });

  expect(await harness.json('run', '--rehearse', '--once')).toMatchObject([
    { state: 'published' },
    { state: 'review' },
  ]);
  const onItsLedger = (...args) =>
    start(harness.folder, [...args, '--data', 'ledger/rehearsal'], { env: harness.env }).done;
  expect(await onItsLedger('run', '--once')).toMatchObject({ code: 2, stderr: expect.stringContaining('--rehearse') });
  expect((await onItsLedger('unpublish', '1')).code).toBe(1);
  expect(harness.instagram.calls).toEqual([]);
  expect(harness.forum.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(await harness.json('jobs')).toEqual([]);
});
