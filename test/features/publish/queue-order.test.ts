import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { reject, retry } from '../../../lambdas/features/operate/decisions.ts';
import { presentJobs } from '../../../lambdas/features/operate/job-view.ts';
import { pause, resume } from '../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { videoPlaceholder } from '../../../sandbox/forum/markup.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';
import { sampleVideo } from './mp4.ts';

const writePosts = (harness, count) => Array.from({ length: count }, () => harness.photoPost());
const views = async (harness, posts) =>
  presentJobs(harness.deps, await Promise.all(posts.map((post) => harness.job(post))));

async function repeat(harness, count, ms) {
  for (let done = 0; done < count; done++) await harness.after(ms);
}

/** One post has just gone out, so the gap is closed. */
async function behindGap(minGap, options = {}) {
  const harness = await createHarness({ accounts: { main: { minGap } }, ...options });
  const opener = harness.photoPost();
  await harness.minute();
  expect(harness.published()).toEqual(ids(opener));
  return { harness, opener };
}

function writeReel(harness) {
  const bytes = sampleVideo('iphone.mov');
  return harness.photoPost({ cooked: videoPlaceholder(harness.forum.addUpload({ bytes, extension: 'mp4' })) });
}

describe('a job keeps its place in the queue', () => {
  test.each([0, 2])('when a person retries job %i of three', async (index) => {
    const { harness, opener } = await behindGap('1h');
    const posts = writePosts(harness, 3);
    await harness.minute(2);
    await retry(harness.deps, await harness.job(posts[index]), ACTOR);
    await repeat(harness, 3, HOUR);
    expect(harness.published()).toEqual(ids(opener, ...posts));
  });

  test('when a later job is retried just as the gate opens', async () => {
    const { harness, opener } = await behindGap('1h');
    const [first, second] = writePosts(harness, 2);
    await harness.minute();
    harness.clock.advance(HOUR);
    await retry(harness.deps, await harness.job(second), ACTOR);
    await harness.drain();
    await repeat(harness, 2, HOUR);
    expect(harness.published()).toEqual(ids(opener, first, second));
  });

  test.each(['4h', '0s'])('while Instagram processes its reel, with a gap of %s', async (minGap) => {
    const harness = await createHarness({ accounts: { main: { minGap } } });
    harness.instagram.switches.processingMs = ({ type }) => (type === 'VIDEO' ? 6 * MINUTE : 0);
    const reel = writeReel(harness);
    const photos = writePosts(harness, 6);
    await harness.minute(5);
    expect(harness.published()).toEqual([]);
    await harness.minute(4);
    expect(harness.instagram.account(harness.account().id).containersCreatedAt).toHaveLength(harness.feed().length);
    await repeat(harness, 6, 4 * HOUR);
    expect(harness.published()).toEqual(ids(reel, ...photos));
  });

  test('when its rule has a longer delay than a later post’s', async () => {
    const rules = [{ categories: ['general'], delay: '30m' }, { categories: ['showcase'] }];
    const { harness, opener } = await behindGap('1h', { rules });
    const delayed = harness.photoPost({ category: 'general' });
    const later = harness.photoPost();
    await harness.minute();
    await repeat(harness, 2, HOUR);
    expect(harness.published()).toEqual(ids(opener, delayed, later));
  });

  test('but a job in its delay holds up no other', async () => {
    const harness = await createHarness({
      rules: [{ categories: ['general'], delay: '30m' }, { categories: ['showcase'] }],
    });
    harness.photoPost({ category: 'general' });
    const later = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(later));
  });

  test('when its delay ends in an outage, after those of many later jobs', async () => {
    const harness = await createHarness({
      accounts: { main: { minGap: '1h' } },
      rules: [
        { categories: ['general'], delay: '30m' },
        { categories: ['showcase'], delay: '10m' },
      ],
    });
    const first = harness.photoPost({ category: 'general' });
    writePosts(harness, 25);
    await harness.minute(3);
    await harness.after(HOUR);
    expect(harness.published()).toEqual(ids(first));
  });

  test('when more delays end at once than maintenance jobs are sent', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], delay: '5m' }] });
    const posts = writePosts(harness, 14);
    await harness.minute(7);
    expect(harness.published()).toEqual(ids(...posts));
  });
});

