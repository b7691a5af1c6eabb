import { describe, expect, it, vi } from 'vitest';
import { MINUTE } from '../../lambdas/job/clock.ts';
import { lightboxImage, videoPlaceholder } from '../../local/forum/forum.ts';
import { ids, openStage, type Stage, TRANSPORTS } from '../stage.ts';

function box(kind: string, body: Buffer): Buffer {
  const head = Buffer.from(`....${kind}`);
  head.writeUInt32BE(8 + body.length);
  return Buffer.concat([head, body]);
}

/** Larger than a function's request may be. */
const FILM = Buffer.concat([
  box('ftyp', Buffer.from('isom\0\0\0\0')),
  box('moov', Buffer.alloc(64)),
  box('mdat', Buffer.alloc(6.5e6, 'frames!')),
]);

const videoPost = (stage: Stage) =>
  stage.photoPost({ cooked: videoPlaceholder(stage.forum.addUpload({ bytes: FILM, extension: 'mp4' })) });

const containersOf = (stage: Stage) => stage.instagram.account(stage.account().id).containersCreatedAt;

describe.each(TRANSPORTS)('over the %s transport', (transport) => {
  it.each([
    ['at once', 1],
    ['in the next attempt', 2],
  ])('a carousel’s failed picture is tried again alone %s, and keeps its place', async (_, failures) => {
    const stage = await openStage({ transport });
    const alts = ['A red barn', 'A grey heron', 'A green door'];
    const cooked = alts.map((alt) => stage.photo() && lightboxImage([...stage.forum.uploads.values()].at(-1), alt));
    let left = failures;
    stage.instagram.switches.fetchFails = (_url, { parameters }) => parameters.alt_text === alts[1] && left-- > 0;
    stage.photoPost({ cooked: cooked.join('') });
    await stage.minute();
    expect(stage.feed()).toHaveLength(failures === 1 ? 1 : 0);
    await stage.after(3 * MINUTE);

    expect(stage.feed()).toMatchObject([{ type: 'CAROUSEL_ALBUM', slides: alts.map((alt) => ({ alt })) }]);
    expect(containersOf(stage)).toHaveLength(alts.length + 1);
  });

  it('a reel is awaited as a due time, at no cost in attempts, while other posts go out', async () => {
    const stage = await openStage({ transport });
    stage.instagram.switches.processingMs = ({ type }) => (type === 'VIDEO' ? 5 * MINUTE : 0);
    const [reel, photo] = [videoPost(stage), stage.photoPost()];
    await stage.minute(2);
    expect(await stage.job(reel)).toMatchObject({ reason: 'Instagram is processing the upload.', attempts: 0 });

    await vi.waitUntil(() => stage.minute().then(() => stage.feed().length === 2), 30_000);
    expect(stage.published()).toEqual(ids(photo, reel));
    expect(stage.feed()[1].slides[0].bytes.equals(FILM)).toBe(true);
    expect(containersOf(stage)).toHaveLength(2);
  });
});

it('a reel that Instagram refuses fails in plain words', async () => {
  const stage = await openStage();
  stage.instagram.switches.processingMs = (container) => {
    container.failure = 2207026;
    return 0;
  };
  const reel = videoPost(stage);
  await vi.waitUntil(() => stage.minute().then(async () => (await stage.job(reel)).status.state !== 'waiting'), 30_000);
  expect(await stage.fate(reel)).toMatch(/^failed: Instagram does not take the video/);
  expect(stage.feed()).toEqual([]);
});
