import { expect, it } from 'vitest';
import { DAY, MINUTE } from '../../lambdas/job/clock.ts';
import { receive } from '../../lambdas/receive.ts';
import { ids, openStage } from '../stage.ts';

const chatter = { category: 'general', cooked: '<p>Hello.</p>' };

it('gets going on a large forum with a user key, when the first run could not read it', async () => {
  const stage = await openStage({ running: false });
  stage.useKey({ kind: 'user' });
  for (let count = 0; count < 200; count++) {
    stage.photoPost({ ...chatter, createdAt: stage.clock.now() - DAY });
    stage.forum.skipIds(49);
  }
  stage.forum.inject('plain-503');
  await stage.minute();
  const post = stage.photoPost();
  await stage.minute(3);
  expect(stage.published()).toEqual(ids(post));
});

it('keeps a user key’s sweeps within its daily limit, and still finds new posts', async () => {
  const stage = await openStage({ running: false, rules: [{ tags: ['instagram'] }] });
  stage.useKey({ kind: 'user' });
  const old = { ...chatter, tags: ['instagram'], createdAt: stage.clock.now() - DAY };
  for (let count = 0; count < 290; count++) stage.photoPost(old);
  const sweeps = () => stage.forum.requests.filter(({ path }) => path.startsWith('/tag/')).length;
  for (let run = 0; run < 60; run++) await stage.after(5 * MINUTE);
  // Unrationed, five hours would take 600.
  expect(sweeps()).toBeGreaterThan(300);
  expect(sweeps()).toBeLessThan(300 + (900 * 5) / 24);

  const post = stage.photoPost({ tags: ['instagram'] });
  await stage.minute();
  expect(stage.published()).toEqual(ids(post));
});

it.each([
  ['half a minute’s requests', undefined, 20],
  ['the forum’s first 429', 4, 5],
])('leaves a burst of webhooks to the poller after %s', async (_, rateLimit, requests) => {
  const stage = await openStage();
  stage.clock.advance(2 * MINUTE);
  stage.forum.rateLimit = rateLimit;
  stage.forum.requests.length = 0;
  for (let count = 0; count < 30; count++)
    await receive(stage.workshop, { kind: 'post', id: stage.photoPost(chatter).id });
  expect(stage.forum.requests).toHaveLength(requests);
});

it('finds the newest posts while the forum keeps failing on an older window', async () => {
  const stage = await openStage();
  for (let count = 0; count < 120; count++) stage.photoPost(chatter);
  stage.forum.inject({ status: 500, headers: {}, body: '' }, { path: '/posts.json?before=', times: 1000 });
  const post = stage.photoPost();
  await stage.minute();
  expect(stage.published()).toEqual(ids(post));
  expect(await stage.workshop.ledger.cursor()).toMatchObject({ position: 0, backoff: { failures: 1 } });
});
