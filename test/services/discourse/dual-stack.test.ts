import dns from 'node:dns';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { messageOf } from '../../../lambdas/domain/errors.ts';
import { network } from '../../../lambdas/services/http/network.ts';
import { listen } from '../../../server/listen.ts';

const hasIpv6Loopback = Object.values(networkInterfaces()).some((list) =>
  list.some(({ address }) => address === '::1'),
);

/** A host on loopback whose IPv4 address takes `connectMs` to connect, and whose IPv6 address never responds. */
async function startDualStackHost(connectMs: number) {
  const ipv4 = await listen(createServer((_, response) => response.end()));
  const { port } = new URL(ipv4.url);
  const ipv6 = createServer().on('connection', (socket) => socket.destroy());
  await once(ipv6.listen(Number(port), '::1'), 'listening');
  const lookup = vi.spyOn(dns, 'lookup').mockImplementation((_host, _options, callback) => {
    setImmediate(() => {
      callback(null, [
        { address: '127.0.0.1', family: 4 },
        { address: '::1', family: 6 },
      ]);
      // While this thread is blocked, Node's timer for the first address runs, and the connection is not noticed.
      process.nextTick(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, connectMs));
    });
  });
  vi.stubEnv('no_proxy', '*');
  let closed: Promise<unknown> | undefined;
  const close = () => {
    closed ??= Promise.all([ipv4.close(), once(ipv6.close(), 'close')]);
    return closed;
  };
  onTestFinished(async () => {
    lookup.mockRestore();
    vi.unstubAllEnvs();
    await close();
  });
  return { close, get: () => network()({ method: 'GET', url: `http://localhost:${port}/`, timeout: 20_000 }) };
}

describe.runIf(hasIpv6Loopback)('a host with an IPv6 address that does not work', () => {
  it('is reached by its slow IPv4 address', async () => {
    const response = await (await startDualStackHost(600)).get();
    response.discard();
    expect(response.status).toBe(200);
  });

  it('gets a reason for each address if neither works', async () => {
    const host = await startDualStackHost(0);
    await host.close();
    expect(await host.get().catch(messageOf)).toMatch(/ECONNREFUSED 127\.0\.0\.1:\d+; connect ECONNREFUSED ::1:/);
  });
});

it('an error without a message is described by its code or its name', () => {
  const errors = [Object.assign(new Error(), { code: 'ETIMEDOUT' }), new AggregateError([])];
  expect(errors.map(messageOf)).toEqual(['ETIMEDOUT', 'AggregateError']);
});
