import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { planBackfill, startBackfill } from '../../../lambdas/features/operate/backfill.ts';
import { approve } from '../../../lambdas/features/operate/decisions.ts';
import { ACTOR, createHarness, type HarnessOptions, ids, type TestHarness } from '../../harness.ts';

const SWEEP = 5 * MINUTE;
const liked = (min: number, rule = {}) => ({ rules: [{ categories: ['showcase'], likes: { min }, ...rule }] });

async function like(harness: TestHarness, post: { id: number }, count: number): Promise<void> {
  harness.forum.setLikes(post.id, count);
  await harness.after(SWEEP);
}

async function requestsOfSweep(harness: TestHarness): Promise<number> {
  harness.clock.advance(SWEEP);
  return harness.poll();
}

describe('a rule with likes.min', () => {
  test.each<[string, HarnessOptions, boolean?]>([
    ['a category', liked(3)],
    ['a tag', liked(3, { categories: [], tags: ['photo_week'] })],
    ['the whole forum', liked(3, { categories: [], wholeForum: true })],
    ['a muted category', liked(3), true],
    ['a tag in a muted category', liked(3, { categories: [], tags: ['photo_week'] }), true],
    ['a forum without a filter page', { ...liked(3), sandboxForum: { hasFilterPage: false } }],
    [
      'a forum that ignores the filters',
      { ...liked(3), sandboxForum: { ignoredFilters: ['category', 'likes-op-min'] } },
    ],
  ])('selects a post days later, once, in %s', async (_, options, isMuted) => {
    const harness = await createHarness({ ...options, running: false });
    if (isMuted) harness.forum.muteCategory('showcase');
    await harness.after(0);
    const post = harness.photoPost({ tags: ['photo_week'] });
    harness.photoReply(post, { likes: 50 });
    harness.photoPost({ category: 'staff', tags: ['photo_week'], likes: 50 });
    await like(harness, post, 2);
    await harness.after(3 * DAY);
    expect(await harness.hasJob(post)).toBe(false);
    await like(harness, post, 3);
    await like(harness, post, 9);
    expect(harness.published()).toEqual(ids(post));
  });

  test('ignores other categories, excluded authors and posts older than `within`', async () => {
    const options = liked(3, { exclude: { users: 'bob' } });
    const harness = await createHarness({
      ...options,
      sandboxForum: { ignoredFilters: ['category', 'created-after'] },
    });
    const old = harness.photoPost();
    await harness.after(7 * DAY);
    const posts = [old, harness.photoPost({ category: 'general' }), harness.photoPost({ username: 'bob' })];
    const wanted = harness.photoPost();
    await harness.minute();
    for (const post of [...posts, wanted]) await like(harness, post, 5);
    expect(harness.published()).toEqual(ids(wanted));
  });

  test('keeps the count of the selection, for the rule and for an approved caption', async () => {
    const harness = await createHarness(liked(3, { approval: true, caption: '{{ likes }} likes. {{ url }}' }));
    const post = harness.photoPost();
    await like(harness, post, 4);
    await like(harness, post, 1);
    await harness.after(8 * DAY);
    const job = await harness.job(post);
    await approve(harness.deps, job, job.content, ACTOR);
    await like(harness, post, 20);
    expect(harness.feed().map(({ parameters }) => parameters.caption)).toEqual([expect.stringMatching(/^4 likes\./)]);
  });

  test('leaves a post to a later rule until then, and does not take it back', async () => {
    const harness = await createHarness({
      rules: [
        { categories: ['showcase'], likes: { min: 3 }, caption: 'Popular {{ url }}' },
        { tags: ['news'], delay: '1h', caption: 'News {{ url }}' },
      ],
    });
    const post = harness.photoPost({ tags: ['news'] });
    await harness.minute();
    await like(harness, post, 5);
    await harness.after(HOUR);
    expect(harness.feed().map(({ parameters }) => parameters.caption?.split(' ')[0])).toEqual(['News']);
  });

  test('checks the post’s privacy before it goes out', async () => {
    const harness = await createHarness(liked(3, { delay: '10m' }));
    const post = harness.photoPost();
    await like(harness, post, 3);
    harness.forum.moveTopic(post.topicId, 'staff');
    await harness.after(10 * MINUTE);
    expect((await harness.job(post)).status.state).toBe('skipped');
    expect(harness.feed()).toEqual([]);
  });
});

describe('history is never released', () => {
  test.each<[string, HarnessOptions, HarnessOptions]>([
    ['the rule is added', { rules: [{ categories: ['general'] }] }, liked(3)],
    ['the category had another rule', { rules: [{ categories: ['showcase'], tags: ['news'] }] }, liked(3)],
    ['the threshold is lowered', liked(50), liked(3)],
    ['the rule drops its tag', liked(3, { tags: ['news'] }), liked(3)],
    ['the rule drops its likes', liked(50), {}],
  ])('when %s', async (_, before, after) => {
    const harness = await createHarness(before);
    const [popular, rising] = [harness.photoPost(), harness.photoPost()];
    await harness.minute();
    await like(harness, popular, 10);
    await harness.after(SWEEP);
    harness.deploy(after);
    await harness.minute();
    const post = harness.photoPost();
    await like(harness, rising, 10);
    await like(harness, post, 10);
    expect(harness.published()).toEqual(ids(post));
  });

  test('but a higher threshold keeps the rule’s start', async () => {
    const harness = await createHarness(liked(3));
    const post = harness.photoPost();
    await harness.after(HOUR);
    harness.deploy(liked(5));
    await like(harness, post, 5);
    expect(harness.published()).toEqual(ids(post));
  });

  test('but a backfill takes the posts that have enough likes', async () => {
    const harness = await createHarness({ ...liked(3), running: false });
    const posts = [2, 3].map((likes) => harness.photoPost({ likes }));
    await harness.after(DAY);
    await startBackfill(harness.deps, await planBackfill(harness.deps, { fromId: 1 }));
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(posts[1]));
  });
});

describe('the requests of a sweep', () => {
  test('do not grow with the posts that lack likes', async () => {
    const harness = await createHarness(liked(3));
    const costs: number[] = [];
    for (const count of [1, 25]) {
      for (let left = count; left > 0; left--) harness.photoReply(harness.photoPost({ likes: 2 }), { likes: 9 });
      await harness.after(SWEEP);
      await harness.after(SWEEP);
      costs.push(await requestsOfSweep(harness));
    }
    expect(costs[1]).toBe(costs[0]);
  });

  test('are bounded when 150 posts reach the threshold at once, and each is selected in the end', async () => {
    const harness = await createHarness({ ...liked(3, { delay: '2d' }), forum: { requestsPerMinute: 200 } });
    const posts = Array.from({ length: 150 }, () => harness.photoPost());
    await harness.after(SWEEP);
    await harness.after(SWEEP);
    for (const [index, { id }] of posts.entries()) harness.forum.setLikes(id, 3 + index);
    const costs: number[] = [];
    while (costs.length < 24) costs.push(await requestsOfSweep(harness));
    expect(Math.max(...costs)).toBeLessThan(25);
    expect(await Promise.all(posts.map((post) => harness.hasJob(post)))).not.toContain(false);
  });
});
