import { createHmac, randomUUID } from 'node:crypto';
import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { MINUTE, SECOND } from '../../lambdas/job/clock.ts';
import { clientsFor } from '../../local/aws/access.ts';
import { startInstagram } from '../../local/instagram/instagram.ts';
import { ids, openStage, type Stage, tokenOf } from '../stage.ts';
import { RELAY_SECRET } from '../stage-relay.ts';

const ACCOUNT = '17841400000000001';
const openRelay = (running = false) => openStage({ transport: 'relay', running });

/** Signed as the docs say, and not by the bridge's own code. */
function signed({ clock }: Stage, operation: unknown, { secret = RELAY_SECRET, age = 0, nonce = randomUUID() } = {}) {
  const body = typeof operation === 'string' ? operation : JSON.stringify(operation);
  const timestamp = String(Math.floor((clock.now() - age) / SECOND));
  const signature = createHmac('sha256', secret).update(`${timestamp}\n${nonce}\n${body}`).digest('hex');
  const headers = { 'X-Relay-Timestamp': timestamp, 'X-Relay-Nonce': nonce, 'X-Relay-Signature': signature };
  return { method: 'POST', headers, body };
}

const send = (stage: Stage, request: RequestInit) => fetch(stage.relay.url, request);
const ask = (stage: Stage, operation: unknown) => send(stage, signed(stage, operation));

const graph = (stage: Stage, call = {}) => ({
  op: 'graph',
  method: 'GET',
  origin: stage.instagram.baseUrl,
  path: `/v27.0/${ACCOUNT}/content_publishing_limit`,
  parameters: {},
  token: tokenOf('main'),
  timeout: 20_000,
  ...call,
});

describe('the relay', () => {
  it('lets in only a fresh request with a true signature', async () => {
    const stage = await openRelay();
    const call = graph(stage);
    const good = signed(stage, call);
    const withHeader = (name: string, value: string) => ({ ...good, headers: { ...good.headers, [name]: value } });
    const cases: [string, RequestInit, number][] = [
      ['unsigned', { ...good, headers: {} }, 401],
      ['another secret', signed(stage, call, { secret: 'another' }), 401],
      ['a short signature', withHeader('X-Relay-Signature', 'ab'), 401],
      ['a changed body', { ...good, body: `${good.body} ` }, 401],
      ['a changed nonce', withHeader('X-Relay-Nonce', 'another'), 401],
      ['no nonce', signed(stage, call, { nonce: '' }), 401],
      ['an old timestamp', signed(stage, call, { age: 301 * SECOND }), 401],
      ['a timestamp to come', signed(stage, call, { age: -302 * SECOND }), 401],
      ['no time at all', signed(stage, call, { age: Number.NaN }), 401],
      ['oversized', signed(stage, { ...call, padding: 'x'.repeat(256 * 1024) }), 413],
      ['not JSON', signed(stage, '{'), 400],
      ['an unknown operation', signed(stage, { op: 'list' }), 400],
      ['a GET', {}, 405],
    ];
    for (const [name, request, status] of cases) expect.soft((await send(stage, request)).status, name).toBe(status);
    expect(stage.instagram.calls).toEqual([]);

    // None of those has used up its nonce.
    expect(await (await send(stage, good)).json()).toMatchObject({ status: 200, text: expect.stringMatching(/quota/) });
    expect((await send(stage, signed(stage, call, { age: 4 * MINUTE }))).status).toBe(200);
  });

  it('takes a nonce once, under a race and afterwards', async () => {
    const stage = await openRelay();
    const request = signed(stage, graph(stage));
    const answers = await Promise.all(Array.from({ length: 8 }, () => send(stage, request)));
    stage.clock.advance(4 * MINUTE);
    answers.push(await send(stage, request));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, ...Array(8).fill(401)]);
    expect(stage.instagram.calls).toHaveLength(1);
  });

  it('forwards only the bridge’s calls, to its own Graph host, before their deadline', async () => {
    const stage = await openRelay();
    const other = await startInstagram();
    onTestFinished(other.close);
    const publish = { method: 'POST', path: `/v27.0/${ACCOUNT}/media_publish`, parameters: { creation_id: '1' } };
    const cases: [string, object, number][] = [
      ['another host', { origin: other.url }, 403],
      ['another host behind ours', { origin: `${stage.instagram.baseUrl}@${new URL(other.url).host}` }, 403],
      ['another host in the path', { path: `@${new URL(other.url).host}/me` }, 403],
      ['messages', { method: 'POST', path: `/v27.0/${ACCOUNT}/messages` }, 403],
      ['a change to the account', { method: 'POST', path: `/v27.0/${ACCOUNT}` }, 403],
      ['a path that climbs', { path: `/v27.0/${ACCOUNT}/media/../conversations` }, 403],
      ['a query in the path', { path: `/v27.0/${ACCOUNT}?method=delete` }, 403],
      ['another method as a parameter', { parameters: { method: 'delete' } }, 403],
      ['a batch', { parameters: { batch: '[]' } }, 403],
      ['a publication that is late', { ...publish, deadline: stage.clock.now() }, 409],
      ['a publication with no deadline', publish, 409],
    ];
    for (const [name, call, status] of cases)
      expect.soft((await ask(stage, graph(stage, call))).status, name).toBe(status);
    expect([...stage.instagram.calls, ...other.instagram.calls]).toEqual([]);
  });

  it('hosts a video of the very type and size that it was told, until it is deleted', async () => {
    const stage = await openRelay();
    const video = Buffer.alloc(7 * 2 ** 20, 'frames');
    const { key, uploadUrl, url } = await (
      await ask(stage, { op: 'host', type: 'video/mp4', size: video.length })
    ).json();
    const upload = async (type: string, body: Buffer) =>
      (await fetch(uploadUrl, { method: 'PUT', headers: { 'content-type': type }, body })).status;
    expect(await upload('video/mp4', video.subarray(0, 10))).toBe(403);
    expect(await upload('video/mp4', video)).toBe(200);
    expect(Buffer.from(await (await fetch(url)).arrayBuffer()).equals(video)).toBe(true);

    await ask(stage, { op: 'delete', key });
    expect((await fetch(url)).status).toBe(404);
    for (const operation of [
      { op: 'host', type: 'text/html', size: 1 },
      { op: 'host', type: 'video/mp4', size: 301 * 2 ** 20 },
      { op: 'delete', key: 'another/file.jpg' },
    ]) {
      expect((await ask(stage, operation)).status).toBe(400);
    }
  });
});

