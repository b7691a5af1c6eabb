import { existsSync, readdirSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { signWebhook } from '../../sandbox/forum/forum.ts';
import { listen } from '../../server/listen.ts';
import { createCliHarness, freePort, scratch, start, until, untilPolled } from './cli-harness.ts';

/** A bridge behind a reverse proxy. A test can make the proxy respond by itself. */
async function behindProxy() {
  const port = await freePort();
  const proxy = { paths: [], intercept: undefined };
  const { url, close } = await listen(
    createServer((incoming, outgoing) => {
      const { method, url: path, headers } = incoming;
      proxy.paths.push(path);
      if (proxy.intercept?.(incoming, outgoing)) return;
      const upstream = request({ host: '127.0.0.1', port, method, path, headers }, (response) =>
        response.pipe(outgoing.writeHead(response.statusCode, response.headers)),
      );
      incoming.pipe(upstream.on('error', () => outgoing.writeHead(502).end()));
    }),
  );
  onTestFinished(close);
  const selfHost = { url: `${url}/instagram`, listen: `127.0.0.1:${port}` };
  const harness = await createCliHarness({ selfHost, forum: { pollEvery: '1h' } });
  async function doctor() {
    const { checks } = await harness.json('doctor');
    return checks.filter(({ check }) => ['public address', 'container'].includes(check));
  }
  return { ...harness, proxy, selfHost, doctor };
}

test('`run` takes a webhook and serves the picture through the public address, and never the console', async () => {
  const { forum, env, begin, post, feed, instagram, proxy, selfHost, doctor } = await behindProxy();
  const secret = 'the secret of the hook';
  env.DISCOURSE_WEBHOOK_SECRET = secret;
  forum.inject('plain-503', { path: '/message-bus', times: Number.POSITIVE_INFINITY });
  const own = await begin('run', '--port', '0').url();
  await untilPolled(instagram);

  const events = [];
  forum.onEvent = (event) => events.push(event);
  await post('A heron');
  const hook = signWebhook(events[0], { instance: forum.baseUrl, secret });
  expect((await fetch(`${selfHost.url}/hooks/discourse`, { method: 'POST', ...hook })).status).toBe(200);
  await until(() => feed().length === 1);
  expect(proxy.paths).toContainEqual(expect.stringMatching(/^\/instagram\/media\/\w{40}\.jpg$/));

  for (const base of [selfHost.url, `http://${selfHost.listen}`])
    for (const path of ['/', '/jobs', '/console.css']) expect((await fetch(base + path)).status).toBe(404);
  expect((await fetch(`${own}/jobs`)).status).toBe(200);
  expect((await fetch(`${own}/hooks/discourse`, { method: 'POST', ...hook })).status).toBe(200);
  expect(await doctor()).toMatchObject([{ result: 'ok' }, { result: 'ok' }]);
});

test('`doctor` says what is wrong with the proxy, before the bridge has ever run', async () => {
  const { proxy, doctor, folder } = await behindProxy();
  proxy.intercept = ({ headers }) => void delete headers.range;
  expect(await doctor()).toMatchObject([
    { result: 'warning', message: expect.stringContaining('Range') },
    { result: 'ok' },
  ]);

  proxy.intercept = ({ headers }, response) =>
    headers['user-agent'].includes('facebook') && response.writeHead(403).end();
  expect(await doctor()).toMatchObject([
    { result: 'failed', message: expect.stringContaining('bot filter') },
    { result: 'failed', message: expect.stringContaining('can be reached from the internet') },
  ]);
  expect(existsSync(join(folder, 'ledger'))).toBe(false);
});

test('after `init --self-host`, commands use the local ledger with no further flag', async () => {
  const { forum, instagram, env, selfHost } = await behindProxy();
  const folder = scratch();
  const cli = (...args) => start(folder, args, { env }).done;
  const flags = ['--forum', forum.baseUrl, '--categories', 'showcase', '--graph-url', instagram.baseUrl];
  const written = await cli('init', ...flags, '--self-host', selfHost.url, '--listen', selfHost.listen);
  expect(written.stdout).toMatch(/reverse proxy[\s\S]*ig-bridge run/);
  expect(readdirSync(folder)).toEqual(['bridge.yaml']);
  expect(await cli('pause')).toMatchObject({ code: 0, stdout: expect.stringContaining('paused') });
  expect(existsSync(join(folder, '.bridge', 'ledger.sqlite'))).toBe(true);
});