describe('the expected time', () => {
  test('gives three posts three Sundays, and none becomes stale', async () => {
    const harness = await createHarness({
      accounts: { main: { dailyLimit: 1, hours: { days: ['sun'], from: '10:00', to: '18:00' } } },
    });
    const posts = writePosts(harness, 3);
    await harness.minute();
    const sundays = ['2026-06-07T10:00:00.000Z', '2026-06-14T10:00:00.000Z', '2026-06-21T10:00:00.000Z'];
    expect((await views(harness, posts)).map(({ expectedAt }) => expectedAt)).toEqual(sundays);

    for (const [index, sunday] of sundays.entries()) {
      await harness.after(Date.parse(sunday) - MINUTE - harness.clock.now());
      expect(harness.published()).toHaveLength(index);
      await harness.minute();
      expect(harness.published()).toEqual(ids(...posts.slice(0, index + 1)));
    }
  });

  test('is given for each post during a pause and after it, with a reason that is up to date', async () => {
    const harness = await createHarness({ accounts: { main: { minGap: '1h' } } });
    await pause(harness.deps, harness.account());
    const posts = writePosts(harness, 4);
    await harness.minute();
    const hoursAway = (time) => Math.round((Date.parse(time) - harness.clock.now()) / HOUR);
    const paused = await views(harness, posts);
    expect(paused.map((view) => [view.expectedAt, hoursAway(view.expectedIfResumedAt)])).toEqual(
      [0, 1, 2, 3].map((hours) => [null, hours]),
    );
    expect(paused[0].reason).toBe('The account "main" is paused.');

    await resume(harness.deps, harness.account());
    const resumed = await views(harness, posts);
    expect(resumed.map(({ expectedAt }) => hoursAway(expectedAt))).toEqual([0, 1, 2, 3]);
    expect(resumed[3].reason).toBe('Waiting for its turn. 3 posts are ahead of it.');
  });

  test('allows for the jobs that were not asked about', async () => {
    const { harness } = await behindGap('1h', {
      rules: [{ categories: ['general'], delay: '30m' }, { categories: ['showcase'] }],
    });
    const posts = [harness.photoPost({ category: 'general' }), ...writePosts(harness, 2)];
    await harness.minute();
    const [alone] = await views(harness, posts.slice(-1));
    expect(alone).toEqual((await views(harness, posts))[2]);
    expect(Math.round((Date.parse(alone.expectedAt) - harness.clock.now()) / HOUR)).toBe(3);
  });

  test('is unknown for a post that has become stale during a pause', async () => {
    const harness = await createHarness();
    await pause(harness.deps, harness.account());
    const post = harness.photoPost();
    await harness.minute();
    await harness.after(8 * DAY);
    expect(await views(harness, [post])).toMatchObject([
      { expectedIfResumedAt: null, reason: expect.stringContaining('go to review') },
    ]);
  });

  test('is unknown for a post that needs an approval', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], approval: true, delay: '5m' }] });
    const post = harness.photoPost();
    await harness.minute();
    expect(await views(harness, [post])).toMatchObject([{ state: 'waiting', expectedAt: null }]);
  });
});

describe('maxWait', () => {
  test('does not count the time behind the gap', async () => {
    const harness = await createHarness({
      accounts: { main: { minGap: '1d' } },
      rules: [{ categories: ['showcase'], maxWait: '2h' }],
    });
    const posts = writePosts(harness, 3);
    await harness.minute();
    await repeat(harness, 2, DAY + MINUTE);
    expect(harness.published()).toEqual(ids(...posts));
  });

  test('counts an outage for every post that waited through it, also after a newer post has gone out', async () => {
    const rules = [
      { categories: ['general'], maxWait: '30d' },
      { categories: ['showcase'], maxWait: '1d' },
    ];
    const { harness, opener } = await behindGap('1h', { rules });
    const patient = harness.photoPost({ category: 'general' });
    const urgent = harness.photoPost();
    await harness.minute();
    await harness.after(2 * DAY);
    await harness.after(HOUR);
    expect(harness.published()).toEqual(ids(opener, patient));
    expect((await harness.job(urgent)).review).toEqual({ state: 'needed', reason: { code: 'stale' } });
  });

  test.each([
    ['publish', (harness, post) => requestPost(harness.deps, harness.account(), post.id, ACTOR)],
    ['retry', async (harness, post) => retry(harness.deps, await harness.job(post), ACTOR)],
  ])('starts again when a person rejects a stale post and then uses %s', async (_, ask) => {
    const { harness, opener } = await behindGap('1h');
    const post = harness.photoPost();
    await harness.minute();
    await harness.after(8 * DAY);
    expect(await harness.stateAndReason(post)).toMatch(/^review: .*stale/);
    await reject(harness.deps, await harness.job(post), ACTOR);
    await ask(harness, post);
    await harness.minute();
    expect(harness.published()).toEqual(ids(opener, post));
  });
});

test('a post whose turn has come goes out before the checks of live posts that are due', async () => {
  const harness = await createHarness({ accounts: { main: { dailyLimit: 3 } } });
  for (let count = 0; count < 4; count++) harness.photoPost();
  await harness.minute(2);
  const callsBefore = harness.instagram.calls.length;
  await harness.after(DAY + HOUR);
  const paths = harness.instagram.calls.slice(callsBefore).map(({ path }) => path.split('/').at(-1));
  expect(paths.filter((path) => ['media_publish', 'insights'].includes(path)).slice(0, 2)).toEqual([
    'media_publish',
    'insights',
  ]);
});
