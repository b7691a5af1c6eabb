import { describe, expect, it, vi } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';

const YEAR = 365 * DAY;
const ERRORS = [-YEAR, -3 * HOUR, -20 * MINUTE, 3 * MINUTE, 14 * HOUR, 2 * DAY, YEAR];

/** Collects every stored number that looks like a time. */
function watchStoredTimes({ table, clock }) {
  const { put } = table;
  const times = [];
  table.put = (item) => {
    for (const [time] of JSON.stringify(item.body).matchAll(/(?<=[:,[])1\d{12}(?=[,}\]])/g))
      times.push(Number(time) - clock.now());
    return put(item);
  };
  return times;
}

/** The clock is wrong while a post waits out its delay. */
async function storeTimesWith(clockError) {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], delay: '10m' }] });
  const post = harness.photoPost();
  await harness.minute();
  const times = watchStoredTimes(harness);
  harness.clockError = clockError;
  await harness.minute(8);
  expect(harness.published()).toEqual([]);
  harness.clockError = 0;
  await harness.minute(4);
  expect(harness.published()).toEqual(ids(post));
  return times;
}

const stopMeta = ({ instagram }) => Object.assign(instagram.switches, { fault: () => 'dropped' });
const startMeta = ({ instagram }) => Object.assign(instagram.switches, { fault: undefined });

describe.each(ERRORS)('a machine whose clock is wrong by %i ms', (error) => {
  it('from its start publishes new posts and no old one, and stores the true time', async () => {
    const harness = await createHarness({ running: false });
    harness.photoPost();
    harness.clock.advance(10 * MINUTE);
    harness.clockError = error;
    harness.deploy();
    await harness.minute();
    const post = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
    expect((await harness.job(post)).status.publication.at).toBeCloseTo(harness.feed()[0].timestamp, -3.5);
    expect(harness.logs.filter(({ event }) => event === 'clock')).toMatchObject([
      { reason: expect.stringMatching(error > 0 ? /\w ahead\./ : /\w behind\./) },
    ]);
  });

  it('publishes once after an unclear response, also if Instagram drops the caption', async () => {
    const harness = await createHarness();
    harness.clockError = error;
    harness.instagram.switches.publishQueue = [
      { answer: 'dropped', posts: true, status: 'FINISHED', dropCaption: true },
    ];
    const post = harness.photoPost({ category: 'general' });
    await requestPost(harness.deps, harness.account(), post.id, ACTOR);
    for (let run = 0; run < 12; run++) await harness.after(10 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('for a while keeps every wait, and stores no time of that clock', async () => {
    const [times, trueTimes] = [await storeTimesWith(error), await storeTimesWith(0)];
    expect(times.length).toBeGreaterThan(10);
    expect(times).toEqual(trueTimes.map((time) => expect.closeTo(time, -4)));
  });
});

it('a jump forward does not shorten the wait after an unclear response', async () => {
  const harness = await createHarness();
  harness.instagram.switches.publishQueue = [
    { answer: 'server', posts: true, status: 'FINISHED', delayMs: 4 * MINUTE },
  ];
  const post = harness.photoPost();
  await harness.minute();
  harness.clockError = 2 * DAY;
  await harness.minute(10);
  expect(harness.published()).toEqual(ids(post));
  expect(await harness.stateAndReason(post)).toMatch(/^published/);
});

it.each([
  ['is set back', (harness) => Object.assign(harness, { clockError: -DAY })],
  ['was suspended', (harness) => Object.assign(harness, { suspended: HOUR })],
])('a post that is hidden during a long upload stays off Instagram, although the machine %s', async (_, disturb) => {
  const harness = await createHarness();
  const post = harness.photoPost();
  harness.instagram.switches.fault = ({ method, path }, phase) => {
    if (method !== 'POST' || !path.endsWith('/media') || phase !== 'after') return;
    harness.forum.hide(post.id);
    harness.clock.advance(HOUR);
    disturb(harness);
  };
  await harness.minute(5);
  expect(harness.published()).toEqual([]);
  expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
});

describe('while Meta does not respond', () => {
  it('the forum confirms the time at the start, and posts are found', async () => {
    const harness = await createHarness();
    stopMeta(harness);
    harness.deploy();
    const post = harness.photoPost();
    await harness.minute();
    expect(await harness.hasJob(post)).toBe(true);
  });

  it('nothing is written if the forum has another time, and the bridge goes on once Meta is back', async () => {
    const harness = await createHarness();
    stopMeta(harness);
    harness.clockError = YEAR;
    harness.deploy();
    const put = vi.spyOn(harness.table, 'put');
    const post = harness.photoPost();
    await expect(harness.minute()).rejects.toThrow('cannot check its clock');
    expect(put).not.toHaveBeenCalled();
    startMeta(harness);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('a forum that shares the jump of the machine does not confirm it', async () => {
    let error = 0;
    const harness = await createHarness();
    const { now } = harness.forum;
    Object.assign(harness.forum, { now: () => now() + error });
    stopMeta(harness);
    error = harness.clockError = 2 * DAY;
    await expect(harness.minute()).rejects.toThrow('the forum has another time');
  });
});

it('a forum whose clock is wrong does not stop a bridge that agrees with Meta', async () => {
  const harness = await createHarness();
  const { now } = harness.forum;
  Object.assign(harness.forum, { now: () => now() + 3 * HOUR });
  harness.deploy();
  const post = harness.photoPost();
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
});

it('the check costs one request at the start, and none in later runs', async () => {
  const harness = await createHarness();
  await harness.minute(10);
  expect(harness.instagram.calls.filter(({ path }) => path === '/')).toHaveLength(1);
});
