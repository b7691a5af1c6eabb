import { describe, expect, it, vi } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import { lightboxImage, videoPlaceholder } from '../../../sandbox/forum/forum.ts';
import type { GraphErrorName } from '../../../sandbox/instagram/graph-errors.ts';
import { pageIdOf } from '../../../sandbox/instagram/identity.ts';
import { createHarness, ids, type TestHarness } from '../../harness.ts';
import { createMp4 } from './mp4.ts';

const ALWAYS = 100_000;
const page = (status: number) => ({ status, headers: { 'content-type': 'text/html' }, body: '<html>No</html>' });
const photoPosts = (harness: TestHarness, length: number) => Array.from({ length }, () => harness.photoPost());
const lastUpload = (harness: TestHarness) => [...harness.forum.uploads.values()].at(-1);
const stopOf = async (harness: TestHarness) => (await harness.deps.ledger.account(harness.account().id)).stop;

/** Each run is followed by a second one, in which the jobs get their turn that the first run left waiting. */
async function pass(harness: TestHarness, runs: number, each: number): Promise<void> {
  for (let run = 0; run < runs; run++) {
    await harness.after(each);
    await harness.after(10 * SECOND);
  }
}

async function expectNeverStopped(harness: TestHarness): Promise<void> {
  expect(await stopOf(harness)).toBeUndefined();
  expect(harness.metrics.AccountsStopped).not.toContain(1);
}

describe('an error of one post fails that post, and never stops the account', () => {
  it('when Instagram refuses three reels', async () => {
    const harness = await createHarness();
    const subcodes = [2207076, 2207082, 2207085];
    const videos = await Promise.all(subcodes.map((_, index) => createMp4({ bytes: 1e5 * (index + 1) })));
    harness.instagram.switches.videoRefused = (bytes) => subcodes[Math.floor(bytes.length / 1e5) - 1];
    const reels = videos.map((bytes) =>
      harness.photoPost({ cooked: videoPlaceholder(harness.forum.addUpload({ bytes, extension: 'mp4' })) }),
    );
    const photo = harness.photoPost();
    await vi.waitUntil(() => harness.after(5 * MINUTE).then(() => harness.metrics.HeldOrFailed?.at(-1) === 3), 50_000);
    for (const reel of reels)
      expect(await harness.stateAndReason(reel)).toMatch(/^failed: Gave up after 3 .*could not process the video/);
    expect(harness.instagram.account(harness.account().id).containersCreatedAt).toHaveLength(3 * 3 + 1);
    expect(harness.published()).toEqual(ids(photo));
    await expectNeverStopped(harness);
  });

  it.each([0, 5])('when three topics’ pages respond with 500, beside %i good topics', async (count) => {
    const harness = await createHarness();
    const broken = photoPosts(harness, 3);
    for (const { topicId } of broken) harness.forum.inject(page(500), { path: `/t/${topicId}.json`, times: ALWAYS });
    const good = photoPosts(harness, count);
    await pass(harness, 7, HOUR);
    for (const post of broken) expect(await harness.stateAndReason(post)).toMatch(/^failed: Gave up after 5 .*500/);
    expect(harness.published()).toEqual(ids(...good));
    await expectNeverStopped(harness);
  });

  it.each<[GraphErrorName, RegExp]>([
    ['invalid', /^failed: Instagram refused the post/],
    ['permission', /^failed: .*although the account works/],
    ['userNotVisible', /^failed: .*cannot be tagged/],
    ['server', /^failed: Gave up after 5/],
    ['imageFormat', /^failed: Gave up after 5/],
  ])('when Instagram responds to three posts with the error "%s"', async (error, expected) => {
    const harness = await createHarness();
    harness.instagram.switches.fault = ({ parameters }) => (parameters.caption?.includes('Bad') ? error : undefined);
    const bad = [1, 2, 3].map((number) => harness.photoPost({ title: `Bad ${number}` }));
    const good = harness.photoPost();
    await pass(harness, 6, HOUR);
    for (const post of bad) expect(await harness.stateAndReason(post)).toMatch(expected);
    expect(harness.published()).toEqual(ids(good));
    await expectNeverStopped(harness);
  });

  it.each([
    ['A grey heron', 404, /^failed: Picture 6 of 8 \(“A grey heron”\) could not be fetched.*404/],
    ['IMG_2041', 404, /^failed: Picture 6 of 8 \(“IMG_2041.jpg”\) could not be fetched/],
    ['image', 500, /^waiting: Picture 6 of 8 could not be fetched.*instead of the file\.$/],
  ])('and names the one of eight pictures that cannot be fetched (%s, %i)', async (alt, status, expected) => {
    const harness = await createHarness();
    const uploads = Array.from({ length: 8 }, () => harness.photo() && lastUpload(harness));
    harness.forum.inject(page(status), {
      path: new URL(uploads[5].url, harness.forum.baseUrl).pathname,
      times: ALWAYS,
    });
    const post = harness.photoPost({
      cooked: uploads.map((upload, index) => lightboxImage(upload, index === 5 ? alt : 'image')).join(''),
    });
    await harness.minute();
    expect(await harness.stateAndReason(post)).toMatch(expected);
    await expectNeverStopped(harness);
  });

  it('and names the picture that Instagram refuses', async () => {
    const harness = await createHarness();
    harness.instagram.switches.fault = ({ parameters }) => (parameters.alt_text ? 'imageSize' : undefined);
    const first = harness.photo();
    const post = harness.photoPost({
      cooked: first + (harness.photo() && lightboxImage(lastUpload(harness), 'A red barn')),
    });
    await harness.minute();
    expect(await harness.stateAndReason(post)).toMatch(/^failed: Picture 2 of 2 \(“A red barn”\): .*too large/);
  });
});

