import { statePartition } from '../../lambdas/services/ledger/index-keys.ts';
import { type Counts, openCounted } from './counted.ts';
import { type Measurement, mean, median } from './measurement.ts';

const [BURST, MAX_BACKLOG] = [2000, 500];
const MINUTES = 15;
const MAX_MINUTES = 300;

interface Burst {
  posts: number;
  maxBacklog: number;
  rule: object;
  /** The minutes between the last new job and the first minute that is counted. */
  after: number;
}

/** The forum requests of each minute, some time after a burst of topics. The account is paused, so that no job leaves. */
export async function requestsAfterBurst({ posts, maxBacklog, rule, after }: Burst): Promise<Counts['forum'][]> {
  const { harness, count, close } = await openCounted({ maxBacklog, rules: [rule] });
  const { ledger, clock } = harness.deps;
  const { id } = harness.account();
  await ledger.changeAccount(id, (state) => ({ ...state, pausedAt: clock.now() }));
  await harness.minute(10);
  const cooked = harness.photo();
  for (let post = 0; post < posts; post++) harness.photoPost({ cooked, tags: ['gram'] });
  const countWaiting = () => ledger.count(statePartition(id, 'waiting'));
  const expected = Math.min(posts, maxBacklog);
  for (let minute = 0; minute < MAX_MINUTES && (await countWaiting()) < expected; minute++) await harness.minute();
  await harness.minute(after);
  const requests = [];
  while (requests.length < MINUTES) requests.push((await count(() => harness.minute())).forum);
  const waiting = await countWaiting();
  await close();
  if (waiting !== expected) throw new Error(`${waiting} jobs wait after the burst.`);
  return requests;
}

const describe = (requests: number[]) => `${mean(requests).toFixed(1)} a minute, median ${median(requests)}`;

export async function* measure(): AsyncGenerator<Measurement> {
  for (const [name, rule] of [
    ['a category', { categories: ['showcase'] }],
    ['a tag', { tags: ['gram'] }],
  ]) {
    const full = await requestsAfterBurst({ posts: BURST, maxBacklog: MAX_BACKLOG, rule, after: 30 });
    // A sweep reads more pages of a long list, so the quiet forum has as many topics. All of them have long had a job.
    const quiet = await requestsAfterBurst({ posts: BURST, maxBacklog: BURST + 1, rule, after: 120 });
    yield {
      label: `Forum requests half an hour after ${BURST} topics have filled a backlog of ${MAX_BACKLOG}, under a rule for ${name}`,
      result: describe(full),
      target: `${describe(quiet)}, as on a quiet forum of that size`,
      meetsTarget: mean(full) <= mean(quiet) + 0.1,
    };
  }
}
