import { describe, expect, it } from 'vitest';
import { cancelBackfill, planBackfill, startBackfill } from '../../lambdas/discover/backfill.ts';
import { DAY, MINUTE } from '../../lambdas/job/clock.ts';
import { ids, openStage, type Stage, type StageOptions } from '../stage.ts';

/** A post a day, each followed by `chatter` others, and then the bridge's first run. */
async function withHistory(count: number, { chatter = 0, ...options }: StageOptions & { chatter?: number } = {}) {
  const stage = await openStage({ ...options, running: false });
  const old = Array.from({ length: count }, () => {
    const post = stage.photoPost({ tags: ['instagram'] });
    for (let done = 0; done < chatter; done++) stage.forum.reply(post.topicId, { cooked: '<p>Nice</p>' });
    stage.clock.advance(DAY);
    return post;
  });
  await stage.minute();
  return { stage, old };
}

const backfillAll = async ({ workshop }: Stage) => startBackfill(workshop, await planBackfill(workshop, { fromId: 1 }));

describe('a backfill', () => {
  it.each([
    ['an id', () => ({ fromId: 62 })],
    ['a date', (now: number) => ({ since: now - 2.5 * DAY })],
  ])('from %s shows what it would queue, and then publishes that in order', async (_, start) => {
    const { stage, old } = await withHistory(3, { chatter: 60 });
    const plan = await planBackfill(stage.workshop, start(stage.clock.now()));
    await stage.minute();
    expect(plan.posts.map(({ postId }) => postId)).toEqual(ids(...old.slice(1)));
    expect(plan.isLedgerEmpty).toBe(true);
    expect(stage.published()).toEqual([]);

    await startBackfill(stage.workshop, plan);
    await stage.minute();
    expect(stage.published()).toEqual(ids(...old.slice(1)));
  });

  it('goes on over many runs and restarts, within the request budget, and shows its progress', async () => {
    const settings = { forum: { requestsPerMinute: 5 }, rules: [{ tags: ['instagram'] }] };
    const { stage, old } = await withHistory(3, { ...settings, chatter: 150 });
    await backfillAll(stage);
    const positions: number[] = [];
    for (let run = 0; run < 7; run++) {
      stage.deploy(settings);
      await stage.minute();
      positions.push((await stage.workshop.ledger.cursor())?.replays[0]?.position ?? 0);
    }
    expect(new Set(positions).size).toBeGreaterThan(2);
    expect(positions.at(-1)).toBe(453);
    expect(stage.published()).toEqual(ids(...old));
  });

  it('never holds up a new post, even with the backlog full', async () => {
    const { stage, old } = await withHistory(4, { maxBacklog: 2, accounts: { main: { minGap: '10m' } } });
    await backfillAll(stage);
    await stage.minute();
    expect(await stage.hasJob({ id: 3 })).toBe(false);
    await stage.minute();
    const fresh = stage.photoPost();
    for (let run = 0; run < 4; run++) await stage.after(11 * MINUTE);
    expect(stage.published()).toEqual(ids(...old.slice(0, 1), fresh, ...old.slice(1)));
  });

  it('repeats nothing when it is run again', async () => {
    const { stage, old } = await withHistory(2);
    for (let run = 0; run < 2; run++) {
      await backfillAll(stage);
      await stage.minute();
    }
    expect(stage.published()).toEqual(ids(...old));
  });

  it('refuses a second one, and can be cancelled', async () => {
    const { stage } = await withHistory(2);
    await startBackfill(stage.workshop, { from: 1, to: 2, since: 0 });
    await expect(startBackfill(stage.workshop, { from: 2, to: 2, since: 0 })).rejects.toThrow('under way');
    await cancelBackfill(stage.workshop);
    await stage.minute();
    expect(stage.published()).toEqual([]);
  });

  it('takes a tagged post that no sweep has seen yet', async () => {
    const { stage, old } = await withHistory(1, { rules: [{ tags: ['instagram'] }] });
    const imported = stage.photoPost({ tags: ['instagram'], createdAt: stage.clock.now() - DAY / 2 });
    await backfillAll(stage);
    await stage.minute();
    expect(stage.published()).toEqual(ids(...old, imported));
  });
});

describe('a full backlog', () => {
  it('delays new posts and loses none', async () => {
    const stage = await openStage({ maxBacklog: 2, accounts: { main: { minGap: '10m' } } });
    const posts = Array.from({ length: 4 }, () => stage.photoPost());
    await stage.minute();
    expect(await stage.hasJob({ id: 3 })).toBe(false);
    for (let run = 0; run < 3; run++) await stage.after(11 * MINUTE);
    expect(stage.published()).toEqual(ids(...posts));
  });
});

it('a backfill that needs approval does not keep a new post from its review', async () => {
  const stage = await openStage({ running: false, rules: [{ categories: ['showcase'], approval: true, delay: '1m' }] });
  for (let count = 0; count < 40; count++) stage.photoPost({ createdAt: stage.clock.now() - (count + 1) * 86_400_000 });
  await stage.minute();
  await backfillAll(stage);
  const post = stage.photoPost();
  await stage.minute(3);
  expect(await stage.fate(post)).toMatch(/^review/);
});

it('a backfill asks the forum for nothing that its preview has read', async () => {
  const { stage, old } = await withHistory(3, { rules: [{ categories: ['showcase'], exclude: { tags: ['wip'] } }] });
  const plan = await planBackfill(stage.workshop, { fromId: 1 });
  stage.forum.requests.length = 0;
  await startBackfill(stage.workshop, plan);
  expect(stage.forum.requests).toEqual([]);
  for (const post of old) expect(await stage.hasJob(post)).toBe(true);
});
