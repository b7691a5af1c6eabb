import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { request } from 'undici';
import { hold } from '../../lambdas/domain/job/publish-transitions.ts';
import { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import { openTable } from '../../server/data-folder.ts';
import { spawnCommand, startCommand } from './command.ts';
import { type Measurement, median, timed, times } from './measurement.ts';
import { photo } from './photos.ts';
import { sampleJobItem } from './sample-jobs.ts';
import { ACCOUNT, openSandboxes } from './sandboxes.ts';

/** `ig-bridge run` and its commands, on SQLite. */

const SIZES = [100, 100_000];
const MAX_RATIO = 1.5;
const HELD_JOBS = 3;

/** Publishes one post, and fills the ledger with copies of its job. */
async function openLedger(size: number) {
  const sandboxes = await openSandboxes();
  const runOnce = () => startCommand(sandboxes.folder, 'run', '--once').done;
  await runOnce();
  const { id } = sandboxes.post(await photo(640, 640));
  await runOnce();

  const table = await openTable(join(sandboxes.folder, 'ledger'), console.log);
  const published = await new Ledger(table).newestJob(ACCOUNT, id);
  const old = { ...published, status: { ...published.status, dueAt: undefined, checkAt: undefined } };
  const { intent } = published.status.publication;
  const held = hold({ ...published, status: { state: 'publishing', intent } }, 'It may be live.', Date.now());
  function* items() {
    for (let n = 1; n < size; n++)
      yield sampleJobItem(1e6 + n, Date.now(), n <= HELD_JOBS ? { ...held, alert: undefined } : old);
  }
  table.importItems(items());
  table.close();
  return sandboxes;
}

/** The two sizes take turns, so that a busy machine slows both alike. */
async function compare<T>(
  label: string,
  subjects: T[],
  rounds: number,
  take: (subject: T) => Promise<number>,
  maxRatio = MAX_RATIO,
) {
  const samples: number[][] = subjects.map(() => []);
  for (let round = 0; round < rounds; round++)
    for (const [index, subject] of subjects.entries()) samples[index].push(await take(subject));
  const [small, large] = samples.map(median);
  return {
    label,
    result: `${small.toFixed(1)} ms with 100 jobs, ${large.toFixed(1)} ms with 100,000: ${times(large / small)}`,
    target: `at most ${maxRatio}×`,
    meetsTarget: large / small <= maxRatio,
  };
}

async function* measurePages(folders: string[]): AsyncGenerator<Measurement> {
  const consoles = folders.map((folder) => spawnCommand(folder, ['console', '--port', '0'], ''));
  const urls = await Promise.all(consoles.map(async ({ stdout }) => /http\S+/.exec(await once(stdout, 'data'))[0]));
  for (const tab of ['attention', 'out', 'coming']) {
    const load = async (url: string) => {
      const { statusCode, body } = await request(`${url}/jobs?tab=${tab}`);
      await body.text();
      if (statusCode !== 200) throw new Error(`The page gave ${statusCode}.`);
    };
    // Coming shows ten cards of the long queue, and four of the short one.
    const maxRatio = tab === 'coming' ? 2 : MAX_RATIO;
    yield await compare(`The console’s tab "${tab}"`, urls, 101, (url) => timed(() => load(url)), maxRatio);
  }
  for (const child of consoles) child.kill();
}

const [WARM_UP, POLLS] = [2000, 10_000];

/** Turns each two-second wait between ticks into a minute that passes at once, so every tick polls the forum. */
const FAST_CLOCK = `
  const [now, wait] = [Date.now, setTimeout];
  let ticks = 0;
  Date.now = () => now() + ticks * 60_000;
  globalThis.setTimeout = (callback, ms, ...rest) => {
    if (ms !== 2000) return wait(callback, ms, ...rest);
    if (++ticks % ${WARM_UP} === 0) {
      gc();
      console.log('heap', process.memoryUsage().heapUsed, process.memoryUsage().rss);
    }
    return wait(callback, 0);
  };`;

async function measureHeap(): Promise<Measurement> {
  const { folder, forum, close } = await openSandboxes({ forum: { pollEvery: '1m' } });
  const child = spawnCommand(folder, ['run', '--port', '0'], FAST_CLOCK);
  child.stderr.resume();
  const samples = [];
  for await (const line of createInterface(child.stdout)) {
    const [word, heap, resident] = line.split(' ');
    if (word !== 'heap') continue;
    const polls = forum.requests.filter(({ path }) => path.startsWith('/posts.json')).length;
    samples.push({ heap: heap / 2 ** 20, resident: resident / 2 ** 20, polls });
    if (polls - samples[0].polls >= POLLS) break;
  }
  child.kill('SIGKILL');
  await close();
  const list = (name: string) => samples.map((sample) => sample[name].toFixed(1)).join(', ');
  return {
    label: `The heap over ${samples.at(-1).polls - samples[0].polls} idle polls`,
    result: `${list('heap')} MB; resident ${list('resident')} MB`,
    target: 'grows by under 1 MB',
    meetsTarget: samples.at(-1).heap - samples[0].heap < 1,
  };
}

export async function* measure(): AsyncGenerator<Measurement> {
  const ledgers = await Promise.all(SIZES.map(openLedger));
  const folders = ledgers.map(({ folder }) => folder);
  for (const command of ['status', 'jobs --state held', 'run --once']) {
    const cpuMs = async (folder: string) => (await startCommand(folder, ...command.split(' ')).done).cpuMs;
    yield await compare(`CPU time of \`${command}\``, folders, 7, cpuMs);
  }
  yield* measurePages(folders);
  await Promise.all(ledgers.map(({ close }) => close()));
  yield await measureHeap();
}
