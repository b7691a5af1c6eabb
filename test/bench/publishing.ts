import { setTimeout as sleep } from 'node:timers/promises';
import { bareSharpMs, type Photo, photo } from './photos.ts';
import { GRAPH_MS, openRig, processingTimes, type Rig } from './rig.ts';
import { mean, type Row, seconds, sum, times } from './row.ts';
import { publishTheUsualWay } from './usual-way.ts';

const CASES = [
  { what: 'One 12 MP photo', photos: 1, posts: 12, calls: 5 },
  { what: 'Carousel of ten', photos: 10, posts: 6, calls: 25, speedUp: 5 },
];

/** From the job's message in the queue until the post is live. */
async function publish(rig: Rig, picture: Photo, count: number, processing: number[]) {
  const { instagram, stack } = rig;
  const waits = [...processing];
  const containers = new Set<string>();
  instagram.switches.processingMs = ({ id }) => containers.add(`/${id}`) && (waits.shift() ?? 0);
  let liveAt: number | undefined;
  instagram.onPublish = () => {
    liveAt = performance.now();
  };
  rig.post(picture, count);
  await rig.tick();
  const callsBefore = instagram.calls.length;
  const started = performance.now();
  await stack.drain();
  if (!liveAt) throw new Error(`The post did not go out.\n${stack.logs().slice(-3000)}`);
  const calls = instagram.calls.slice(callsBefore);
  return { ms: liveAt - started, calls: calls.length, reads: calls.filter(({ path }) => containers.has(path)).length };
}

/** Only the waits that no client can avoid: each round of containers and `media_publish`. Asking costs nothing here. */
const leastWaits = (processing: number[], count: number) =>
  GRAPH_MS + Math.max(...processing.slice(0, count)) + (count > 1 ? GRAPH_MS + processing[count] : 0) + GRAPH_MS;

export async function* measure(): AsyncGenerator<Row> {
  const picture = await photo(4000, 3000);
  for (const { what, photos, posts, calls, speedUp } of CASES) {
    const rig = await openRig();
    const each = photos > 1 ? photos + 1 : 1;
    const all = processingTimes(photos * 7919, posts * each);
    const plans = Array.from({ length: posts }, (_, post) => all.slice(post * each, (post + 1) * each));

    const first = await publish(rig, picture, photos, []);
    const atOnce = await publish(rig, picture, photos, []);
    const results = [];
    for (const plan of plans) results.push(await publish(rig, picture, photos, plan));
    await rig.close();

    const sharpMs = await bareSharpMs(picture, photos);
    const floor = sharpMs + mean(plans.map((plan) => leastWaits(plan, photos)));
    // Side by side, since they mostly sleep; staggered, so that their pictures are not drawn at once.
    const usual = plans.map((plan, index) => sleep(index * 400).then(() => publishTheUsualWay(picture, photos, plan)));
    const baseline = mean(await Promise.all(usual));
    const ours = mean(results.map(({ ms }) => ms));
    const reads = sum(results.map((result) => result.reads)) / all.length;

    yield {
      what: `${what}, due to live`,
      found: `${seconds(ours)}, ${times(ours / floor)} the floor of ${seconds(floor)} (bare sharp ${seconds(sharpMs)})`,
      target: '1.3×',
      holds: ours <= 1.3 * floor,
    };
    yield {
      what: `${what}, the usual way`,
      found: `${seconds(baseline)}, ${times(baseline / ours)} as long`,
      ...(speedUp && { target: `${speedUp}×`, holds: baseline >= speedUp * ours }),
    };
    yield { what: `${what}, status reads for a container`, found: reads.toFixed(1), target: '6', holds: reads <= 6 };
    yield {
      what: `${what}, Graph calls when ready at once`,
      found: `${atOnce.calls}`,
      target: `${calls}`,
      holds: atOnce.calls <= calls,
    };
    yield { what: `${what}, more for an instance’s first post`, found: seconds(first.ms - atOnce.ms) };
  }
}
