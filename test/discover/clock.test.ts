import { describe, expect, it, vi } from 'vitest';
import { PollScheduler } from '../../host/poll-scheduler.ts';
import { handleMessage } from '../../lambdas/handle-message.ts';
import { forumProblems } from '../../lambdas/operate/forum-status.ts';
import { requestPost } from '../../lambdas/operate/request-post.ts';
import { resolveNotPublished } from '../../lambdas/operate/resolve.ts';
import { saveAndEnqueue } from '../../lambdas/runtime/save-job.ts';
import { DAY, HOUR, MINUTE } from '../../lambdas/time/clock.ts';
import { ACTOR, createHarness, ids, type TestHarness } from '../harness.ts';

const YEAR = 365 * DAY;
const tags = ['instagram'];

async function withWrongClock({ clock }: TestHarness, offset: number, task: () => Promise<unknown>): Promise<void> {
  clock.advance(offset);
  await task();
  clock.advance(-offset);
}

/** Returns a function that moves the bridge's clock. The forum and Instagram keep the true time. */
function separateClock({ clock, deps }: TestHarness): (by: number) => void {
  let offset = 0;
  deps.clock = { now: () => clock.now() + offset, sleep: clock.sleep, random: () => clock.random() };
  return (by) => {
    offset = by;
  };
}

const pollAhead = (harness: TestHarness) => withWrongClock(harness, YEAR, () => harness.poll());
const problems = async ({ deps }: TestHarness) => forumProblems(deps, await deps.ledger.cursor());

