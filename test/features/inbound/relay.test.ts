import { createHmac, randomUUID } from 'node:crypto';
import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import { startInstagram } from '../../../sandbox/instagram/instagram.ts';
import { clientsFor } from '../../aws/access.ts';
import { createHarness, ids, type TestHarness, tokenOf } from '../../harness.ts';
import { RELAY_SECRET } from '../../harness-relay.ts';
import { inWords } from '../../in-words.ts';

const ACCOUNT = '17841400000000001';
const openRelay = (running = false) => createHarness({ transport: 'relay', running });

/** Signed as the docs say, and not by the bridge's own code. */
function signed(
  { clock }: TestHarness,
  operation: unknown,
  { secret = RELAY_SECRET, age = 0, nonce = randomUUID() } = {},
) {
  const body = typeof operation === 'string' ? operation : JSON.stringify(operation);
  const timestamp = String(Math.floor((clock.now() - age) / SECOND));
  const signature = createHmac('sha256', secret).update(`${timestamp}\n${nonce}\n${body}`).digest('hex');
  const headers = { 'X-Relay-Timestamp': timestamp, 'X-Relay-Nonce': nonce, 'X-Relay-Signature': signature };
  return { method: 'POST', headers, body };
}

const send = (harness: TestHarness, request: RequestInit) => fetch(harness.relay.url, request);
const sendSigned = (harness: TestHarness, operation: unknown) => send(harness, signed(harness, operation));

const graph = (harness: TestHarness, call = {}) => ({
  op: 'graph',
  method: 'GET',
  origin: harness.instagram.baseUrl,
  path: `/v27.0/${ACCOUNT}/content_publishing_limit`,
  parameters: {},
  token: tokenOf('main'),
  timeout: 20_000,
  ...call,
});

describe('the relay', () => {
  it('accepts only a recent request with a valid signature', async () => {
    const harness = await openRelay();
    const call = graph(harness);
    const good = signed(harness, call);
    const withHeader = (name: string, value: string) => ({ ...good, headers: { ...good.headers, [name]: value } });
    const cases: [string, RequestInit, number][] = [
      ['unsigned', { ...good, headers: {} }, 401],
      ['another secret', signed(harness, call, { secret: 'another' }), 401],
      ['a short signature', withHeader('X-Relay-Signature', 'ab'), 401],
      ['a changed body', { ...good, body: `${good.body} ` }, 401],
      ['a changed nonce', withHeader('X-Relay-Nonce', 'another'), 401],
      ['no nonce', signed(harness, call, { nonce: '' }), 401],
      ['an old timestamp', signed(harness, call, { age: 301 * SECOND }), 401],
      ['a future timestamp', signed(harness, call, { age: -302 * SECOND }), 401],
      ['no time at all', signed(harness, call, { age: Number.NaN }), 401],
      ['oversized', signed(harness, { ...call, padding: 'x'.repeat(256 * 1024) }), 413],
      ['not JSON', signed(harness, '{'), 400],
      ['an unknown operation', signed(harness, { op: 'list' }), 400],
      ['a GET', {}, 405],
    ];
    for (const [name, request, status] of cases) expect.soft((await send(harness, request)).status, name).toBe(status);
    expect(harness.instagram.calls).toEqual([]);

    // None of those has used up its nonce.
    expect(await (await send(harness, good)).json()).toMatchObject({
      status: 200,
      text: expect.stringMatching(/quota/),
    });
    expect((await send(harness, signed(harness, call, { age: 4 * MINUTE }))).status).toBe(200);
  });

  it('accepts a nonce only once, even from concurrent requests', async () => {
    const harness = await openRelay();
    const request = signed(harness, graph(harness));
    const responses = await Promise.all(Array.from({ length: 8 }, () => send(harness, request)));
    harness.clock.advance(4 * MINUTE);
    responses.push(await send(harness, request));
    expect(responses.map(({ status }) => status).sort()).toEqual([200, ...Array(8).fill(401)]);
    expect(harness.instagram.calls).toHaveLength(1);
  });

  it('forwards only the bridge’s calls, to its own Graph host, before their deadline', async () => {
    const harness = await openRelay();
    const other = await startInstagram();
    onTestFinished(other.close);
    const publish = { method: 'POST', path: `/v27.0/${ACCOUNT}/media_publish`, parameters: { creation_id: '1' } };
    const cases: [string, object, number][] = [
      ['another host', { origin: other.url }, 403],
      ['another host behind ours', { origin: `${harness.instagram.baseUrl}@${new URL(other.url).host}` }, 403],
      ['another host in the path', { path: `@${new URL(other.url).host}/me` }, 403],
      ['messages', { method: 'POST', path: `/v27.0/${ACCOUNT}/messages` }, 403],
      ['a change to the account', { method: 'POST', path: `/v27.0/${ACCOUNT}` }, 403],
      ['a path with ".."', { path: `/v27.0/${ACCOUNT}/media/../conversations` }, 403],
      ['a query in the path', { path: `/v27.0/${ACCOUNT}?method=delete` }, 403],
      ['another method as a parameter', { parameters: { method: 'delete' } }, 403],
      ['a batch', { parameters: { batch: '[]' } }, 403],
      ['a publication that is late', { ...publish, deadline: harness.clock.now() }, 409],
      ['a publication with no deadline', publish, 409],
    ];
    for (const [name, call, status] of cases)
      expect.soft((await sendSigned(harness, graph(harness, call))).status, name).toBe(status);
    expect([...harness.instagram.calls, ...other.instagram.calls]).toEqual([]);
  });

  it('hosts a video of exactly the declared type and size, until it is deleted', async () => {
    const harness = await openRelay();
    const video = Buffer.alloc(7 * 2 ** 20, 'frames');
    const { key, uploadUrl, url } = await (
      await sendSigned(harness, { op: 'host', type: 'video/mp4', size: video.length })
    ).json();
    const upload = async (type: string, body: Buffer) =>
      (await fetch(uploadUrl, { method: 'PUT', headers: { 'content-type': type }, body })).status;
    expect(await upload('video/mp4', video.subarray(0, 10))).toBe(403);
    expect(await upload('video/mp4', video)).toBe(200);
    expect(Buffer.from(await (await fetch(url)).arrayBuffer()).equals(video)).toBe(true);

    await sendSigned(harness, { op: 'delete', key });
    expect((await fetch(url)).status).toBe(404);
    for (const operation of [
      { op: 'host', type: 'text/html', size: 1 },
      { op: 'host', type: 'video/mp4', size: 301 * 2 ** 20 },
      { op: 'delete', key: 'another/file.jpg' },
    ]) {
      expect((await sendSigned(harness, operation)).status).toBe(400);
    }
  });
});