describe('a bridge behind the relay', () => {
  it('publishes with no bucket of its own, and leaves neither a file nor a secret there', async () => {
    const stage = await openRelay(true);
    stage.workshop.bucket = undefined;
    const post = stage.photoPost();
    await stage.minute();

    expect(stage.published()).toEqual(ids(post));
    expect((await stage.job(post)).status).toMatchObject({ followUps: [] });
    const listing = await clientsFor(stage.aws.access).s3.send(new ListObjectsV2Command({ Bucket: stage.aws.bucket }));
    expect(listing.Contents ?? []).toEqual([]);
    const logs = JSON.stringify([stage.logs, stage.relay.logs]);
    for (const secret of [tokenOf('main'), RELAY_SECRET, 'X-Amz-Signature']) expect(logs).not.toContain(secret);
  });

  it.each(['another secret', ''])('stops the account while its secret is %j, and then goes on', async (secret) => {
    const stage = await openRelay(true);
    stage.setSecret('RELAY_SECRET', secret);
    stage.deploy();
    const post = stage.photoPost();
    await stage.minute(2);
    expect(await stage.job(post)).toMatchObject({ reason: expect.stringContaining('RELAY_SECRET'), attempts: 0 });
    expect(stage.metrics.AccountsStopped?.at(-1)).toBe(1);

    stage.setSecret('RELAY_SECRET', RELAY_SECRET);
    await stage.after(5 * MINUTE);
    expect(stage.published()).toEqual(ids(post));
  });

  it.each([
    ['the request to the relay', 'request', false],
    ['the request to Meta', 'before', false],
    ['Meta’s answer', 'after', true],
    ['the relay’s answer', 'answer', true],
  ])('publishes once when %s is lost', async (_, where, isLive) => {
    const stage = await openRelay(true);
    let isLosing = true;
    const loses = ({ path }, leg: string) => isLosing && leg === where && path?.endsWith('/media_publish');
    stage.relay.loses = loses;
    stage.instagram.switches.fault = (call, phase) => (loses(call, phase) ? 'dropped' : undefined);
    const post = stage.photoPost();
    await stage.minute();
    isLosing = false;
    await stage.after(9 * MINUTE);
    expect(await stage.fate(post)).toMatch(isLive ? /^published: .*did not say so/ : /^publishing: Finding out/);

    await stage.after(3 * MINUTE);
    await stage.after(3 * MINUTE);
    expect(stage.published()).toEqual(ids(post));
  });

  it('does not publish past the deadline when the request is held up on its way', async () => {
    const stage = await openRelay(true);
    stage.relay.loses = ({ path }, leg) => {
      if (leg === 'request' && path?.endsWith('/media_publish')) stage.clock.advance(2 * MINUTE);
      return false;
    };
    const post = stage.photoPost();
    await stage.minute();
    expect(await stage.fate(post)).toMatch(/^publishing: .*deadline has passed/);
    expect(stage.feed()).toEqual([]);
  });
});
