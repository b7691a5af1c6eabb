import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, it, onTestFinished, vi } from 'vitest';
import { BUNDLING } from '../../../build/bundles.ts';
import { network } from '../../../lambdas/services/http/network.ts';
import { listen } from '../../../server/listen.ts';
import { createHarness, ids } from '../../harness.ts';

/** Starts a proxy that records the target of each tunnel, and opens tunnels only to `servers`. */
async function useProxy(variable: string, servers: string[], noProxy = '') {
  const asked = new Set<string>();
  const server = createServer().on('connect', ({ url: host = '' }, client) => {
    asked.add(host);
    if (!servers.includes(host)) return void client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    const upstream = connect(Number(host.split(':')[1]), '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
    onTestFinished(() => void [client.destroy(), upstream.destroy()]);
  });
  const { url, close } = await listen(server);
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'])
    vi.stubEnv(name, undefined);
  vi.stubEnv(variable, url);
  vi.stubEnv('NO_PROXY', noProxy);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await close();
  });
  return asked;
}

const hostOf = (url: string) => new URL(url).host;

it('a bridge reaches the relay and its bucket through HTTP_PROXY, and a forum in NO_PROXY without it', async () => {
  const harness = await createHarness({ transport: 'relay', emulated: true });
  const outside = [harness.relay.url, harness.aws.access.endpoints.s3].map(hostOf);
  const asked = await useProxy('HTTP_PROXY', outside, hostOf(harness.forum.baseUrl));
  harness.deploy();
  const post = harness.photoPost();
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
  expect(asked).toEqual(new Set(outside));
});

/** The HTTP client, bundled in the same way as the functions. */
async function bundledNetwork() {
  const outdir = mkdtempSync(join(tmpdir(), 'bridge-network-'));
  onTestFinished(() => rmSync(outdir, { recursive: true }));
  await build({ ...BUNDLING, entryPoints: ['lambdas/services/http/network.ts'], outdir });
  return (await import(join(outdir, 'network.mjs'))).network();
}

it.each([
  ['the command', network],
  ['a function', bundledNetwork],
])('%s asks HTTPS_PROXY for an https address, and never goes around it', async (_, open) => {
  let connections = 0;
  const target = await listen(createServer().on('connection', () => connections++));
  onTestFinished(target.close);
  const asked = await useProxy('HTTPS_PROXY', []);
  const url = `https://${hostOf(target.url)}/`;
  await expect((await open())({ method: 'GET', url, timeout: 20_000 })).rejects.toThrow('403');
  expect({ asked, connections }).toEqual({ asked: new Set([hostOf(url)]), connections: 0 });
});
