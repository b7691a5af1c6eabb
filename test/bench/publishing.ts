import { setTimeout as sleep } from 'node:timers/promises';
import { type BenchHarness, createBenchHarness, processingTimes } from './harness.ts';
import { type Measurement, mean, seconds, sum, times } from './measurement.ts';
import { bareSharpMs, type Photo, photo } from './photos.ts';
import { GRAPH_MS } from './sandboxes.ts';
import { publishSequentially } from './sequential-baseline.ts';

/** One of the `calls` lists the account's newest posts, to find a post that the ledger has forgotten. */
const CASES = [
  { label: 'One 12 MP photo', photos: 1, posts: 12, calls: 6 },
  { label: 'Carousel of ten', photos: 10, posts: 6, calls: 26, speedUp: 5 },
];

/** From the job's message in the queue until the post is live. */
async function publish(harness: BenchHarness, picture: Photo, count: number, processing: number[]) {
  const { instagram, stack } = harness;
  const waits = [...processing];
  const containers = new Set<string>();
  instagram.switches.processingMs = ({ id }) => containers.add(`/${id}`) && (waits.shift() ?? 0);
  let liveAt: number | undefined;
  instagram.onPublish = () => {
    liveAt = performance.now();
  };
  harness.post(picture, count);
  await harness.tick();
  const callsBefore = instagram.calls.length;
  const started = performance.now();
  await stack.drain();
  if (!liveAt) throw new Error(`The post did not go out.\n${stack.logs().slice(-3000)}`);
  const calls = instagram.calls.slice(callsBefore);
  return { ms: liveAt - started, calls: calls.length, reads: calls.filter(({ path }) => containers.has(path)).length };
}

/** Only the waits that no client can avoid: each round of containers and `media_publish`. Status reads count as free. */
const unavoidableWaits = (processing: number[], count: number) =>
  GRAPH_MS + Math.max(...processing.slice(0, count)) + (count > 1 ? GRAPH_MS + processing[count] : 0) + GRAPH_MS;

export async function* measure(): AsyncGenerator<Measurement> {
  const picture = await photo(4000, 3000);
  for (const { label, photos, posts, calls, speedUp } of CASES) {
    const harness = await createBenchHarness();
    const each = photos > 1 ? photos + 1 : 1;
    const all = processingTimes(photos * 7919, posts * each);
    const plans = Array.from({ length: posts }, (_, post) => all.slice(post * each, (post + 1) * each));

    const first = await publish(harness, picture, photos, []);
    const atOnce = await publish(harness, picture, photos, []);
    const results = [];
    for (const plan of plans) results.push(await publish(harness, picture, photos, plan));
    await harness.close();

    const sharpMs = await bareSharpMs(picture, photos);
    const floor = sharpMs + mean(plans.map((plan) => unavoidableWaits(plan, photos)));
    // The baselines mostly sleep, so they run in parallel. They start apart, so that they do not resize at once.
    const sequential = plans.map((plan, index) =>
      sleep(index * 400).then(() => publishSequentially(picture, photos, plan)),
    );
    const baseline = mean(await Promise.all(sequential));
    const ours = mean(results.map(({ ms }) => ms));
    const reads = sum(results.map((result) => result.reads)) / all.length;

    yield {
      label: `${label}, due to live`,
      result: `${seconds(ours)}, ${times(ours / floor)} the floor of ${seconds(floor)} (bare sharp ${seconds(sharpMs)})`,
      target: 'under 1.25×',
      meetsTarget: ours < 1.25 * floor,
    };
    yield {
      label: `${label}, sequential baseline`,
      result: `${seconds(baseline)}, ${times(baseline / ours)} as long`,
      ...(speedUp && { target: `${speedUp}×`, meetsTarget: baseline >= speedUp * ours }),
    };
    yield {
      label: `${label}, status reads for a container`,
      result: reads.toFixed(1),
      target: '6',
      meetsTarget: reads <= 6,
    };
    yield {
      label: `${label}, Graph calls when ready at once`,
      result: `${atOnce.calls}`,
      target: `${calls}`,
      meetsTarget: atOnce.calls <= calls,
    };
    yield { label: `${label}, more for an instance’s first post`, result: seconds(first.ms - atOnce.ms) };
  }
}
