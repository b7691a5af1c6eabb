import { expect, it } from 'vitest';
import { signWebhook } from '../../local/forum/forum.ts';
import { openDesk, TOKEN, until } from './desk.ts';

it('`run` publishes through `relay` on a hook from the forum, and `unpublish` takes the post down', async () => {
  const desk = await openDesk({ forum: { pollEvery: '1h' } });
  const secrets = { RELAY_SECRET: 'the secret of the relay', DISCOURSE_WEBHOOK_SECRET: 'the secret of the hook' };
  Object.assign(desk.env, secrets);
  const relay = desk.begin('relay', '--port', '0');
  desk.settings.accounts.main.relayUrl = await relay.url();
  desk.save();
  // Without the message bus, only the hook can bring the post.
  desk.forum.inject('plain-503', { path: '/message-bus', times: Number.POSITIVE_INFINITY });
  const run = desk.begin('run', '--port', '0');
  const url = await run.url();
  await until(() => desk.instagram.calls.length > 0);

  const events = [];
  desk.forum.onEvent = (event) => events.push(event);
  const post = await desk.post('A heron');
  const hook = signWebhook(events[0], { instance: desk.forum.baseUrl, secret: secrets.DISCOURSE_WEBHOOK_SECRET });
  expect((await fetch(`${url}/hooks/discourse`, { method: 'POST', ...hook })).status).toBe(200);
  await until(() => relay.output.stderr.includes('media_publish'));
  expect(desk.feed()).toMatchObject([{ caption: expect.stringContaining('A heron') }]);
  await until(() => run.output.stderr.includes('"published"'));

  const { code, stdout } = await desk.cli('unpublish', `P${post.id}`, '--json');
  expect([code, JSON.parse(stdout)]).toMatchObject([0, [{ postId: post.id, state: 'removed' }]]);
  expect(desk.feed()).toEqual([]);

  const ended = await Promise.all([run.stop(), relay.stop()]);
  expect(ended).toMatchObject([{ code: 0 }, { code: 0 }]);
  for (const secret of [TOKEN, ...Object.values(secrets)]) expect(JSON.stringify(ended)).not.toContain(secret);
});