describe('after one run with the clock far ahead', () => {
  it('status reports the time, until the next run finds new posts again', async () => {
    const harness = await createHarness();
    await pollAhead(harness);
    expect(await problems(harness)).toEqual([expect.stringMatching(/time in the future \(2027-06-01/)]);
    const post = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
    expect(await problems(harness)).toEqual([]);
    expect(harness.metrics.CursorLag?.at(-1)).toBeGreaterThanOrEqual(0);
  });

  it.each([
    ['a year', YEAR],
    ['three days', 3 * DAY],
  ])('an upload that was being processed goes on, if the clock was %s ahead', async (_, offset) => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], maxWait: '400d' }] });
    harness.instagram.switches.processingMs = () => 800 * DAY;
    const post = harness.photoPost();
    await harness.minute();
    await withWrongClock(harness, offset, async () => {
      await harness.minute();
      await harness.after(10 * MINUTE);
    });
    expect(await harness.stateAndReason(post)).toMatch(/^waiting: Instagram is processing/);
    harness.instagram.switches.processingMs = () => 0;
    for (let run = 0; run < 12; run++) await harness.after(10 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('a job’s backoff ends, if the clock was only days ahead', async () => {
    const harness = await createHarness();
    harness.instagram.switches.fault = () => 'server';
    const post = harness.photoPost();
    await harness.minute();
    await withWrongClock(harness, 3 * DAY, () => harness.minute());
    harness.instagram.switches.fault = () => undefined;
    for (let run = 0; run < 6; run++) await harness.after(10 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('a post with an unknown outcome is held, and goes out after a person says that it is not live', async () => {
    const harness = await createHarness();
    harness.instagram.switches.fault = ({ path }) => (path.endsWith('/media_publish') ? 'server' : undefined);
    const post = harness.photoPost();
    await withWrongClock(harness, YEAR, () => harness.minute());
    harness.instagram.switches.fault = () => undefined;
    await harness.minute();
    const held = await harness.job(post);
    expect(held.status).toMatchObject({ state: 'held', intent: { deadline: expect.closeTo(harness.clock.now(), -4) } });
    await resolveNotPublished(harness.deps, held, ACTOR);
    for (let run = 0; run < 10; run++) await harness.after(10 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('the backoff of that run ends', async () => {
    const harness = await createHarness();
    harness.forum.inject('plain-503');
    await pollAhead(harness);
    const post = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('sweeps go on, within a user key’s daily budget', async () => {
    const harness = await createHarness({ rules: [{ tags }], running: false });
    harness.useKey({ kind: 'user' });
    const old = harness.photoPost();
    await harness.after(DAY);
    await pollAhead(harness);
    await harness.minute();
    harness.forum.setTags(old.topicId, tags);
    await harness.after(5 * MINUTE);
    expect(await harness.hasJob(old)).toBe(true);
  });

  it('a rule that started in that run selects new posts, and no old post', async () => {
    const harness = await createHarness({ running: false });
    harness.photoPost();
    harness.clock.advance(MINUTE);
    await pollAhead(harness);
    harness.clock.advance(MINUTE);
    const post = harness.photoPost();
    await harness.after(10 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
    expect(await problems(harness)).toEqual([]);
  });

  it('the cached categories expire', async () => {
    const harness = await createHarness();
    await pollAhead(harness);
    Object.assign(harness.forum.category('showcase'), { slug: 'gallery', name: 'Gallery' });
    await harness.after(16 * MINUTE);
    expect(await problems(harness)).toEqual([expect.stringMatching(/no category "showcase"/)]);
  });

  it('webhooks get a new request budget', async () => {
    const harness = await createHarness();
    harness.forum.inject('ip-429');
    await withWrongClock(harness, YEAR, () => handleMessage(harness.deps, { kind: 'post', id: 99 }));
    const post = harness.photoPost();
    await handleMessage(harness.deps, { kind: 'post', id: post.id });
    expect(await harness.hasJob(post)).toBe(true);
  });

  it('the local scheduler reads the feed again', async () => {
    const harness = await createHarness({ forum: { requestsPerMinute: 10 } });
    const scheduler = new PollScheduler(harness.deps);
    await withWrongClock(harness, YEAR, () => scheduler.tick());
    await scheduler.tick();
    const post = harness.photoPost();
    harness.clock.advance(MINUTE + 1000);
    await scheduler.tick();
    expect(await harness.hasJob(post)).toBe(true);
  });
});

it('a post with a chosen time delays no other post after a run with the clock behind', async () => {
  const harness = await createHarness();
  const [timed, at] = [harness.photoPost({ category: 'general' }), harness.clock.now() + DAY];
  await requestPost(harness.deps, harness.account(), timed.id, ACTOR, { at });
  await harness.minute();
  await withWrongClock(harness, -DAY, () => harness.minute());
  expect((await harness.job(timed)).status).toMatchObject({ waitingFor: 'chosenTime', notBefore: at });
  const post = harness.photoPost();
  await harness.minute(2);
  expect(harness.published()).toEqual(ids(post));
});

it('releases no old post after one run with the clock far behind', async () => {
  const harness = await createHarness({ running: false });
  harness.photoPost();
  await harness.after(DAY);
  await withWrongClock(harness, -YEAR, () => harness.poll());
  const post = harness.photoPost();
  await harness.after(5 * MINUTE);
  expect(harness.published()).toEqual(ids(post));
});

it('a post that is hidden during its upload stays off Instagram, although the clock is set back meanwhile', async () => {
  const harness = await createHarness();
  const moveClock = separateClock(harness);
  const post = harness.photoPost();
  harness.instagram.switches.fault = ({ method, path }, phase) => {
    if (method === 'POST' && path.endsWith('/media') && phase === 'after') {
      harness.forum.hide(post.id);
      moveClock(-DAY);
    }
  };
  await harness.minute();
  expect(harness.published()).toEqual([]);
  expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
});

it('a call is not sent if the clock is set back after its intent was recorded', async () => {
  const harness = await createHarness();
  harness.photoPost();
  const moveClock = separateClock(harness);
  const { table } = harness;
  const { put } = table;
  const spy = vi.spyOn(table, 'put').mockImplementation(async (item) => {
    if (item.body.status?.state === 'publishing') {
      spy.mockRestore();
      moveClock(-DAY);
    }
    return put(item);
  });
  await harness.minute();
  expect(table.put).toBe(put);
  expect(harness.published()).toEqual([]);
});

it('a call that was sent with the clock ahead is held, also if its message arrives before the next poll', async () => {
  const harness = await createHarness();
  harness.instagram.switches.publishQueue = [{ answer: 'server' }];
  const post = harness.photoPost();
  await withWrongClock(harness, 3 * DAY, () => harness.minute());
  const job = await harness.job(post);
  const due = { ...job, status: { ...job.status, dueAt: harness.clock.now() } };
  await saveAndEnqueue(harness.deps, due);
  await harness.drain();
  expect(await harness.stateAndReason(post)).toMatch(/^held: .*clock was wrong/);
});

it.each([-3 * HOUR, -20 * MINUTE, 3 * MINUTE, 14 * HOUR])(
  'a post is not sent again after an unclear response, with a clock that stays wrong by %i ms',
  async (offset) => {
    const harness = await createHarness({ running: false });
    separateClock(harness)(offset);
    await harness.minute();
    harness.instagram.switches.publishQueue = [{ answer: 'dropped', posts: true, status: 'FINISHED' }];
    const post = harness.photoPost({ category: 'general' });
    await requestPost(harness.deps, harness.account(), post.id, ACTOR);
    for (let run = 0; run < 9; run++) await harness.after(10 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
    expect(await harness.stateAndReason(post)).toMatch(/^held: .*clock may be wrong/);
  },
);

it('a post that was skipped with the clock far ahead gets its second chance', async () => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], delay: '10m', maxWait: '400d' }] });
  const post = harness.photoPost();
  await harness.minute();
  harness.forum.hide(post.id);
  await withWrongClock(harness, YEAR, () => harness.minute());
  expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
  harness.forum.unhide(post.id);
  for (let run = 0; run < 6; run++) await harness.after(10 * MINUTE);
  expect(harness.published()).toEqual(ids(post));
});

it('releases no copy of an old post after one run with the clock far behind', async () => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], posts: 'all' }], running: false });
  const old = harness.photoPost({ category: 'general' });
  await harness.after(DAY);
  await withWrongClock(harness, -YEAR, () => harness.poll());
  const post = harness.photoPost();
  harness.forum.moveFirstPost(old.topicId, post.topicId);
  await harness.after(5 * MINUTE);
  expect(harness.published()).toEqual(ids(post));
});
