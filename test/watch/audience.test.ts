import { expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../lambdas/job/clock.ts';
import { readStatus } from '../../lambdas/operate/status.ts';
import { viewer } from '../../lambdas/operate/view.ts';
import { hurry } from '../../lambdas/watch/chores.ts';
import { ids, openStage } from '../stage.ts';

async function livePost(options = {}) {
  const stage = await openStage(options);
  const post = stage.photoPost();
  await stage.minute();
  const [media] = stage.feed();
  stage.instagram.calls.length = 0;
  stage.forum.requests.length = 0;
  const view = async () => (await viewer(stage.workshop))(await stage.job(post));
  const graphCalls = () => stage.instagram.calls.filter(({ path }) => path.startsWith(`/${media.id}`));
  return { stage, post, media, view, graphCalls };
}

it.each(['direct', 'relay'])('a post’s figures and its readers’ comments show with its job (%s)', async (transport) => {
  const { stage, media, view } = await livePost({ transport });
  stage.instagram.setInsights(media.id, { views: 90, reach: 60, likes: 7, comments: 2, saved: 0 });
  stage.instagram.addComment(media.id, { text: 'Thank you', username: 'main' });
  stage.instagram.addComment(media.id, { text: '🎨'.repeat(400) });
  await stage.after(16 * MINUTE);
  const { insights, comments } = await view();
  expect(insights).toEqual({ views: 90, reach: 60, likes: 7, comments: 2, saves: 0 });
  expect(comments).toMatchObject([{ username: 'visitor', text: '🎨'.repeat(300) }]);

  stage.instagram.switches.fault = () => 'server';
  await stage.after(HOUR);
  expect(await view()).toMatchObject({ state: 'published', insights, comments });

  stage.instagram.switches.fault = undefined;
  media.comments.pop();
  await stage.after(2 * HOUR);
  expect((await view()).comments).toEqual([]);
});

it('a post costs 18 looks and 20 Graph calls, all within 30 days', async () => {
  const { stage, post, media, graphCalls } = await livePost();
  for (let { status } = await stage.job(post); status.dueAt; { status } = await stage.job(post))
    await stage.after(status.dueAt - stage.clock.now());
  expect(stage.forum.requests.filter(({ path }) => path.startsWith(`/posts/${post.id}.json`))).toHaveLength(18);
  expect(graphCalls()).toHaveLength(20);
  expect(stage.clock.now() - media.timestamp).toBeLessThan(30 * DAY);
});

it('webhooks raise that to 34 Graph calls at most', async () => {
  const { stage, post, media, graphCalls } = await livePost();
  // Each pair is a hook at the first moment that allows a reading, and one just after it.
  for (let age = 15 * MINUTE + 1000; age < 12 * DAY; age *= 1.5005) {
    for (const at of [age, age * 1.1]) {
      stage.clock.advance(media.timestamp + Math.round(at) - stage.clock.now());
      await hurry(stage.workshop, post.id);
      await stage.drain();
    }
  }
  expect(graphCalls()).toHaveLength(34);
});

it.each([
  ['insights', 'comments'],
  ['comments', 'insights'],
])('without the permission for %s, that alone is off until it is granted', async (part, other) => {
  const { stage, post, graphCalls } = await livePost();
  const account = stage.instagram.account(stage.account().id);
  const { permissions } = account;
  account.permissions = permissions.filter((name) => name !== `instagram_manage_${part}`);
  await stage.after(16 * MINUTE);
  const next = stage.photoPost();
  await stage.after(HOUR);
  expect(stage.published()).toEqual(ids(post, next));
  expect(
    graphCalls()
      .map(({ path }) => path.split('/')[2])
      .sort(),
  ).toEqual([part, other, other].sort());
  expect(await readStatus(stage.workshop)).toMatchObject({
    accounts: [{ state: 'open', notes: [expect.stringContaining(`${part} is off`)] }],
    attention: [],
  });

  account.permissions = permissions;
  await stage.after(DAY);
  expect((await readStatus(stage.workshop)).accounts[0].notes).toEqual([]);
});
