import { MEMORY_MB } from '../../lambdas/domain/settings/constants.ts';
import { createBenchHarness } from './harness.ts';
import type { Measurement } from './measurement.ts';
import { photo } from './photos.ts';
import { ACCOUNT } from './sandboxes.ts';

/** The last two are decoded whole, and not row by row. */
const KINDS = [
  ['JPEG', 'jpg', {}],
  ['progressive JPEG', 'jpg', { progressive: true }],
  ['AVIF', 'avif', { effort: 0, quality: 50 }],
] as const;

export async function* measure(): AsyncGenerator<Measurement> {
  for (const [name, extension, options] of KINDS) {
    const picture = await photo(7300, 5480, extension, options);
    const harness = await createBenchHarness();
    harness.post(picture, 10);
    await harness.run();
    const slides = harness.instagram.feed(ACCOUNT)[0]?.slides.length;
    const { peakMb } = harness.stack.process('Publisher').reports.at(-1);
    await harness.close();
    if (slides !== 10) throw new Error(`The post did not go out.\n${harness.stack.logs().slice(-3000)}`);
    const share = peakMb / MEMORY_MB.publisher;
    yield {
      label: `Ten 40 MP photos, ${name} of ${(picture.bytes.length / 2 ** 20).toFixed(1)} MB`,
      result: `${peakMb.toFixed(0)} MB, ${(100 * share).toFixed(0)}% of ${MEMORY_MB.publisher}`,
      target: 'under 70%',
      meetsTarget: share < 0.7,
    };
  }
}
