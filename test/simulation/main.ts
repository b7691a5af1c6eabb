import 'zod/compile';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError, Option } from 'commander';
import { MUTANTS } from './mutants.ts';
import { addTo, emptyTotals, simulate, type Totals } from './simulate.ts';

function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number from 1.');
  return Number(text);
}

const options = new Command('npm run simulate --')
  .description('Runs the bridge on a virtual clock, under faults, and checks its promises. One run is traced.')
  .option('--runs <count>', 'how many seeds to run (default: 1000, or 1 with --seed)', positiveInteger)
  .option('--seed <first>', 'the first seed (default: 1)', positiveInteger)
  .option('--jobs <count>', 'how many processes share the runs', positiveInteger, 1)
  .addOption(
    new Option('--without <safeguard>', 'remove a safeguard, to see that a check fails').choices(Object.keys(MUTANTS)),
  )
  .parse()
  .opts<{ runs?: number; seed?: number; jobs: number; without?: keyof typeof MUTANTS }>();

const { without, seed: first = 1, runs = options.seed ? 1 : 1000 } = options;
const jobs = Math.min(options.jobs, runs);
const totals = emptyTotals();

async function runHere(): Promise<void> {
  const trace = runs === 1 && !process.send ? console.log : undefined;
  for (let seed = first; seed < first + runs; seed++) {
    const outcome = await simulate(seed, { trace, mutant: without && MUTANTS[without] }).catch((cause) => {
      throw new Error(`Seed ${seed} could not be run.`, { cause });
    });
    for (const { check, detail } of outcome.violations)
      console.log(`seed ${seed} fails the check "${check}": ${detail}`);
    addTo(totals, outcome.totals);
    if (totals.runs % 5000 === 0) console.error(`Seeds ${first} to ${seed} are done.`);
    await yieldToEventLoop();
  }
}

async function runShare(index: number): Promise<void> {
  const [from, to] = [Math.floor((runs * index) / jobs), Math.floor((runs * (index + 1)) / jobs)];
  const share = ['--seed', `${first + from}`, '--runs', `${to - from}`, ...(without ? ['--without', without] : [])];
  const child = fork(fileURLToPath(import.meta.url), share);
  child.on('message', (theirs: Totals) => addTo(totals, theirs));
  await once(child, 'close');
}

// A trace is often piped into `head`.
process.stdout.on('error', () => process.exit(1));

const started = performance.now();
await (jobs === 1 ? runHere() : Promise.all(Array.from({ length: jobs }, (_, index) => runShare(index))));

if (process.send) process.send(totals);
else {
  const elapsed = performance.now() - started;
  for (const [name, value] of Object.entries(totals)) console.log(name.padEnd(16), value.toLocaleString('en'));
  console.log('time'.padEnd(16), `${(elapsed / 1000).toFixed(1)} s, ${(elapsed / runs).toFixed(1)} ms a run`);
  if (totals.runs < runs) console.error(`Only ${totals.runs} of ${runs} runs were finished.`);
  process.exitCode = totals.violations > 0 || totals.runs < runs ? 1 : 0;
}
