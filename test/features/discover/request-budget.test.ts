import { expect, it } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { readCursor } from '../../../lambdas/features/discover/cursor/cursor-item.ts';
import { handleMessage } from '../../../lambdas/handle-message.ts';
import { createHarness, ids } from '../../harness.ts';

const unselected = { category: 'general', cooked: '<p>Hello.</p>' };

it('starts on a large forum with a user key, when the first run could not read it', async () => {
  const harness = await createHarness({ running: false });
  harness.useKey({ kind: 'user' });
  for (let count = 0; count < 200; count++) {
    harness.photoPost({ ...unselected, createdAt: harness.clock.now() - DAY });
    harness.forum.skipIds(49);
  }
  harness.forum.inject('plain-503');
  await harness.minute();
  const post = harness.photoPost();
  await harness.minute(3);
  expect(harness.published()).toEqual(ids(post));
});

it('keeps a user key’s sweeps within its daily limit, and still finds new posts', async () => {
  const harness = await createHarness({ running: false, rules: [{ tags: ['instagram'] }] });
  harness.useKey({ kind: 'user' });
  const old = { ...unselected, tags: ['instagram'], createdAt: harness.clock.now() - DAY };
  for (let count = 0; count < 290; count++) harness.photoPost(old);
  const sweeps = () => harness.forum.requests.filter(({ path }) => path.startsWith('/tag/')).length;
  for (let run = 0; run < 60; run++) await harness.after(5 * MINUTE);
  // Without the daily budget, five hours would take 600 requests.
  expect(sweeps()).toBeGreaterThan(300);
  expect(sweeps()).toBeLessThan(300 + (900 * 5) / 24);

  const post = harness.photoPost({ tags: ['instagram'] });
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
});

it.each([
  ['half a minute’s requests', undefined, 20],
  ['the forum’s first 429', 4, 5],
])('leaves a burst of webhooks to the poller after %s', async (_, rateLimit, requests) => {
  const harness = await createHarness();
  harness.clock.advance(2 * MINUTE);
  harness.forum.rateLimit = rateLimit;
  harness.forum.requests.length = 0;
  for (let count = 0; count < 30; count++)
    await handleMessage(harness.deps, { kind: 'post', id: harness.photoPost(unselected).id });
  expect(harness.forum.requests).toHaveLength(requests);
});

it('finds the newest posts while the forum keeps failing on an older page', async () => {
  const harness = await createHarness();
  for (let count = 0; count < 120; count++) harness.photoPost(unselected);
  harness.forum.inject({ status: 500, headers: {}, body: '' }, { path: '/posts.json?before=', times: 1000 });
  const post = harness.photoPost();
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
  await harness.minute(6);
  expect(await readCursor(harness.deps.ledger)).toMatchObject({ feed: { scannedTo: post.id } });
});
