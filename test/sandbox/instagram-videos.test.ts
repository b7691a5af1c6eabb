import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { prepareVideo } from '../../lambdas/domain/compose/video/prepare-video.ts';
import { startInstagram } from '../../sandbox/instagram/instagram.ts';
import { createMp4, sampleVideo } from '../features/publish/mp4.ts';

async function repack(bytes: Buffer): Promise<Buffer> {
  const video = await prepareVideo(Readable.from([bytes]), { code: 'fileVideo', number: 1, count: 1 }, 0);
  return buffer(Readable.from(video.open())).finally(video.close);
}

const [FAST, LONG] = [await createMp4({ frameRate: 120 }), await createMp4({ seconds: 61, frameRate: 23 })];

it.each([
  ['a repacked phone video', 'FINISHED', await repack(sampleVideo('iphone.mov')), 'REELS', {}],
  ['a phone’s own file', 'ERROR', sampleVideo('iphone.mov'), 'REELS', {}],
  ['a file with its index last', 'ERROR', await createMp4(), 'REELS', {}],
  ['text', 'ERROR', Buffer.from('0000ftypisom'), 'REELS', {}],
  ['120 frames a second', 'ERROR', await repack(FAST), 'REELS', {}],
  ['120 frames a second, if lenient', 'FINISHED', await repack(FAST), 'REELS', { allVideoLimits: false }],
  ['a reel of 61 seconds', 'FINISHED', await repack(LONG), 'REELS', {}],
  ['a story of 61 seconds', 'ERROR', await repack(LONG), 'STORIES', {}],
])('takes %s, and later reads %s', async (_, expected, bytes, media_type, switches) => {
  let now = Date.now();
  const { instagram, url, close } = await startInstagram({
    now: () => now,
    download: async () => ({ status: 200, contentType: 'video/mp4', bytes }),
    switches: { ...switches, processingMs: () => 5000 },
  });
  onTestFinished(close);
  instagram.addAccount({ id: '1', username: 'main', token: 'EAAtoken' });
  const call = async (path: string, form?: Record<string, string>) => {
    const post = form && { method: 'POST', body: new URLSearchParams(form) };
    return (await fetch(`${url}/v24.0/${path}`, { ...post, headers: { authorization: 'Bearer EAAtoken' } })).json();
  };
  const { id } = await call('1/media', { media_type, video_url: 'http://127.0.0.1/video' });
  const status = async () => (await call(`${id}?fields=status_code`)).status_code;
  expect(await status()).toBe('IN_PROGRESS');
  expect((await call('1/media_publish', { creation_id: id })).error.error_subcode).toBe(2207027);
  now += 5000;
  await vi.waitUntil(async () => (await status()) !== 'IN_PROGRESS', 10_000);
  expect(await status()).toBe(expected);
});
