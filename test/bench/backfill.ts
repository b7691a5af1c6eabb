import { DAY } from '../../lambdas/job/clock.ts';
import { startCommand } from './command.ts';
import { openSandboxes } from './rig.ts';
import { type Row, seconds, times } from './row.ts';

const COOKED = `<p>${'It took a whole winter to dry, and a week to turn. '.repeat(20)}</p>`;

/** Topics of ten posts each. The rule takes one post in a thousand. */
async function backfill(posts: number) {
  const { forum, folder, close } = await openSandboxes({ forum: { requestsPerMinute: 1_000_000 } });
  const old = { cooked: COOKED, createdAt: Date.now() - 400 * DAY };
  for (let topic = 0; topic < posts / 10; topic++) {
    const { topicId } = forum.createTopic({ ...old, title: 'A bowl', category: topic % 100 ? 'general' : 'showcase' });
    for (let reply = 1; reply < 10; reply++) forum.reply(topicId, old);
  }
  const started = performance.now();
  const { out, peakMb } = await startCommand(folder, 'backfill', '--from-id', '1', '--yes', '--json').done;
  const ms = performance.now() - started;
  await close();
  const { queued } = JSON.parse(out);
  if (queued !== posts / 1000) throw new Error(`The backfill queued ${queued} of ${posts / 1000} posts.`);
  return { posts, ms, peakMb, requests: forum.requests.length };
}

export async function* measure(): AsyncGenerator<Row> {
  const [small, large] = [await backfill(10_000), await backfill(100_000)];
  for (const { posts, ms, peakMb, requests } of [small, large]) {
    const over = requests / (posts / 49) - 1;
    yield {
      what: `Backfill of ${posts.toLocaleString('en')} posts`,
      found: `${requests} requests, ${(100 * over).toFixed(1)}% over ids / 49; ${seconds(ms)}, ${peakMb.toFixed(0)} MB`,
      target: '5%',
      holds: over <= 0.05,
    };
  }
  const [time, memory] = [large.ms / small.ms, large.peakMb / small.peakMb];
  yield { what: 'Time for the tenfold size', found: times(time), target: '11×', holds: time <= 11 };
  yield { what: 'Memory for the tenfold size', found: times(memory), target: '1.3×', holds: memory <= 1.3 };
}
