import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR } from '../../lambdas/domain/time.ts';
import { spawnCommand } from './command.ts';
import { type Measurement, sum } from './measurement.ts';
import { photo } from './photos.ts';
import { ACCOUNT, openSandboxes } from './sandboxes.ts';

/**
 * A run is killed shortly after the start or the end of a Graph call. Half the runs pick one of their first calls, which
 * may reconcile or follow up an earlier post. The others count from their first POST, which is about one post's calls.
 */
const MOMENTS = { fromStart: 24, fromFirstPost: 10 };
const MAX_DELAY_MS = 20;
const BACKLOG = 3;
const MAX_FINAL_RUNS = 10;

/** Kills the packaged command with SIGKILL at seeded moments while it publishes, and then lets it finish. */
export async function killWhilePublishing(kills: number, seed: number) {
  let [skew, state] = [0, seed];
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const sandboxes = await openSandboxes({}, () => Date.now() + skew);
  const { instagram, folder, post } = sandboxes;
  instagram.switches.latencyMs = undefined;
  const picture = await photo(640, 640);
  const titles = () => instagram.feed(ACCOUNT).map(({ caption }) => caption.split('\n')[0]);

  function start(...args: string[]) {
    const child = spawnCommand(folder, args, `const { now } = Date; Date.now = () => now() + ${skew};`);
    const done = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
      ([out, log, [code, signal]]) => {
        if (code) throw new Error(`ig-bridge ${args[0]} failed.\n${log.slice(-3000)}`);
        return { out, wasKilled: signal === 'SIGKILL' };
      },
    );
    return { child, done };
  }

  try {
    await start('run', '--once').done;
    let [posts, killed, killedAroundPublish] = [0, 0, 0];
    while (killed < kills) {
      for (; posts < titles().length + BACKLOG; posts++) post(picture, random() < 0.25 ? 2 : 1);
      let isCounting = random() < 0.5;
      let left = Math.ceil(random() * (isCounting ? MOMENTS.fromStart : MOMENTS.fromFirstPost));
      const delay = random() * MAX_DELAY_MS;
      let lastPath = '';
      const { child, done } = start('run', '--once');
      instagram.onCall = ({ method, path }) => {
        isCounting ||= method === 'POST';
        lastPath = path;
        if (isCounting && --left === 0) void sleep(delay).then(() => child.kill('SIGKILL'));
      };
      const { wasKilled } = await done;
      if (wasKilled) killed++;
      if (wasKilled && lastPath.endsWith('/media_publish')) killedAroundPublish++;
      // Some restarts are immediate. The others come after every lease and deadline has passed.
      if (!wasKilled || random() < 0.6) skew += 2 * HOUR;
    }

    instagram.onCall = undefined;
    let [jobs, givenUp] = [[], 0];
    for (let run = 0; run < MAX_FINAL_RUNS; run++, skew += 2 * HOUR) {
      await start('run', '--once').done;
      jobs = JSON.parse((await start('jobs', '--json').done).out);
      if (jobs.length === posts && jobs.every((job) => job.state === 'published')) break;
      // The bridge takes a post whose every attempt crashed for the cause, and leaves it to a person.
      for (const { id } of jobs.filter(
        (job) => job.state === 'failed' && job.reason.includes('The last one crashed'),
      )) {
        givenUp++;
        await start('retry', id).done;
      }
    }
    const liveIds = new Set(instagram.feed(ACCOUNT).map(({ id }) => id));
    const distinct = new Set(titles()).size;
    return {
      posts,
      killedAroundPublish,
      givenUp,
      unfinished: jobs.flatMap((job) => (job.state === 'published' ? [] : `${job.state}: ${job.reason}`)),
      lost: posts - distinct,
      repeated: titles().length - distinct,
      unrecorded: posts - jobs.filter(({ mediaId }) => liveIds.has(mediaId)).length,
    };
  } finally {
    await sandboxes.close();
  }
}

export async function* measure(): AsyncGenerator<Measurement> {
  const results = await Promise.all(
    [15_015, 26_026, 37_037, 48_048, 59_059].map((seed) => killWhilePublishing(40, seed)),
  );
  const total = (name: string) => sum(results.map((result) => result[name]));
  yield {
    label: `200 kills on five ledgers, ${total('killedAroundPublish')} of them during or just after media_publish`,
    result: `of ${total('posts')} posts, ${total('lost')} lost, ${total('repeated')} repeated, ${total('unrecorded')} without their media id`,
    target: 'none',
    meetsTarget: total('lost') + total('repeated') + total('unrecorded') === 0,
  };
  yield { label: 'Posts that were killed in every attempt, and needed `retry`', result: String(total('givenUp')) };
  for (const result of results.flatMap(({ unfinished }) => unfinished)) yield { label: 'Not published', result };
}
