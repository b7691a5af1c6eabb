import { describe, expect, it } from 'vitest';
import { DAY, MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import { findPostId } from '../../../lambdas/services/discourse/find-post-id.ts';
import { Forum } from '../../../lambdas/services/discourse/forum.ts';
import type { Fault } from '../../../sandbox/forum/forum.ts';
import { createHarness, ids } from '../../harness.ts';

describe('the forum is read', () => {
  it.each(['anonymously', 'admin', 'user'] as const)('%s, in a subfolder and in read-only mode', async (access) => {
    const harness = await createHarness({ sandboxForum: { subfolder: '/forum', readOnly: true }, running: false });
    if (access !== 'anonymously') harness.useKey({ kind: access });
    await harness.minute();
    const post = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
    expect(harness.forum.requests[0]?.keyed).toBe(access !== 'anonymously');
  });

  it('within a user key’s own rate limit', async () => {
    const harness = await createHarness({ rules: [{ tags: ['instagram'] }] });
    harness.useKey({ kind: 'user' });
    for (let done = 0; done < 30; done++) harness.photoPost();
    harness.clock.advance(MINUTE);
    expect(await harness.poll()).toBe(15);
  });

  it('where categories load lazily', async () => {
    const harness = await createHarness({ sandboxForum: { lazyLoadCategories: true } });
    harness.forum.addCategory({ slug: 'birds', parent: 'showcase' });
    const post = harness.photoPost({ category: 'birds' });
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });
});

describe('a 429', () => {
  it.each(['controller-429', 'ip-429', 'bus-429', 'background-429'] as const)(
    'as %s stops requests across runs, for as long as it asks',
    async (fault) => {
      const harness = await createHarness();
      const post = harness.photoPost();
      harness.forum.inject(fault, { retryAfter: 150 });
      await harness.minute();
      harness.forum.requests.length = 0;
      harness.deploy();
      await harness.after(150 * SECOND);
      expect(harness.forum.requests).toEqual([]);
      await harness.minute();
      expect(harness.published()).toEqual(ids(post));
    },
  );

  it('with no Retry-After causes exponential backoff with jitter, up to ten minutes', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    harness.forum.inject('nginx-429', { times: 8 });
    for (let run = 0; run < 9; run++) await harness.after(10 * MINUTE);
    const waits = harness.logs.flatMap(({ retryInMs }) => (retryInMs ? [Number(retryInMs) / SECOND] : []));
    for (const [index, most] of [10, 20, 40, 80, 160, 320, 600, 600].entries()) {
      expect(waits[index]).toBeGreaterThanOrEqual(most / 2);
      expect(waits[index]).toBeLessThanOrEqual(most);
    }
    expect(new Set(waits).size).toBe(8);
    expect(harness.published()).toEqual(ids(post));
  });

  it('to the publisher delays the job for as long as it asks', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    harness.forum.inject('ip-429', { path: `/posts/${post.id}.json`, retryAfter: 200 });
    await harness.minute(4);
    expect(await harness.stateAndReason(post)).toMatch(/^waiting: The forum is limiting/);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });
});

describe('a forum that cannot be read', () => {
  it.each<[Fault, RegExp]>([
    ['html-200', /a web page instead of JSON/],
    ['crawler-403', /firewall or crawler rule/],
    ['plain-503', /overloaded/],
    ['dropped', /did not respond/],
    [{ status: 302, headers: { location: 'http://127.0.0.1:1/login' }, body: '' }, /a redirect to/],
    [{ status: 200, headers: {}, body: '{"posts":[]}' }, /is not in Discourse’s format/],
  ])('(%j) is reported, and loses nothing', async (fault, reason) => {
    const harness = await createHarness();
    const post = harness.photoPost();
    harness.forum.inject(fault);
    await harness.minute(2);
    expect(harness.logs.find(({ event }) => event === 'failure')?.reason).toMatch(reason);
    expect(harness.metrics.ForumUnreadable).toEqual([0, 1, 0]);
    expect(harness.published()).toEqual(ids(post));
  });

  it('because it silently ignores the key does not move the cursor', async () => {
    const harness = await createHarness({
      rules: [{ categories: ['staff'], allowPrivate: true, posts: 'all' }],
      running: false,
    });
    harness.useKey();
    const topic = harness.photoPost({ category: 'staff' });
    await harness.after(DAY);
    const reply = harness.photoReply(topic);
    harness.photoPost();
    harness.forum.stripKeys = true;
    for (let run = 0; run < 3; run++) await harness.after(5 * MINUTE);
    expect(harness.logs.find(({ event }) => event === 'failure')?.reason).toMatch(/as if the bridge had sent no key/);
    harness.forum.stripKeys = false;
    await harness.minute();
    expect(harness.published()).toEqual(ids(reply));
  });

  it('with a revoked key is read again as soon as the key is replaced', async () => {
    const harness = await createHarness();
    harness.forum.revokeKey(harness.useKey());
    const post = harness.photoPost();
    await harness.minute();
    expect(harness.logs.find(({ event }) => event === 'failure')?.reason).toMatch(/refuses the bridge’s key/);
    harness.setSecret('DISCOURSE_API_KEY', harness.forum.addKey().key);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('without login says what to set', async () => {
    const harness = await createHarness({ sandboxForum: { loginRequired: true } });
    expect(harness.logs.find(({ event }) => event === 'failure')?.reason).toMatch(/requires login.*allowPrivate/);
  });
});

it('finds a post by the public address that its caption has', async () => {
  const harness = await createHarness({ forum: { publicUrl: 'https://example.org/f/' }, running: false });
  const post = harness.photoPost();
  expect(await findPostId(new Forum(harness.deps), `https://example.org/f/p/${post.id}`)).toBe(post.id);
});

it('finds a post by its id, code or address', async () => {
  const harness = await createHarness({ sandboxForum: { subfolder: '/forum' }, running: false });
  harness.forum.skipIds(100);
  const first = harness.photoPost();
  for (let done = 0; done < 25; done++) harness.photoReply(first);
  const url = harness.forum.baseUrl;
  const find = (typed: string) => findPostId(new Forum(harness.deps), typed);

  const idsByReference = {
    ' 102 ': 102,
    P102: 102,
    [`${url}/p/102`]: 102,
    [`${url}/t/1`]: 101,
    [`${url}/t/1/2`]: 102,
    [`${url}/t/photo-1/1?u=alice`]: 101,
    [`${url}/t/2026-photos/1`]: 101,
    [`${url}/t/photo-1/1/25`]: 125,
  };
  for (const [typed, id] of Object.entries(idsByReference)) expect(await find(typed), typed).toBe(id);
  await expect(find('sunset')).rejects.toThrow('is not a post’s id');
  await expect(find('http://127.0.0.1:1/t/1')).rejects.toThrow('is not on the forum');
  await expect(find(`${url}/t/gone/9`)).rejects.toThrow('no topic');
});