/** Begins an outage, and returns the function that ends it. */
type Outage = (harness: TestHarness) => () => void;

const onForum =
  (path: string, status: number): Outage =>
  ({ forum }) => {
    forum.inject(page(status), { path, times: ALWAYS });
    return () => forum.clearFaults();
  };
const onInstagram =
  (switches: Partial<TestHarness['instagram']['switches']>): Outage =>
  ({ instagram }) => {
    const before = { ...instagram.switches };
    Object.assign(instagram.switches, switches);
    return () => Object.assign(instagram.switches, before);
  };
const onPath = (ending: string, error: GraphErrorName) =>
  onInstagram({ fault: ({ method, path }) => (method === 'POST' && path.endsWith(ending) ? error : undefined) });
const onBucket: Outage = ({ deps }) => {
  const { bucket } = deps;
  deps.bucket = { ...bucket, put: () => Promise.reject(new Error('Access Denied')) };
  return () => Object.assign(deps, { bucket });
};

describe('an error of every post stops the account, and fails no post', () => {
  it.each<[string, number, Outage]>([
    ['the account has no role on the app', 1, onInstagram({ noAppRole: true })],
    ['Meta refuses every container with code 100', 1, onPath('/media', 'invalid')],
    ['Meta calls every JPEG unsupported', 1, onInstagram({ fetchFails: () => true, fetchError: 'imageFormat' })],
    ['Meta refuses every publication for lack of a permission', 1, onPath('/media_publish', 'permission')],
    ['Meta fails every publication', 2, onPath('/media_publish', 'server')],
    ['the bucket refuses every file', 1, onBucket],
    ['a CDN responds with a 403 page', 2, onForum('/uploads/', 403)],
    ['a CDN responds with a 200 page', 2, onForum('/uploads/', 200)],
    ['a CDN has lost every file', 4, onForum('/uploads/', 404)],
    ['every topic’s page responds with 500', 6, onForum('/t/', 500)],
  ])('when %s', async (_, count, begin) => {
    const harness = await createHarness();
    const posts = photoPosts(harness, count);
    await harness.poll();
    const end = begin(harness);
    await pass(harness, 12, HOUR);
    expect(harness.metrics.AccountsStopped).toContain(1);
    for (const post of posts) expect(await harness.stateAndReason(post)).toMatch(/^(waiting|publishing)/);
    end();
    await pass(harness, 4, 3 * HOUR);
    expect(harness.published().sort()).toEqual(ids(...posts));
  });

  it('when the id is a Page’s, and says so', async () => {
    const harness = await createHarness({ accounts: { main: { id: pageIdOf('17841400000000001') } } });
    const post = harness.photoPost();
    await pass(harness, 3, HOUR);
    expect(await harness.stateAndReason(post)).toMatch(/^waiting/);
    expect((await stopOf(harness))?.reason).toMatch(/accounts\.main\.id.*Facebook Page/);
  });

  it('but leaves the account open while the posts still need approval', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], approval: true }] });
    const post = harness.photoPost();
    await harness.poll();
    const end = onForum('/', 502)(harness);
    await pass(harness, 10, DAY / 2);
    end();
    await harness.after(2 * HOUR);
    expect(await harness.stateAndReason(post)).toMatch(/^review/);
    await expectNeverStopped(harness);
  });
});

it('a lone post outlasts ten minutes of 403 pages from a CDN', async () => {
  const harness = await createHarness();
  const post = harness.photoPost();
  const end = onForum('/uploads/', 403)(harness);
  await harness.minute(10);
  end();
  await harness.after(HOUR);
  expect(harness.published()).toEqual(ids(post));
});

it('code 10 on reading a container does not prevent publishing', async () => {
  const harness = await createHarness();
  onInstagram({ containersUnreadable: true, containerReadError: 'permission' })(harness);
  const post = harness.photoPost();
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
  await expectNeverStopped(harness);
});
