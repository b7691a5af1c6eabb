import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { Download, MediaFile } from '../../../../lambdas/domain/compose/renderer.ts';
import { hashOf } from '../../../../lambdas/domain/hash.ts';
import { inspectVideo } from '../../../../sandbox/instagram/inspect-video.ts';
import { createMp4, framesOf, sampleVideo } from '../../../features/publish/mp4.ts';
import { inWords } from '../../../in-words.ts';
import { permanentError } from '../pictures/pixels.ts';
import { createContent, createRenderer, UPLOADS } from '../pictures/render-case.ts';

const VIDEO = await createMp4({ bytes: 2.5e6 });

const streamInChunks = (bytes: Buffer) => () => Readable.from([bytes.subarray(0, 5), bytes.subarray(5)]);

async function render(download: Download) {
  const content = createContent([{ kind: 'video', source: `${UPLOADS}/clip.mp4`, fingerprint: '' }]);
  const session = await createRenderer().open(content, download);
  onTestFinished(() => session.close());
  return session.render(0);
}

const bytesOf = (file: MediaFile) => buffer(Readable.from(file.open()));
const repack = async (bytes: Buffer) => bytesOf(await render(streamInChunks(bytes)));

it('keeps every frame, and can be opened more than once', async () => {
  const file = await render(streamInChunks(VIDEO));
  const bytes = await bytesOf(file);
  expect(file).toMatchObject({ type: 'video/mp4', size: bytes.length, notes: [] });
  expect((await bytesOf(file)).equals(bytes)).toBe(true);
  expect((await framesOf(bytes)).equals(await framesOf(VIDEO))).toBe(true);
});

it('repacks a phone’s video with the index first, upright, and without its position', async () => {
  const original = sampleVideo('iphone.mov');
  const repacked = await repack(original);
  const shown = { seconds: 6, picture: { codec: 'hevc', width: 72, height: 128 }, sound: { codec: 'aac' } };
  expect(await inspectVideo(original)).toMatchObject({ ...shown, isIndexFirst: false, hasEditList: true });
  expect(await inspectVideo(repacked)).toMatchObject({ ...shown, isIndexFirst: true, hasEditList: false });
  for (const text of ['+48.8577', 'location', 'iPhone'])
    expect([original.includes(text), repacked.includes(text)]).toEqual([true, false]);
  expect((await framesOf(repacked)).equals(await framesOf(original))).toBe(true);
});

it('shows nothing that was trimmed from the start, and says what that costs', async () => {
  const file = await render(streamInChunks(sampleVideo('trimmed.m4v')));
  expect(await inspectVideo(await bytesOf(file))).toMatchObject({ seconds: expect.closeTo(4), hasEditList: false });
  expect(inWords(file.notes)).toEqual([expect.stringMatching(/starts 1\.0 seconds later/)]);
});

it('shows nothing that was trimmed from the end', async () => {
  const bytes = await createMp4({ seconds: 6 });
  const timescale = bytes.indexOf('mvhd') + 16;
  bytes.writeUInt32BE(4 * bytes.readUInt32BE(timescale), timescale + 4);
  expect((await inspectVideo(await repack(bytes))).seconds).toBeCloseTo(4);
});

it.each([
  [{ seconds: 3 }, []],
  [{ frameRate: 120 }, [/has 120 frames a second/]],
  [{ frameRate: 10, width: 3840, height: 2160 }, [/has 10 frames a second .*, 3840 × 2160 pixels/]],
])('takes a video of %j', async (options, notes) => {
  const file = await render(streamInChunks(await createMp4(options)));
  expect(inWords(file.notes)).toEqual(notes.map((note) => expect.stringMatching(note)));
});

it.each([
  [/The video is incomplete/, VIDEO.subarray(0, 1e6)],
  [/is 2 seconds long, and Instagram takes 3 seconds to 15 minutes/, await createMp4({ seconds: 2 })],
  [/is 15:01 minutes long/, await createMp4({ seconds: 901, frameRate: 1 })],
  [/has no picture/, sampleVideo('sound-only.mp4')],
  [/uses the codec VP9/, sampleVideo('vp9.mp4')],
  [/is damaged|has no picture/, Buffer.from(VIDEO).fill(7, VIDEO.lastIndexOf('moov') + 4)],
  [/is in the HEIC format\. A video must be MP4, M4V or MOV/, Buffer.from('\0\0\0\x10ftypheic\0\0\0\0')],
  [/is in the WebM format/, Buffer.from('1a45dfa3', 'hex')],
  [/is empty/, Buffer.of()],
])('refuses with %s', async (message, bytes) => {
  await expect(render(streamInChunks(bytes))).rejects.toMatchObject(permanentError(message));
});

it('refuses a web page without downloading the rest', async () => {
  async function* download() {
    yield Buffer.from('<html>'.padEnd(1000));
    throw new Error('Read too far.');
  }
  await expect(render(download)).rejects.toMatchObject(permanentError(/is a web page/));
});

it('asks for at most 300 MB, and keeps no named file that a crash could leave behind', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'bridge-spool-'));
  vi.stubEnv('TMPDIR', folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  await render((_, maxBytes) => {
    expect(maxBytes).toBe(300 * 2 ** 20);
    return streamInChunks(VIDEO)();
  });
  expect(readdirSync(folder)).toEqual([]);
});

it('does not count the approval of a video that release 0.2 would have copied differently', () => {
  const content = createContent([{ kind: 'video', source: `${UPLOADS}/clip.mp4`, fingerprint: '' }]);
  const hashOfRelease02 = hashOf(false, false);
  expect(createRenderer().hashDrawing(content)).not.toBe(hashOfRelease02);
});
