import { setTimeout as sleep } from 'node:timers/promises';
import { videoPlaceholder } from '../../sandbox/forum/forum.ts';
import { createMp4 } from '../features/publish/mp4.ts';
import { type BenchHarness, createBenchHarness } from './harness.ts';
import type { Measurement } from './measurement.ts';
import { type Photo, photo } from './photos.ts';
import { ACCOUNT } from './sandboxes.ts';

const MEMORY_MB = 512;

/** The last two are decoded whole, and are the worst that this memory allows. They are padded to the largest file. */
const PHOTOS = [
  ['12 MP JPEG', 4032, 3024, 'jpg', {}, 0],
  ['12 MP progressive JPEG', 4032, 3024, 'jpg', { progressive: true, chromaSubsampling: '4:4:4' }, 9.9],
  ['5 MP AVIF', 2580, 1935, 'avif', { effort: 0, quality: 50 }, 9.9],
] as const;

/** The padding is an empty box of an AVIF file. A JPEG decoder ignores whatever follows the picture. */
function padTo(fileMb: number, picture: Photo): Photo {
  const padding = Buffer.alloc(Math.max(8, Math.floor(fileMb * 2 ** 20) - picture.bytes.length));
  padding.write('free', 4);
  return { ...picture, bytes: Buffer.concat([picture.bytes, padding]) };
}

const megabytes = (bytes: Buffer) => `${(bytes.length / 2 ** 20).toFixed(1)} MB`;

/** Each post is published by a new instance, so that the peak is that post's own. */
async function measurePeak(harness: BenchHarness, label: string, slides: number): Promise<Measurement> {
  const { instagram, stack } = harness;
  const before = instagram.feed(ACCOUNT).length;
  const isLive = () => instagram.feed(ACCOUNT).length > before;
  // The sandbox fetches a video in real time, while each run moves the clock by a minute.
  for (let minutes = 0; minutes < 40 && !isLive(); minutes++) {
    await harness.run();
    await sleep(2000);
  }
  if (!isLive() || instagram.feed(ACCOUNT).at(-1).slides.length !== slides)
    throw new Error(`The post did not go out.\n${stack.logs().slice(-3000)}`);
  const { peakMb } = stack.process('Publisher').reports.at(-1);
  await stack.stopInstances();
  return { label, result: `${peakMb.toFixed(0)} MB`, target: `under ${MEMORY_MB}`, meetsTarget: peakMb < MEMORY_MB };
}

async function measureRefusal(harness: BenchHarness, picture: Photo): Promise<Measurement> {
  harness.post(picture);
  await harness.run();
  const reason = /[^"]*over the limit of[^"]*/.exec(harness.stack.logs())?.[0] ?? 'not refused';
  return { label: 'A 24 MP JPEG', result: reason, target: 'refused', meetsTarget: reason.includes('publisherMemory') };
}

export async function* measure(): AsyncGenerator<Measurement> {
  const harness = await createBenchHarness({ publisherMemory: MEMORY_MB });
  try {
    for (const [name, width, height, extension, options, fileMb] of PHOTOS) {
      const picture = padTo(fileMb, await photo(width, height, extension, options));
      harness.post(picture, 10);
      yield measurePeak(harness, `Ten photos, ${name} of ${megabytes(picture.bytes)}`, 10);
    }
    const unpadded = await createMp4({ seconds: 120 });
    const bytes = await createMp4({ bytes: 299.5 * 2 ** 20 - unpadded.length, seconds: 120 });
    const cooked = videoPlaceholder(harness.forum.addUpload({ bytes, extension: 'mp4' }));
    harness.forum.createTopic({ title: 'Turning a bowl', category: 'showcase', cooked });
    yield measurePeak(harness, `A video of ${megabytes(bytes)}`, 1);
    yield measureRefusal(harness, await photo(5712, 4284));
  } finally {
    await harness.close();
  }
}