describe('a bridge behind the relay', () => {
  it('publishes with no bucket of its own, and leaves neither a file nor a secret there', async () => {
    const harness = await openRelay(true);
    harness.deps.bucket = undefined;
    const post = harness.photoPost();
    await harness.minute();

    expect(harness.published()).toEqual(ids(post));
    expect((await harness.job(post)).status).toMatchObject({ followUps: [] });
    const listing = await clientsFor(harness.aws.access).s3.send(
      new ListObjectsV2Command({ Bucket: harness.aws.bucket }),
    );
    expect(listing.Contents ?? []).toEqual([]);
    const logs = JSON.stringify([harness.logs, harness.relay.logs]);
    for (const secret of [tokenOf('main'), RELAY_SECRET, 'X-Amz-Signature']) expect(logs).not.toContain(secret);
  });

  it.each(['another secret', ''])(
    'stops the account while its secret is %j, and resumes when it is fixed',
    async (secret) => {
      const harness = await openRelay(true);
      harness.setSecret('RELAY_SECRET', secret);
      harness.deploy();
      const post = harness.photoPost();
      await harness.minute(2);
      expect(inWords(await harness.job(post))).toMatchObject({
        reason: expect.stringContaining('RELAY_SECRET'),
        attempts: 0,
      });
      expect(harness.metrics.AccountsStopped?.at(-1)).toBe(1);

      harness.setSecret('RELAY_SECRET', RELAY_SECRET);
      await harness.after(5 * MINUTE);
      expect(harness.published()).toEqual(ids(post));
    },
  );

  it.each([
    ['the request to the relay', 'request', false],
    ['the request to Meta', 'before', false],
    ['Meta’s response', 'after', true],
    ['the relay’s response', 'response', true],
  ])('publishes once when %s is lost', async (_, where, isLive) => {
    const harness = await openRelay(true);
    let isLosing = true;
    const loses = ({ path }, leg: string) => isLosing && leg === where && path?.endsWith('/media_publish');
    harness.relay.loses = loses;
    harness.instagram.switches.fault = (call, phase) => (loses(call, phase) ? 'dropped' : undefined);
    const post = harness.photoPost();
    await harness.minute();
    isLosing = false;
    await harness.after(9 * MINUTE);
    expect(await harness.stateAndReason(post)).toMatch(
      isLive ? /^published: .*did not say so/ : /^publishing: Finding out/,
    );

    await harness.after(23 * MINUTE);
    await harness.after(3 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('does not publish past the deadline when the request is delayed', async () => {
    const harness = await openRelay(true);
    harness.relay.loses = ({ path }, leg) => {
      if (leg === 'request' && path?.endsWith('/media_publish')) harness.clock.advance(2 * MINUTE);
      return false;
    };
    const post = harness.photoPost();
    await harness.minute();
    expect(await harness.stateAndReason(post)).toMatch(/^publishing: .*deadline has passed/);
    expect(harness.feed()).toEqual([]);
  });
});
