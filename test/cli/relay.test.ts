import { expect, it } from 'vitest';
import { signWebhook } from '../../sandbox/forum/forum.ts';
import { createCliHarness, TOKEN, until, untilPolled } from './cli-harness.ts';

it('`run` publishes through `relay` on a webhook from the forum, and `unpublish` takes the post down', async () => {
  const harness = await createCliHarness({ forum: { pollEvery: '1h' } });
  const secrets = { RELAY_SECRET: 'the secret of the relay', DISCOURSE_WEBHOOK_SECRET: 'the secret of the hook' };
  Object.assign(harness.env, secrets);
  const relay = harness.begin('relay', '--port', '0');
  harness.settings.accounts.main.relayUrl = await relay.url();
  harness.save();
  // Without the message bus, only the webhook can report the post.
  harness.forum.inject('plain-503', { path: '/message-bus', times: Number.POSITIVE_INFINITY });
  const run = harness.begin('run', '--port', '0');
  const url = await run.url();
  await untilPolled(harness.instagram);

  const events = [];
  harness.forum.onEvent = (event) => events.push(event);
  const post = await harness.post('A heron');
  const hook = signWebhook(events[0], { instance: harness.forum.baseUrl, secret: secrets.DISCOURSE_WEBHOOK_SECRET });
  expect((await fetch(`${url}/hooks/discourse`, { method: 'POST', ...hook })).status).toBe(200);
  await until(() => relay.output.stderr.includes('media_publish'));
  expect(harness.feed()).toMatchObject([{ caption: expect.stringContaining('A heron') }]);
  await until(() => run.output.stderr.includes('"published"'));

  const { code, stdout } = await harness.cli('unpublish', `P${post.id}`, '--json');
  expect([code, JSON.parse(stdout)]).toMatchObject([0, [{ postId: post.id, state: 'removed' }]]);
  expect(harness.feed()).toEqual([]);

  const ended = await Promise.all([run.stop(), relay.stop()]);
  expect(ended).toMatchObject([{ code: 0 }, { code: 0 }]);
  for (const secret of [TOKEN, ...Object.values(secrets)]) expect(JSON.stringify(ended)).not.toContain(secret);
});
