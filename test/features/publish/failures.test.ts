import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { retry } from '../../../lambdas/features/operate/decisions.ts';
import type { GraphErrorName } from '../../../sandbox/instagram/graph-errors.ts';
import { ACTOR, createHarness, ids, type TestHarness, TRANSPORTS, tokenOf } from '../../harness.ts';
import { inWords } from '../../in-words.ts';

function refuseContainers({ instagram }: TestHarness, refusal: GraphErrorName | 'dropped' | undefined): void {
  instagram.switches.fault = ({ method, path }) => (method === 'POST' && path.endsWith('/media') ? refusal : undefined);
}

describe.each(TRANSPORTS)('a transient error (%s)', (transport) => {
  it.each(['server', 'dropped', 'fetchFailed'] as const)('(%s) is tried again', async (refusal) => {
    const harness = await createHarness({ transport });
    const post = harness.photoPost();
    refuseContainers(harness, refusal);
    await harness.minute();
    expect(await harness.job(post)).toMatchObject({ status: { state: 'waiting' }, attempts: 1 });
    refuseContainers(harness, undefined);
    await harness.after(3 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('that lasts fails the job in the end, and a person can retry it', async () => {
    const harness = await createHarness({ transport });
    const post = harness.photoPost();
    harness.forum.inject({ status: 500, headers: {}, body: '' }, { path: '/uploads/', times: 5 });
    for (let run = 0; run < 5; run++) await harness.after(HOUR);
    expect(await harness.stateAndReason(post)).toMatch(/^failed: Gave up after 5 attempts.*HTTP 500/);
    await retry(harness.deps, await harness.job(post), ACTOR);
    await harness.drain();
    expect(harness.published()).toEqual(ids(post));
  });

  it('that hits every post for days stops the account, and fails none', async () => {
    const harness = await createHarness({ transport });
    const posts = Array.from({ length: 4 }, () => harness.photoPost());
    refuseContainers(harness, 'fetchFailed');
    for (let run = 0; run < 12; run++) await harness.after(6 * HOUR);
    expect(harness.metrics.AccountsStopped?.at(-1)).toBe(1);
    refuseContainers(harness, undefined);
    await harness.after(6 * HOUR);
    await harness.minute();
    expect(harness.published().sort()).toEqual(ids(...posts));
    expect(harness.metrics.AccountsStopped?.at(-1)).toBe(0);
  });
});

describe.each(TRANSPORTS)('Instagram’s quota (%s)', (transport) => {
  it('is asked first, and waited for at no cost in attempts', async () => {
    const harness = await createHarness({ transport, sandboxInstagram: { switches: { quota: 1 } } });
    const [first, second] = [harness.photoPost(), harness.photoPost()];
    await harness.minute();
    await harness.after(HOUR);
    expect(inWords(await harness.job(second))).toMatchObject({ reason: expect.stringContaining('quota'), attempts: 0 });
    expect(harness.instagram.account(harness.account().id).containersCreatedAt).toHaveLength(1);
    expect(harness.metrics.QuotaUsed?.at(-1)).toBe(100);
    expect([harness.metrics.AccountsStopped, harness.metrics.HeldOrFailed].flat()).not.toContain(1);
    await harness.after(DAY);
    expect(harness.published()).toEqual(ids(first, second));
  });
});

describe.each(TRANSPORTS)('an error of the account (%s)', (transport) => {
  it('(a dead token) stops it until the token is replaced', async () => {
    const harness = await createHarness({ transport });
    const { id } = harness.account();
    const posts = [harness.photoPost(), harness.photoPost()];
    harness.instagram.killToken(id);
    await harness.minute(2);
    expect(await harness.stateAndReason({ id: 1 })).toMatch(/^waiting: .*INSTAGRAM_TOKEN_MAIN/);
    expect(harness.metrics.AccountsStopped?.at(-1)).toBe(1);
    harness.instagram.replaceToken(id, tokenOf('new'));
    harness.setSecret('INSTAGRAM_TOKEN_MAIN', tokenOf('new'));
    await harness.after(5 * MINUTE);
    expect(harness.published()).toEqual(ids(...posts));
  });

  it.each(['restricted', 'spam'] as const)('(%s) stops it for a while, and ends by itself', async (kind) => {
    const harness = await createHarness({ transport });
    const post = harness.photoPost();
    harness.instagram.restrict(harness.account().id, kind);
    await harness.minute();
    harness.instagram.calls.length = 0;
    await harness.after(4 * MINUTE);
    expect(harness.instagram.calls).toEqual([]);
    expect(await harness.job(post)).toMatchObject({ status: { state: 'waiting' }, attempts: 0 });
    harness.instagram.unrestrict(harness.account().id);
    await harness.after(HOUR);
    expect(harness.published()).toEqual(ids(post));
  });
});

describe.each(TRANSPORTS)('a permanent error (%s)', (transport) => {
  it('fails the job at once, in plain words, and no other', async () => {
    const harness = await createHarness({ transport });
    const refused = harness.photoPost();
    refuseContainers(harness, 'captionLength');
    await harness.minute();
    expect(await harness.stateAndReason(refused)).toMatch(/^failed: The caption is too long for Instagram/);
    refuseContainers(harness, undefined);
    const next = harness.photoPost();
    await harness.after(HOUR);
    expect(harness.published()).toEqual(ids(next));
    expect(harness.metrics.HeldOrFailed?.at(-1)).toBe(1);
  });
});

describe.each(TRANSPORTS)('a follow-up that fails (%s)', (transport) => {
  it('is retried on its own', async () => {
    const harness = await createHarness({ transport, sandboxInstagram: { switches: { mediaUnreadable: true } } });
    const post = harness.photoPost();
    await harness.minute();
    expect((await harness.job(post)).status).toMatchObject({ state: 'published', followUps: ['permalink'] });
    harness.instagram.switches.mediaUnreadable = false;
    await harness.minute();
    expect((await harness.job(post)).status).toMatchObject({
      publication: { permalink: harness.feed()[0]?.permalink },
    });
    expect(harness.published()).toEqual(ids(post));
  });
});

it('a spam block stops the account each time, even if its post went live', async () => {
  const harness = await createHarness({ accounts: { main: { minGap: '1m' } } });
  harness.instagram.switches.publishScript = () => ({ answer: 'spam', posts: true });
  for (let count = 0; count < 3; count++) harness.photoPost();
  for (const minutes of [1, 2, 61, 2, 2]) await harness.after(minutes * MINUTE);
  expect(harness.feed()).toHaveLength(2);
});

it('a forum outage leaves jobs in review, and the account open', async () => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], approval: true }] });
  const posts = [harness.photoPost(), harness.photoPost(), harness.photoPost()];
  await harness.minute();
  harness.forum.inject('plain-503', { times: 1000 });
  await harness.after(7 * HOUR);
  expect(harness.logs.filter(({ event, job }) => event === 'failure' && job)).toHaveLength(3);
  for (const post of posts) expect(await harness.stateAndReason(post)).toMatch(/^review/);
  expect((await harness.deps.ledger.account(harness.account().id)).stop).toBeUndefined();
});

it('a post that needs approval, and can never be read, fails in the end', async () => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], approval: true }] });
  const post = harness.photoPost();
  harness.forum.inject({ status: 500, headers: {}, body: '' }, { path: `/posts/${post.id}.json`, times: 1000 });
  for (let run = 0; run < 8; run++) await harness.after(12 * HOUR);
  expect(await harness.stateAndReason(post)).toMatch(/^failed: Gave up/);
});
