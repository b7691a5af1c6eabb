import { availableParallelism, cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { type Measurement, seconds } from './measurement.ts';

// These defaults keep every AWS client on this machine, even if a benchmark forgets to configure it.
Object.assign(process.env, {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ACCESS_KEY_ID: 'test',
  AWS_SECRET_ACCESS_KEY: 'test',
  AWS_REGION: 'us-east-1',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:5555',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
});

const USUAL_PARTS = ['threads', 'reading', 'growth', 'backlog', 'tap', 'publishing', 'cost'];
const FURTHER_PARTS = ['wake-up', 'quiet', 'backfill', 'memory', 'small-memory', 'imports', 'local', 'kills'];
const PARTS = [...USUAL_PARTS, ...FURTHER_PARTS];

const command = new Command('npm run bench --')
  .description('Measures the built functions beside their baselines. docs/guarantees.md#speed has the method.')
  .addArgument(new Argument('[part...]', 'only these').choices(PARTS))
  .option('--all', `also measure ${FURTHER_PARTS.join(', ')}`)
  .parse();
const chosen = command.args.length > 0 ? command.args : command.opts().all ? PARTS : USUAL_PARTS;

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const part of chosen) {
  const { measure }: { measure(): AsyncIterable<Measurement> } = await import(`./${part}.ts`);
  console.log(`\n${part}`);
  const started = performance.now();
  for await (const { label, result, target, meetsTarget } of measure()) {
    const outcome = target === undefined ? '' : meetsTarget ? 'met' : 'MISSED';
    console.log(`  ${outcome.padEnd(7)}${label}: ${result}${target ? ` [target: ${target}]` : ''}`);
  }
  console.log(`  This part took ${seconds(performance.now() - started)}.`);
}
// The embedded AWS services of the test harness listen until the process ends.
process.exit();
