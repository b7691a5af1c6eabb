import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { Redactor } from '../../../lambdas/services/telemetry/redact.ts';
import { clientsFor } from '../../aws/access.ts';
import { createHarness, ids, tokenOf } from '../../harness.ts';

describe('the log', () => {
  it('has each outside call, with its status, codes, duration, job and attempt', async () => {
    const harness = await createHarness({
      emulated: true,
      sandboxInstagram: { switches: { publishQueue: [{ answer: 'notReady' }] } },
    });
    const post = harness.photoPost();
    await harness.minute(2);

    const { id: job } = await harness.job(post);
    const calls = harness.logs.filter((line) => line.event === 'call' && line.job === job);
    const measured = { endpoint: expect.any(String), status: expect.any(Number), durationMs: expect.any(Number) };
    for (const call of calls) expect(call).toMatchObject(measured);
    expect(new Set(calls.map(({ service }) => service))).toEqual(
      new Set(['discourse', 'uploads', 'instagram', 'dynamodb', 's3', 'ssm']),
    );
    expect(calls.filter(({ endpoint }) => String(endpoint).endsWith('/media_publish'))).toMatchObject([
      { attempt: 1, status: 400, code: 9007, subcode: 2207027, traceId: 'ASandboxTrace' },
      { attempt: 2, status: 200 },
    ]);
  });

  it('and the ledger hold no secret, even when Meta’s errors quote secrets', async () => {
    const harness = await createHarness({ emulated: true });
    const { key } = harness.useKey();
    const post = harness.photoPost({ cooked: harness.photo({ secure: true }) });
    const { http } = harness.deps;
    const addresses: string[] = [];
    harness.deps.http = async (request) => {
      const address = new URLSearchParams(String(request.body)).get('image_url');
      if (!address) return http(request);
      addresses.push(address);
      const message = `Cannot fetch ${address} (${encodeURIComponent(address)}) for ${request.headers?.authorization}`;
      const body = [Buffer.from(JSON.stringify({ error: { code: 1, message } }))];
      return { status: 400, headers: {}, body, discard() {} };
    };
    await harness.minute();
    expect(await harness.stateAndReason(post)).toContain('Cannot fetch');
    harness.deps.http = http;
    await harness.after(5 * MINUTE);
    expect(harness.published()).toEqual(ids(post));

    const { Items } = await clientsFor(harness.aws.access).dynamodb.send(
      new ScanCommand({ TableName: harness.aws.table }),
    );
    const kept = JSON.stringify([harness.logs, Items]);
    const signatures = addresses.map((address) => new URL(address).searchParams.get('X-Amz-Signature') ?? '');
    for (const secret of [key, tokenOf('main'), harness.aws.access.credentials.accessKeyId, 'X-Amz', ...signatures]) {
      expect(kept).not.toContain(secret.slice(0, 12));
    }
  });
});

describe('the redactor', () => {
  it.each([
    ['Bad key 0123456789abcdef0123.', 'Bad key [secret]'],
    ['Cut short: 3456789abcdef', 'Cut short: [secret]'],
    ['Malformed access token EAAGm0PX4ZCpsBA', 'Malformed access token [secret]'],
    ['See https://graph.test/me?access_token=abc now', 'See [address] now'],
    ['Cannot fetch https://d1.cloudfront.test/media/9f86d081884c7d65.jpg now', 'Cannot fetch [address] now'],
    ['Escaped: https:\\/\\/d1.cloudfront.test\\/media\\/9f86d081884c7d65.jpg', 'Escaped: [address]'],
    ['Bare: d1.cloudfront.test%2Fmedia%2F9f86d081884c', 'Bare: [address]'],
    ['With appsecret_proof=f00d&x=1', 'With [secret]&x=1'],
    ['See https://forum.test/t/sunset/12', 'See https://forum.test/t/sunset/12'],
  ])('turns "%s" into "%s"', (text, clean) => {
    const redactor = new Redactor();
    redactor.learn('0123456789abcdef0123');
    expect(redactor.clean(text)).toBe(clean);
  });
});
