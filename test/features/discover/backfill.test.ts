import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { readCursor } from '../../../lambdas/features/discover/cursor/cursor-item.ts';
import { cancelBackfill, planBackfill, startBackfill } from '../../../lambdas/features/operate/backfill.ts';
import { createHarness, type HarnessOptions, ids, type TestHarness } from '../../harness.ts';

/** A post a day, each followed by some replies, and then the bridge's first run. */
async function withHistory(count: number, { replies = 0, ...options }: HarnessOptions & { replies?: number } = {}) {
  const harness = await createHarness({ ...options, running: false });
  const old = Array.from({ length: count }, () => {
    const post = harness.photoPost({ tags: ['instagram'] });
    for (let done = 0; done < replies; done++) harness.forum.reply(post.topicId, { cooked: '<p>Nice</p>' });
    harness.clock.advance(DAY);
    return post;
  });
  await harness.minute();
  return { harness, old };
}

const backfillAll = async ({ deps }: TestHarness) => startBackfill(deps, await planBackfill(deps, { fromId: 1 }));

describe('a backfill', () => {
  it.each([
    ['an id', () => ({ fromId: 62 })],
    ['a date', (now: number) => ({ since: now - 2.5 * DAY })],
  ])('from %s shows what it would queue, and then publishes that in order', async (_, start) => {
    const { harness, old } = await withHistory(3, { replies: 60 });
    const plan = await planBackfill(harness.deps, start(harness.clock.now()));
    await harness.minute();
    expect(plan.posts.map(({ postId }) => postId)).toEqual(ids(...old.slice(1)));
    expect(plan.isLedgerEmpty).toBe(true);
    expect(harness.published()).toEqual([]);

    await startBackfill(harness.deps, plan);
    await harness.minute();
    expect(harness.published()).toEqual(ids(...old.slice(1)));
  });

  it('goes on over many runs and restarts, within the request budget, and shows its progress', async () => {
    const settings = { forum: { requestsPerMinute: 5 }, rules: [{ tags: ['instagram'] }] };
    const { harness, old } = await withHistory(3, { ...settings, replies: 150 });
    await backfillAll(harness);
    const positions: number[] = [];
    for (let run = 0; run < 7; run++) {
      harness.deploy(settings);
      await harness.minute();
      positions.push((await readCursor(harness.deps.ledger))?.rangeScans[0]?.position ?? 0);
    }
    expect(new Set(positions).size).toBeGreaterThan(2);
    expect(positions.at(-1)).toBe(453);
    expect(harness.published()).toEqual(ids(...old));
  });

  it('never holds up a new post, even with the backlog full', async () => {
    const { harness, old } = await withHistory(4, { maxBacklog: 2, accounts: { main: { minGap: '10m' } } });
    await backfillAll(harness);
    await harness.minute();
    expect(await harness.hasJob({ id: 3 })).toBe(false);
    await harness.minute();
    const newPost = harness.photoPost();
    for (let run = 0; run < 4; run++) await harness.after(11 * MINUTE);
    expect(harness.published()).toEqual(ids(...old.slice(0, 1), newPost, ...old.slice(1)));
  });

  it('keeps the place of a draft that gets a new date while it waits', async () => {
    const rules = [{ tags: ['instagram'] }];
    const { harness, old } = await withHistory(3, { rules, accounts: { main: { minGap: '10m' } } });
    await backfillAll(harness);
    await harness.minute();
    harness.forum.publishDraft(old[1].topicId, 'general');
    for (let run = 0; run < 3; run++) await harness.after(11 * MINUTE);
    expect(harness.published()).toEqual(ids(...old));
  });

  it('repeats nothing when it is run again', async () => {
    const { harness, old } = await withHistory(2);
    for (let run = 0; run < 2; run++) {
      await backfillAll(harness);
      await harness.minute();
    }
    expect(harness.published()).toEqual(ids(...old));
  });

  it('refuses a second one, and can be cancelled', async () => {
    const { harness } = await withHistory(2);
    await startBackfill(harness.deps, { from: 1, to: 2, since: 0 });
    await expect(startBackfill(harness.deps, { from: 2, to: 2, since: 0 })).rejects.toThrow('under way');
    await cancelBackfill(harness.deps);
    await harness.minute();
    expect(harness.published()).toEqual([]);
  });

  it('takes a tagged post that no sweep has seen yet', async () => {
    const { harness, old } = await withHistory(1, { rules: [{ tags: ['instagram'] }] });
    const imported = harness.photoPost({ tags: ['instagram'], createdAt: harness.clock.now() - DAY / 2 });
    await backfillAll(harness);
    await harness.minute();
    expect(harness.published()).toEqual(ids(...old, imported));
  });
});

describe('a full backlog', () => {
  it('delays new posts and loses none', async () => {
    const harness = await createHarness({ maxBacklog: 2, accounts: { main: { minGap: '10m' } } });
    const posts = Array.from({ length: 4 }, () => harness.photoPost());
    await harness.minute();
    expect(await harness.hasJob({ id: 3 })).toBe(false);
    for (let run = 0; run < 3; run++) await harness.after(11 * MINUTE);
    expect(harness.published()).toEqual(ids(...posts));
  });
});

it('a backfill that needs approval does not keep a new post from its review', async () => {
  const harness = await createHarness({
    running: false,
    rules: [{ categories: ['showcase'], approval: true, delay: '1m' }],
  });
  for (let count = 0; count < 40; count++)
    harness.photoPost({ createdAt: harness.clock.now() - (count + 1) * 86_400_000 });
  await harness.minute();
  await backfillAll(harness);
  const post = harness.photoPost();
  await harness.minute(3);
  expect(await harness.stateAndReason(post)).toMatch(/^review/);
});

it('a backfill asks the forum for nothing that its preview has read', async () => {
  const { harness, old } = await withHistory(3, { rules: [{ categories: ['showcase'], exclude: { tags: ['wip'] } }] });
  const plan = await planBackfill(harness.deps, { fromId: 1 });
  harness.forum.requests.length = 0;
  await startBackfill(harness.deps, plan);
  expect(harness.forum.requests).toEqual([]);
  for (const post of old) expect(await harness.hasJob(post)).toBe(true);
});
