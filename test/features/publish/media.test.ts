import { describe, expect, it, vi } from 'vitest';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { lightboxImage, videoPlaceholder } from '../../../sandbox/forum/forum.ts';
import { createHarness, ids, type TestHarness, TRANSPORTS } from '../../harness.ts';
import { inWords } from '../../in-words.ts';
import { createMp4, framesOf } from './mp4.ts';

/** Larger than a function's request may be. */
const VIDEO = await createMp4({ bytes: 6.5e6 });

const videoPost = (harness: TestHarness) =>
  harness.photoPost({ cooked: videoPlaceholder(harness.forum.addUpload({ bytes: VIDEO, extension: 'mp4' })) });

const containersOf = (harness: TestHarness) => harness.instagram.account(harness.account().id).containersCreatedAt;

describe.each(TRANSPORTS)('over the %s transport', (transport) => {
  it.each([
    ['at once', 1],
    ['in the next attempt', 2],
  ])('a carousel’s failed picture is tried again alone %s, and keeps its place', async (_, failures) => {
    const harness = await createHarness({ transport });
    const alts = ['A red barn', 'A grey heron', 'A green door'];
    const cooked = alts.map((alt) => harness.photo() && lightboxImage([...harness.forum.uploads.values()].at(-1), alt));
    let left = failures;
    harness.instagram.switches.fetchFails = (_url, { parameters }) => parameters.alt_text === alts[1] && left-- > 0;
    harness.photoPost({ cooked: cooked.join('') });
    await harness.minute();
    expect(harness.feed()).toHaveLength(failures === 1 ? 1 : 0);
    await harness.after(3 * MINUTE);

    expect(harness.feed()).toMatchObject([{ type: 'CAROUSEL_ALBUM', slides: alts.map((alt) => ({ alt })) }]);
    expect(containersOf(harness)).toHaveLength(alts.length + 1);
  });

  it('a reel is awaited as a due time, at no cost in attempts, and keeps its turn', async () => {
    const harness = await createHarness({ transport });
    harness.instagram.switches.processingMs = ({ type }) => (type === 'VIDEO' ? 5 * MINUTE : 0);
    const [reel, photo] = [videoPost(harness), harness.photoPost()];
    await harness.minute(2);
    expect(inWords(await harness.job(reel))).toMatchObject({
      reason: 'Instagram is processing the upload.',
      attempts: 0,
    });

    await vi.waitUntil(() => harness.minute().then(() => harness.feed().length === 2), 30_000);
    expect(harness.published()).toEqual(ids(reel, photo));
    expect((await framesOf(harness.feed()[0].slides[0].bytes)).equals(await framesOf(VIDEO))).toBe(true);
    expect(containersOf(harness)).toHaveLength(2);
  });
});

it('a reel that Instagram refuses fails in plain words', async () => {
  const harness = await createHarness();
  harness.instagram.switches.processingMs = (container) => {
    container.failure = 2207026;
    return 0;
  };
  const reel = videoPost(harness);
  await vi.waitUntil(
    () => harness.minute().then(async () => (await harness.job(reel)).status.state !== 'waiting'),
    30_000,
  );
  expect(await harness.stateAndReason(reel)).toMatch(/^failed: Instagram does not accept the video/);
  expect(harness.feed()).toEqual([]);
});

it.each([undefined, 'collaborator', 'userNotVisible'])(
  'a photo and a video share a carousel, if the handle’s error is %s',
  async (error) => {
    const harness = await createHarness({
      forum: { userFields: { handle: 'Instagram' } },
      rules: [{ categories: ['showcase'], collaborate: true }],
    });
    harness.forum.addUserField({ name: 'Instagram', public: true });
    harness.forum.addUser({ username: 'carol', fields: { Instagram: 'carol.art' } });
    if (error) harness.instagram.switches.refusedHandles = { 'carol.art': error };
    const video = videoPlaceholder(harness.forum.addUpload({ bytes: await createMp4(), extension: 'm4v' }));
    const post = harness.photoPost({ username: 'carol', cooked: harness.photo() + video });
    await vi.waitUntil(() => harness.minute().then(() => harness.feed().length === 1), 10_000);
    const [{ slides, parameters }] = harness.feed();
    expect(slides.map(({ kind }) => kind)).toEqual(['image', 'video']);
    expect(parameters.collaborators).toBe(error ? undefined : '["carol.art"]');
    expect(inWords((await harness.job(post)).content.notes)).toEqual([
      expect.stringContaining('Instagram will crop it'),
      ...(error ? [expect.stringContaining('refused @carol.art')] : []),
    ]);
  },
);

it.each([2207018, 2207066])('a reel goes out alone if its status refuses the collaborator with %i', async (subcode) => {
  const harness = await createHarness({
    forum: { userFields: { handle: 'Instagram' } },
    rules: [{ categories: ['showcase'], collaborate: true }],
  });
  harness.forum.addUserField({ name: 'Instagram', public: true });
  harness.forum.addUser({ username: 'carol', fields: { Instagram: 'carol.art' } });
  harness.instagram.switches.processingMs = (container) => {
    if (container.parameters.collaborators) container.failure = subcode;
    return 0;
  };
  const cooked = videoPlaceholder(harness.forum.addUpload({ bytes: await createMp4(), extension: 'mp4' }));
  const post = harness.photoPost({ username: 'carol', cooked });
  await vi.waitUntil(() => harness.minute().then(() => harness.feed().length === 1), 10_000);
  expect(inWords((await harness.job(post)).content.notes)).toEqual([expect.stringContaining('refused @carol.art')]);
});
