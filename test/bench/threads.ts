import { statePartition } from '../../lambdas/services/ledger/index-keys.ts';
import { type Counts, compareCounts, openCounted } from './counted.ts';
import type { Measurement } from './measurement.ts';

const SIZES = [125, 250, 500];
const MAX_MINUTES = 600;

/** The cost of each thread, from a burst of posts until all have their threads. */
export async function openThreads(size: number, rule = {}): Promise<Counts> {
  const rules = [{ categories: ['showcase'], approval: true, ...rule }];
  const { harness, messages, count, close } = await openCounted({
    moderators: true,
    rules,
    accounts: { main: { minGap: '15m' } },
  });
  const photo = harness.photo();
  for (let post = 0; post < size; post++) harness.photoPost({ cooked: photo });
  const counts = await count(async () => {
    for (let minute = 0; minute < MAX_MINUTES && messages().length < size; minute++) await harness.minute();
  }, size);
  const inReview = await harness.deps.ledger.count(statePartition(harness.account().id, 'review'));
  const opened = messages().length;
  await close();
  if (opened !== size || inReview !== size) throw new Error(`Of ${size} posts, ${opened} have a thread.`);
  return counts;
}

export async function* measure(): AsyncGenerator<Measurement> {
  for (const [name, rule] of [
    ['', {}],
    [', with a delay and time slots', { delay: '5m', schedule: { at: '18:00' } }],
  ]) {
    const results = [];
    for (const size of SIZES) results.push(await openThreads(size, rule));
    yield compareCounts(`Each of ${SIZES.join(' / ')} review threads that open at once${name}`, results, 1.3);
  }
}
