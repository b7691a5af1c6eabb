import { setTimeout as sleep } from 'node:timers/promises';
import { startCommand } from './command.ts';
import { type Measurement, seconds, timed } from './measurement.ts';
import { photo } from './photos.ts';
import { openSandboxes } from './sandboxes.ts';
import { until } from './until.ts';

const TAPS = 3;
const TARGET_MS = 15_000;
const GIVE_UP_AFTER = 90_000;

/** Each tap comes just after `run` has read the poll, which is the worst moment. */
export async function* measure(): AsyncGenerator<Measurement> {
  const { forum, folder, post, close } = await openSandboxes({ moderators: 'feed', rule: { approval: true } });
  const picture = await photo(640, 640);
  const running = startCommand(folder, 'run', '--port', '0');
  // A post is new only once the bridge has read the forum.
  await until(() => forum.requests.some(({ path }) => path.includes('/l/latest.json')));
  const threads = () => [...forum.topics.values()].filter(({ recipients }) => recipients.includes('feed'));
  const waits = [];
  for (let tap = 0; tap < TAPS; tap++) {
    post(picture);
    await until(() => threads().length > tap);
    const { posts } = threads()[tap];
    await sleep(1000);
    const reads = () => forum.requests.filter(({ path }) => path.startsWith(`/posts/${posts[0].id}.json`)).length;
    const readsBefore = reads();
    await until(() => reads() > readsBefore, GIVE_UP_AFTER);
    forum.voteAs('mia', posts[0].id, tap % 2);
    waits.push(await timed(() => until(() => posts.length > 1, GIVE_UP_AFTER)));
  }
  await running.stop();
  await close();
  yield {
    label: 'From a tap to the response, under `run`, with one open preview',
    result: waits.map(seconds).join(', '),
    target: seconds(TARGET_MS),
    meetsTarget: Math.max(...waits) <= TARGET_MS,
  };
}
