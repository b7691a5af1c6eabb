import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { describe, expect, test } from 'vitest';
import { ACCOUNT, createCliHarness, scratch, start, TOKEN, until } from './cli-harness.ts';

const probes = (forum) => forum.requests.filter(({ path }) => path.startsWith('/posts.json'));
const busPolls = (forum) => forum.requests.filter(({ path }) => path.startsWith('/message-bus'));
const untilPublished = ({ output }) => until(() => output.stderr.includes('"published"'));

describe('run --once', () => {
  test('publishes a new post and not history, and a second run publishes nothing again', async () => {
    const harness = await createCliHarness();
    await harness.post('From before the bridge');
    await harness.cli('run', '--once');
    const post = await harness.post('A new one');

    const first = await harness.cli('run', '--once');
    const second = await harness.cli('run', '--once');

    expect([first.code, second.code]).toEqual([0, 0]);
    expect(harness.feed().map(({ caption }) => caption.split('\n')[0])).toEqual(['A new one']);
    const [{ id: mediaId, permalink }] = harness.feed();
    expect(await harness.json('jobs')).toMatchObject([
      {
        id: `${ACCOUNT}-${post.id}`,
        account: 'main',
        postId: post.id,
        state: 'published',
        dueAt: null,
        mediaId,
        permalink,
      },
    ]);
    const logs = first.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(logs).toContainEqual(
      expect.objectContaining({
        endpoint: `POST /${ACCOUNT}/media_publish`,
        status: 200,
        job: `${ACCOUNT}-${post.id}`,
        attempt: 1,
      }),
    );
    expect(first.stderr).not.toMatch(new RegExp(`${TOKEN}|X-Amz`));
  });

  test('exits 0 with a dead token, and resumes with a new token', async () => {
    const harness = await createCliHarness();
    await harness.cli('run', '--once');
    await harness.post('Patient');
    harness.instagram.replaceToken(ACCOUNT, 'EAAreplacement');

    expect((await harness.cli('run', '--once')).code).toBe(0);
    expect(await harness.json('jobs')).toMatchObject([
      { state: 'waiting', reason: expect.stringContaining('INSTAGRAM_TOKEN_MAIN') },
    ]);

    harness.env.INSTAGRAM_TOKEN_MAIN = 'EAAreplacement\r\n';
    await harness.cli('run', '--once');
    expect(harness.feed()).toHaveLength(1);
  });

  test('is refused for Meta’s own host, which could not fetch the images', async () => {
    const harness = await createCliHarness({ account: { graphUrl: undefined } });
    const { code, stderr } = await harness.cli('run', '--once');
    expect(code).toBe(2);
    expect(stderr).toContain('public address');
    expect(harness.forum.requests).toEqual([]);
  });
});

describe('run', () => {
  test('killed while media_publish is in flight, it finds its one post after a restart', async () => {
    const harness = await createCliHarness();
    const running = harness.begin('run', '--port', '0');
    await until(() => probes(harness.forum).length > 0 && busPolls(harness.forum).length > 1);
    let killed = false;
    harness.instagram.onCall = async ({ path }, phase) => {
      if (!path.endsWith('/media_publish') || phase !== 'before') return;
      await running.stop('SIGKILL');
      killed = true;
    };
    await harness.post('Caught in flight');
    await until(() => killed && harness.feed().length === 1);
    expect(await harness.json('jobs')).toMatchObject([{ state: 'publishing', mediaId: null }]);

    await untilPublished(harness.begin('run', '--port', '0'));

    expect(await harness.json('jobs')).toMatchObject([{ state: 'published', mediaId: harness.feed()[0].id }]);
    expect(harness.feed()).toHaveLength(1);
    expect(harness.instagram.calls.filter(({ path }) => path.endsWith('/media_publish'))).toHaveLength(1);
  });

  test('is woken by the message bus, keeps its place there, and shares its ledger with commands', async () => {
    const harness = await createCliHarness({ forum: { pollEvery: '1h' } });
    const running = harness.begin('run', '--port', '0');
    await until(() => probes(harness.forum).length > 0 && busPolls(harness.forum).length > 1);
    await harness.post('Heard on the bus');
    await untilPublished(running);
    expect(harness.feed()).toHaveLength(1);

    const [jobs, second, once] = await Promise.all([
      harness.json('jobs'),
      harness.cli('run', '--port', '0'),
      harness.cli('run', '--once'),
    ]);
    expect(jobs).toMatchObject([{ state: 'published' }]);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('in use') });
    expect(once).toMatchObject({ code: 0, stderr: expect.stringContaining('only polls') });
    expect((await running.stop()).code).toBe(0);
    expect(JSON.parse(readFileSync(join(harness.folder, 'ledger', 'bus.json'), 'utf8'))).toEqual({ position: 1 });
  });

  test('can be restarted beside the console, which says when nothing is running', async () => {
    const harness = await createCliHarness({ forum: { pollEvery: '1s' } });
    const url = await harness.begin('console', '--port', '0').url();
    const page = async () => (await request(`${url}/jobs`)).body.text();
    expect(await page()).toContain('The bridge is not running');

    for (const [count, signal] of ['SIGKILL', 'SIGTERM'].entries()) {
      const post = await harness.post(`Post number ${count}`, { category: 'chat' });
      const running = harness.begin('run', '--port', '0');
      await running.url();
      expect((await harness.cli('publish', String(post.id))).stderr).toBe('');
      await untilPublished(running);
      expect(await page()).toContain(`Post number ${count}`);
      expect(await page()).not.toContain('not running');
      await running.stop(signal);
      expect(await page()).toContain('The bridge is not running');
    }
    const status = await harness.cli('status', '--json');
    expect([JSON.parse(status.stdout).running, status.stderr]).toEqual([false, expect.stringContaining('not running')]);
  });

  test('falls back on the timer while the bus is down', async () => {
    const harness = await createCliHarness({ forum: { pollEvery: '1s' } });
    harness.forum.inject('bus-429', { path: /message-bus/, times: 1000 });
    harness.begin('run', '--port', '0');
    await until(() => probes(harness.forum).length > 1);
    await harness.post('Found by the timer');
    await until(() => harness.feed().length === 1);
    expect(busPolls(harness.forum)).toHaveLength(1);
  });

  test('with no settings, shows sample posts arriving, and never opens a real ledger', async () => {
    const folder = scratch();
    const demo = start(folder, ['run', '--port', '0', '--data', 'data']);
    const url = await demo.url();
    await until(() => demo.output.stderr.includes('published.'));
    expect(await (await request(url)).body.text()).toContain('/sandbox/media/');
    expect((await start(folder, ['jobs', '--data', 'data']).done).stdout).toContain('published');
    await demo.stop();
    expect(readdirSync(join(folder, 'data'))).toEqual([]);

    const harness = await createCliHarness();
    await harness.cli('run', '--once');
    const refused = await start(scratch(), ['run', '--data', join(harness.folder, 'ledger')]).done;
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('real ledger') });
  });
});
