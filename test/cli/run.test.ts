import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { describe, expect, test } from 'vitest';
import { ACCOUNT, openDesk, scratch, start, TOKEN, until } from './desk.ts';

const probes = (forum) => forum.requests.filter(({ path }) => path.startsWith('/posts.json'));
const busPolls = (forum) => forum.requests.filter(({ path }) => path.startsWith('/message-bus'));

describe('run --once', () => {
  test('publishes a new post and not history, and a second run publishes nothing again', async () => {
    const desk = await openDesk();
    await desk.post('From before the bridge');
    await desk.cli('run', '--once');
    const post = await desk.post('A new one');

    const first = await desk.cli('run', '--once');
    const second = await desk.cli('run', '--once');

    expect([first.code, second.code]).toEqual([0, 0]);
    expect(desk.feed().map(({ caption }) => caption.split('\n')[0])).toEqual(['A new one']);
    const [{ id: mediaId, permalink }] = desk.feed();
    expect(await desk.json('jobs')).toMatchObject([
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

  test('exits 0 with a dead token, and goes on by itself with a new one', async () => {
    const desk = await openDesk();
    await desk.cli('run', '--once');
    await desk.post('Patient');
    desk.instagram.replaceToken(ACCOUNT, 'EAAreplacement');

    expect((await desk.cli('run', '--once')).code).toBe(0);
    expect(await desk.json('jobs')).toMatchObject([
      { state: 'waiting', reason: expect.stringContaining('INSTAGRAM_TOKEN_MAIN') },
    ]);

    desk.env.INSTAGRAM_TOKEN_MAIN = 'EAAreplacement\r\n';
    await desk.cli('run', '--once');
    expect(desk.feed()).toHaveLength(1);
  });

  test('is refused for Meta’s own host, which could not fetch the images', async () => {
    const desk = await openDesk({ account: { graphUrl: undefined } });
    const { code, stderr } = await desk.cli('run', '--once');
    expect(code).toBe(2);
    expect(stderr).toContain('public address');
    expect(desk.forum.requests).toEqual([]);
  });
});

describe('run', () => {
  test('killed while media_publish is in flight, it finds its one post after a restart', async () => {
    const desk = await openDesk();
    const running = desk.begin('run', '--port', '0');
    await until(() => probes(desk.forum).length > 0 && busPolls(desk.forum).length > 1);
    let killed = false;
    desk.instagram.onCall = async ({ path }, phase) => {
      if (!path.endsWith('/media_publish') || phase !== 'before') return;
      await running.stop('SIGKILL');
      killed = true;
    };
    await desk.post('Caught in flight');
    await until(() => killed && desk.feed().length === 1);
    expect(await desk.json('jobs')).toMatchObject([{ state: 'publishing', mediaId: null }]);

    await desk.begin('run', '--port', '0').url();
    await until(async () => (await desk.json('jobs'))[0].state === 'published');

    expect(await desk.json('jobs')).toMatchObject([{ mediaId: desk.feed()[0].id }]);
    expect(desk.feed()).toHaveLength(1);
    expect(desk.instagram.calls.filter(({ path }) => path.endsWith('/media_publish'))).toHaveLength(1);
  });

  test('is woken by the message bus, keeps its place there, and shares its ledger with commands', async () => {
    const desk = await openDesk({ forum: { pollEvery: '1h' } });
    const running = desk.begin('run', '--port', '0');
    await until(() => probes(desk.forum).length > 0 && busPolls(desk.forum).length > 1);
    await desk.post('Heard on the bus');
    await until(() => desk.feed().length === 1);

    expect(await desk.json('jobs')).toMatchObject([{ state: 'published' }]);
    expect(await desk.cli('run', '--port', '0')).toMatchObject({ code: 1, stderr: expect.stringContaining('in use') });
    expect((await running.stop()).code).toBe(0);
    expect(JSON.parse(readFileSync(join(desk.folder, 'ledger', 'bus.json'), 'utf8'))).toEqual({ position: 1 });
  });

  test('falls back on the timer while the bus is down', async () => {
    const desk = await openDesk({ forum: { pollEvery: '1s' } });
    desk.forum.inject('bus-429', { path: /message-bus/, times: 1000 });
    desk.begin('run', '--port', '0');
    await until(() => probes(desk.forum).length > 1);
    await desk.post('Found by the timer');
    await until(() => desk.feed().length === 1);
    expect(busPolls(desk.forum)).toHaveLength(1);
  });

  test('with no settings, shows sample posts arriving, and never opens a real ledger', async () => {
    const url = await start(scratch(), ['run', '--port', '0']).url();
    const page = async () => (await request(url)).body.text();
    await until(async () => (await page()).includes('/sandbox/media/'));

    const desk = await openDesk();
    await desk.cli('run', '--once');
    const refused = await start(scratch(), ['run', '--data', join(desk.folder, 'ledger')]).done;
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('real ledger') });
  });
});
