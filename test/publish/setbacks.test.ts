import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../lambdas/job/clock.ts';
import { retry } from '../../lambdas/operate/decisions.ts';
import type { RefusalName } from '../../local/instagram/refusals.ts';
import { ids, openStage, type Stage, TRANSPORTS, tokenOf } from '../stage.ts';

function refuseContainers({ instagram }: Stage, refusal: RefusalName | 'dropped' | undefined): void {
  instagram.switches.fault = ({ method, path }) => (method === 'POST' && path.endsWith('/media') ? refusal : undefined);
}

describe.each(TRANSPORTS)('a transient fault (%s)', (transport) => {
  it.each(['server', 'dropped', 'fetchFailed'] as const)('(%s) is tried again', async (refusal) => {
    const stage = await openStage({ transport });
    const post = stage.photoPost();
    refuseContainers(stage, refusal);
    await stage.minute();
    expect(await stage.job(post)).toMatchObject({ status: { state: 'waiting' }, attempts: 1 });
    refuseContainers(stage, undefined);
    await stage.after(3 * MINUTE);
    expect(stage.published()).toEqual(ids(post));
  });

  it('that lasts fails the job in the end, and a person can retry it', async () => {
    const stage = await openStage({ transport });
    const post = stage.photoPost();
    stage.forum.inject({ status: 500, headers: {}, body: '' }, { path: '/uploads/', times: 8 });
    for (let run = 0; run < 8; run++) await stage.after(HOUR);
    expect(await stage.fate(post)).toMatch(/^failed: Gave up after 8 attempts.*HTTP 500/);
    await retry(stage.workshop, await stage.job(post));
    await stage.drain();
    expect(stage.published()).toEqual(ids(post));
  });

  it('that hits every post for days stops the account, and fails none', async () => {
    const stage = await openStage({ transport });
    const posts = Array.from({ length: 4 }, () => stage.photoPost());
    refuseContainers(stage, 'fetchFailed');
    for (let run = 0; run < 12; run++) await stage.after(6 * HOUR);
    expect(stage.metrics.AccountsStopped?.at(-1)).toBe(1);
    refuseContainers(stage, undefined);
    await stage.after(6 * HOUR);
    await stage.minute();
    expect(stage.published().sort()).toEqual(ids(...posts));
    expect(stage.metrics.AccountsStopped?.at(-1)).toBe(0);
  });
});

describe.each(TRANSPORTS)('Instagram’s quota (%s)', (transport) => {
  it('is asked first, and waited for at no cost in attempts', async () => {
    const stage = await openStage({ transport, sandboxInstagram: { switches: { quota: 1 } } });
    const [first, second] = [stage.photoPost(), stage.photoPost()];
    await stage.minute();
    await stage.after(HOUR);
    expect(await stage.job(second)).toMatchObject({ reason: expect.stringContaining('quota'), attempts: 0 });
    expect(stage.instagram.account(stage.account().id).containersCreatedAt).toHaveLength(1);
    expect(stage.metrics.QuotaUsed?.at(-1)).toBe(100);
    expect([stage.metrics.AccountsStopped, stage.metrics.HeldOrFailed].flat()).not.toContain(1);
    await stage.after(DAY);
    expect(stage.published()).toEqual(ids(first, second));
  });
});

describe.each(TRANSPORTS)('an account’s fault (%s)', (transport) => {
  it('(a dead token) stops it until the token is replaced', async () => {
    const stage = await openStage({ transport });
    const { id } = stage.account();
    const posts = [stage.photoPost(), stage.photoPost()];
    stage.instagram.killToken(id);
    await stage.minute(2);
    expect(await stage.fate({ id: 1 })).toMatch(/^waiting: .*INSTAGRAM_TOKEN_MAIN/);
    expect(stage.metrics.AccountsStopped?.at(-1)).toBe(1);
    stage.instagram.replaceToken(id, tokenOf('new'));
    stage.setSecret('INSTAGRAM_TOKEN_MAIN', tokenOf('new'));
    await stage.after(5 * MINUTE);
    expect(stage.published()).toEqual(ids(...posts));
  });

  it.each(['restricted', 'spam'] as const)('(%s) is sat out, and ends by itself', async (kind) => {
    const stage = await openStage({ transport });
    const post = stage.photoPost();
    stage.instagram.restrict(stage.account().id, kind);
    await stage.minute();
    stage.instagram.calls.length = 0;
    await stage.after(4 * MINUTE);
    expect(stage.instagram.calls).toEqual([]);
    expect(await stage.job(post)).toMatchObject({ status: { state: 'waiting' }, attempts: 0 });
    stage.instagram.unrestrict(stage.account().id);
    await stage.after(HOUR);
    expect(stage.published()).toEqual(ids(post));
  });
});

describe.each(TRANSPORTS)('a permanent fault (%s)', (transport) => {
  it('fails the job at once, in plain words, and no other', async () => {
    const stage = await openStage({ transport });
    const refused = stage.photoPost();
    refuseContainers(stage, 'captionLength');
    await stage.minute();
    expect(await stage.fate(refused)).toMatch(/^failed: Instagram finds the caption too long/);
    refuseContainers(stage, undefined);
    const next = stage.photoPost();
    await stage.after(HOUR);
    expect(stage.published()).toEqual(ids(next));
    expect(stage.metrics.HeldOrFailed?.at(-1)).toBe(1);
  });
});

describe.each(TRANSPORTS)('a follow-up that fails (%s)', (transport) => {
  it('is retried on its own', async () => {
    const stage = await openStage({ transport, sandboxInstagram: { switches: { mediaUnreadable: true } } });
    const post = stage.photoPost();
    await stage.minute();
    expect((await stage.job(post)).status).toMatchObject({ state: 'published', followUps: ['permalink'] });
    stage.instagram.switches.mediaUnreadable = false;
    await stage.minute();
    expect((await stage.job(post)).status).toMatchObject({ publication: { permalink: stage.feed()[0]?.permalink } });
    expect(stage.published()).toEqual(ids(post));
  });
});

it('a spam block that answers posts which go live is sat out each time', async () => {
  const stage = await openStage({ accounts: { main: { minGap: '1m' } } });
  stage.instagram.switches.publishScript = () => ({ answer: 'spam', posts: true });
  for (let count = 0; count < 3; count++) stage.photoPost();
  for (const minutes of [1, 2, 61, 2, 2]) await stage.after(minutes * MINUTE);
  expect(stage.feed()).toHaveLength(2);
});

it('a forum outage leaves jobs in review, and the account open', async () => {
  const stage = await openStage({ rules: [{ categories: ['showcase'], approval: true }] });
  const posts = [stage.photoPost(), stage.photoPost(), stage.photoPost()];
  await stage.minute();
  stage.forum.inject('plain-503', { times: 1000 });
  await stage.after(7 * HOUR);
  expect(stage.logs.filter(({ event, job }) => event === 'setback' && job)).toHaveLength(3);
  for (const post of posts) expect(await stage.fate(post)).toMatch(/^review/);
  expect((await stage.workshop.ledger.account(stage.account().id)).stop).toBeUndefined();
});

it('a post that needs approval, and can never be read, fails in the end', async () => {
  const stage = await openStage({ rules: [{ categories: ['showcase'], approval: true }] });
  const post = stage.photoPost();
  stage.forum.inject({ status: 500, headers: {}, body: '' }, { path: `/posts/${post.id}.json`, times: 1000 });
  for (let run = 0; run < 8; run++) await stage.after(12 * HOUR);
  expect(await stage.fate(post)).toMatch(/^failed: Gave up/);
});
