import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { Client } from 'undici';
import { expect, it, onTestFinished } from 'vitest';
import { selfHost } from '../../lambdas/domain/settings/self-host.ts';
import { HOUR } from '../../lambdas/domain/time.ts';
import { Telemetry } from '../../lambdas/services/telemetry/telemetry.ts';
import { MediaFolder } from '../../server/media-folder.ts';
import { servePublicRoutes } from '../../server/public-server.ts';
import { freePort, scratch } from '../cli/cli-harness.ts';

const BYTES = Buffer.from('0123456789');

async function serve() {
  const [folder, port] = [scratch(), await freePort()];
  const media = new MediaFolder(folder);
  const deps = {
    settings: { selfHost: selfHost.parse({ url: 'https://forum.invalid/instagram/', listen: port }) },
    telemetry: new Telemetry({ log() {}, metric() {} }),
  };
  const { url, close } = await servePublicRoutes(deps, media);
  const client = new Client(`http://127.0.0.1:${port}`);
  onTestFinished(() => client.close().then(close));
  const host = media.hostedAt(url);
  return {
    folder,
    media,
    deps,
    host,
    put: (type = 'image/jpeg') => host.put({ type, size: BYTES.length, open: () => BYTES }),
    /** Sends the path exactly as it is written. */
    async send(path: string, method = 'GET', headers = {}) {
      const response = await client.request({ path, method, headers });
      return { status: response.statusCode, ...response.headers, body: await response.body.text() };
    },
  };
}

it('serves a file whether or not the proxy removes the public path, with HEAD and ranges', async () => {
  const { put, send } = await serve();
  const { key, url } = await put('video/quicktime');
  expect(url).toBe(`https://forum.invalid/instagram/${key}`);
  const whole = { status: 200, 'content-type': 'video/quicktime', 'content-length': '10', 'accept-ranges': 'bytes' };
  expect(await send(`/${key}`)).toMatchObject({ ...whole, body: '0123456789', 'cache-control': 'no-store' });
  expect(await send(`/instagram/${key}`, 'HEAD')).toMatchObject({ ...whole, body: '' });

  const ranges = ['2-4', '8-', '-3', '5-99', '10-'];
  expect(await Promise.all(ranges.map((range) => send(`/${key}`, 'GET', { range: `bytes=${range}` })))).toMatchObject([
    { status: 206, body: '234', 'content-range': 'bytes 2-4/10' },
    { status: 206, body: '89' },
    { status: 206, body: '789' },
    { status: 206, body: '56789' },
    { status: 416, 'content-range': 'bytes */10' },
  ]);
});

it('serves no other file, and changes none', async () => {
  const { folder, put, send } = await serve();
  const { key } = await put();
  for (const name of ['tokens.json', 'media/notes.txt', `${key}.partial`]) writeFileSync(join(folder, name), 'secret');
  const paths = ['/', '/jobs', '/media/', '/media/notes.txt', `/${key}.partial`, `/${key}%00`, '/media/%zz'];
  for (const path of [...paths, '/tokens.json', '/media/../tokens.json', '/media/..%2Ftokens.json'])
    expect([path, (await send(path)).status]).toEqual([path, 404]);
  for (const method of ['PUT', 'DELETE', 'POST']) expect((await send(`/${key}`, method)).status).toBe(404);
  expect((await send(`/${key}`)).body).toBe('0123456789');
});

it('stops serving a file after an hour, and the cleanup deletes only such files', async () => {
  const { folder, media, put, send } = await serve();
  const [fresh, old, future] = [await put(), await put(), await put()];
  const dated = { [old.key]: -HOUR, [future.key]: 2 * HOUR, [`${old.key}.partial`]: -HOUR, 'media/mine.jpg': -HOUR };
  for (const [name, offset] of Object.entries(dated)) {
    writeFileSync(join(folder, name), BYTES);
    utimesSync(join(folder, name), new Date(), new Date(Date.now() + offset));
  }
  const statuses = await Promise.all([fresh, old, future].map(async ({ key }) => (await send(`/${key}`)).status));
  expect(statuses).toEqual([200, 404, 404]);
  await media.deleteExpired();
  expect(readdirSync(join(folder, 'media')).map((name) => `media/${name}`)).toEqual([fresh.key, 'media/mine.jpg']);
});

it('leaves nothing of a file whose source fails', async () => {
  const { folder, host } = await serve();
  mkdirSync(join(folder, 'media'));
  async function* broken() {
    yield BYTES;
    throw new Error('The source failed.');
  }
  await expect(host.put({ type: 'video/mp4', size: 20, open: () => Readable.from(broken()) })).rejects.toThrow(
    'source',
  );
  expect(readdirSync(join(folder, 'media'))).toEqual([]);
});

it('names the setting when its port is taken', async () => {
  const { deps, media } = await serve();
  await expect(servePublicRoutes(deps, media)).rejects.toThrow(/EADDRINUSE.*selfHost\.listen/);
});

it.each([
  [undefined, { host: '127.0.0.1', port: 4781 }],
  [8080, { host: '127.0.0.1', port: 8080 }],
  [':8080', { host: '127.0.0.1', port: 8080 }],
  [' 172.17.0.1:4781 ', { host: '172.17.0.1', port: 4781 }],
  ['[::1]:80', { host: '::1', port: 80 }],
  ['localhost', undefined],
  ['127.0.0.1', undefined],
  ['http://127.0.0.1:80', undefined],
  ['127.0.0.1:0', undefined],
  ['127.0.0.1:65536', undefined],
])('reads `listen: %s`', (listen, expected) => {
  expect(selfHost.safeParse({ url: 'https://forum.invalid', listen }).data?.listen).toEqual(expected);
});
