import { MEMORY_MB } from '../../lambdas/domain/settings/constants.ts';
import { DAY } from '../../lambdas/domain/time.ts';
import { CURSOR_ITEM, readCursor } from '../../lambdas/features/discover/cursor/cursor-item.ts';
import { startCommand } from './command.ts';
import { createBenchHarness } from './harness.ts';
import { type Measurement, seconds, timed, times } from './measurement.ts';
import { ACCOUNT, openSandboxes } from './sandboxes.ts';

const COOKED = `<p>${'It took a whole winter to dry, and a week to turn. '.repeat(20)}</p>`;
const UNLIMITED = { forum: { requestsPerMinute: 1_000_000 } };

/** Topics of ten posts each. The rule takes one post in a thousand. */
function writeHistory(forum, posts: number): void {
  const old = { cooked: COOKED, createdAt: Date.now() - 400 * DAY };
  for (let topic = 0; topic < posts / 10; topic++) {
    const place = topic % 100 ? { category: 'general' } : { category: 'showcase', tags: ['gram'] };
    const { topicId } = forum.createTopic({ ...old, ...place, title: 'A bowl' });
    for (let reply = 1; reply < 10; reply++) forum.reply(topicId, old);
  }
}

async function byCommand(posts: number) {
  const { forum, folder, close } = await openSandboxes(UNLIMITED);
  writeHistory(forum, posts);
  const { done } = startCommand(folder, 'backfill', '--from-id', '1', '--yes', '--json');
  const ms = await timed(() => done);
  const { out, peakMb } = await done;
  await close();
  return { ms, peakMb, requests: forum.requests.length, queued: JSON.parse(out).queued };
}

async function byPoller(posts: number, rule = {}) {
  const { forum, ledger, stack, tick, close } = await createBenchHarness({ ...UNLIMITED, rule }, (site) =>
    writeHistory(site, posts),
  );
  const rangeScans = [{ kind: 'backfill', accountId: ACCOUNT, from: 1, position: 0, to: posts, since: 0, queued: 0 }];
  await ledger.store(CURSOR_ITEM).save({ ...(await readCursor(ledger)), rangeScans });
  forum.requests.length = 0;
  const scan = async () => (await readCursor(ledger)).rangeScans[0];
  const ms = await timed(async () => {
    while ((await scan()).position < posts) await tick();
  });
  const { peakMb } = stack.process('Poller').reports.at(-1);
  const { queued } = await scan();
  await close();
  return { ms, peakMb, requests: forum.requests.length, queued };
}

const SCENARIOS = [
  [`the poller of ${MEMORY_MB.poller} MB`, byPoller],
  ['the poller, under a rule for a tag', (posts: number) => byPoller(posts, { categories: [], tags: ['gram'] })],
  ['the command', byCommand],
] as const;

export async function* measure(): AsyncGenerator<Measurement> {
  for (const [scenarioName, scenario] of SCENARIOS) {
    const results = [];
    for (const posts of [10_000, 100_000]) {
      const { ms, peakMb, requests, queued } = await scenario(posts);
      if (queued !== posts / 1000) throw new Error(`The backfill queued ${queued} of ${posts / 1000} posts.`);
      results.push({ ms, peakMb });
      // Under a rule for a tag, each selected post needs its topic read.
      const over = (requests - (scenarioName.includes('tag') ? queued : 0)) / (posts / 49) - 1;
      yield {
        label: `${posts.toLocaleString('en')} posts, by ${scenarioName}`,
        result: `${requests} requests, ${(100 * over).toFixed(1)}% over ids / 49; ${seconds(ms)}, ${peakMb.toFixed(0)} MB`,
        target: '5%',
        meetsTarget: over <= 0.05,
      };
    }
    const [time, memory] = ['ms', 'peakMb'].map((name) => results[1][name] / results[0][name]);
    yield { label: 'Time for the tenfold size', result: times(time), target: '11×', meetsTarget: time <= 11 };
    yield { label: 'Memory for the tenfold size', result: times(memory), target: '1.3×', meetsTarget: memory <= 1.3 };
  }
}
