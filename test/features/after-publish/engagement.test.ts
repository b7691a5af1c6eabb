import { expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { presentJobs } from '../../../lambdas/features/operate/job-view.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { recheckPost } from '../../../lambdas/features/queue/recheck-job.ts';
import { createHarness, ids } from '../../harness.ts';

async function livePost(options = {}) {
  const harness = await createHarness(options);
  const post = harness.photoPost();
  await harness.minute();
  const [media] = harness.feed();
  harness.instagram.calls.length = 0;
  harness.forum.requests.length = 0;
  const view = async () => (await presentJobs(harness.deps, [await harness.job(post)]))[0];
  const graphCalls = () => harness.instagram.calls.filter(({ path }) => path.startsWith(`/${media.id}`));
  return { harness, post, media, view, graphCalls };
}

it.each(['direct', 'relay'])(
  'a post’s insights and its readers’ comments show with its job (%s)',
  async (transport) => {
    const { harness, media, view } = await livePost({ transport });
    harness.instagram.setInsights(media.id, { views: 90, reach: 60, likes: 7, comments: 2, saved: 0 });
    harness.instagram.addComment(media.id, { text: 'Thank you', username: 'main' });
    harness.instagram.addComment(media.id, { text: '🎨'.repeat(400) });
    await harness.after(16 * MINUTE);
    const { insights, comments } = await view();
    expect(insights).toEqual({ views: 90, reach: 60, likes: 7, comments: 2, saves: 0 });
    expect(comments).toMatchObject([{ username: 'visitor', text: '🎨'.repeat(300) }]);

    harness.instagram.switches.fault = () => 'server';
    await harness.after(HOUR);
    expect(await view()).toMatchObject({ state: 'published', insights, comments });

    harness.instagram.switches.fault = undefined;
    media.comments.pop();
    await harness.after(2 * HOUR);
    expect((await view()).comments).toEqual([]);
  },
);

it('a post costs 18 checks and 20 Graph calls, all within 30 days', async () => {
  const { harness, post, media, graphCalls } = await livePost();
  for (let { status } = await harness.job(post); status.dueAt; { status } = await harness.job(post))
    await harness.after(status.dueAt - harness.clock.now());
  expect(harness.forum.requests.filter(({ path }) => path.startsWith(`/posts/${post.id}.json`))).toHaveLength(18);
  expect(graphCalls()).toHaveLength(20);
  expect(harness.clock.now() - media.timestamp).toBeLessThan(30 * DAY);
});

it('webhooks raise that to 34 Graph calls at most', async () => {
  const { harness, post, media, graphCalls } = await livePost();
  // Each pair is a webhook at the first moment that allows a read, and another just after it.
  for (let age = 15 * MINUTE + 1000; age < 12 * DAY; age *= 1.5005) {
    for (const at of [age, age * 1.1]) {
      harness.clock.advance(media.timestamp + Math.round(at) - harness.clock.now());
      await recheckPost(harness.deps, post.id);
      await harness.drain();
    }
  }
  expect(graphCalls()).toHaveLength(34);
});

it.each([
  ['insights', 'comments'],
  ['comments', 'insights'],
])('without the permission for %s, that alone is off until it is granted', async (part, other) => {
  const { harness, post, graphCalls } = await livePost();
  const account = harness.instagram.account(harness.account().id);
  const { permissions } = account;
  account.permissions = permissions.filter((name) => name !== `instagram_manage_${part}`);
  await harness.after(16 * MINUTE);
  const next = harness.photoPost();
  await harness.after(HOUR);
  expect(harness.published()).toEqual(ids(post, next));
  expect(
    graphCalls()
      .map(({ path }) => path.split('/')[2])
      .sort(),
  ).toEqual([part, other, other].sort());
  expect(await readStatus(harness.deps)).toMatchObject({
    accounts: [{ state: 'open', notes: [expect.stringContaining(`${part} is off`)] }],
    attention: [],
  });

  account.permissions = permissions;
  await harness.after(DAY);
  expect((await readStatus(harness.deps)).accounts[0].notes).toEqual([]);
});

it('a metric that Meta refuses keeps its last value, and the others are still read', async () => {
  const { harness, media, view } = await livePost();
  harness.instagram.setInsights(media.id, { views: 9, likes: 1, shares: 1 });
  await harness.after(16 * MINUTE);
  harness.instagram.switches.refusedMetrics = ['views'];
  harness.instagram.setInsights(media.id, { views: 90, likes: 7, shares: 2 });
  await harness.after(HOUR);
  expect((await view()).insights).toEqual({ views: 9, likes: 7, shares: 2 });
});

it('in development mode, stored comments stay and status says why there are no more', async () => {
  const { harness, media, view } = await livePost();
  const notes = async () => (await readStatus(harness.deps)).accounts[0].notes;
  harness.instagram.addComment(media.id, { text: 'Lovely' });
  await harness.after(16 * MINUTE);
  harness.instagram.switches.developmentMode = true;
  for (const wait of [HOUR, 2 * HOUR]) {
    await harness.after(wait);
    expect((await view()).comments).toMatchObject([{ text: 'Lovely' }]);
    expect(await notes()).toEqual([expect.stringContaining('development mode')]);
  }

  harness.instagram.switches.developmentMode = false;
  await harness.after(4 * HOUR);
  expect(await notes()).toEqual([]);

  media.comments.pop();
  await harness.after(8 * HOUR);
  expect([(await view()).comments, await notes()]).toEqual([[], []]);
});

it('development mode is also noticed on a post whose comments were never listed', async () => {
  const { harness, media } = await livePost({ sandboxInstagram: { switches: { developmentMode: true } } });
  harness.instagram.addComment(media.id, { text: 'Lovely' });
  harness.instagram.setInsights(media.id, { comments: 1 });
  await harness.after(16 * MINUTE);
  expect((await readStatus(harness.deps)).accounts[0].notes).toEqual([expect.stringContaining('development mode')]);
});
