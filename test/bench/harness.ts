import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { DiscourseInstagramBridge } from '../../infra/index.ts';
import { parameterName } from '../../lambdas/domain/settings/constants.ts';
import { dynamoTable } from '../../lambdas/services/aws/dynamo-table.ts';
import { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import type { SandboxForum } from '../../sandbox/forum/forum.ts';
import { clientsFor } from '../aws/access.ts';
import { startEmbeddedAws } from '../aws/embedded.ts';
import { DeployedStack } from '../infra/deployed-stack.ts';
import { memoryChangeCounts } from '../services/ledger/memory-change-counts.ts';
import { openSandboxes } from './sandboxes.ts';

/** How long containers take, one after another: from 0.5 to 5 s. */
export function processingTimes(seed: number, count: number): number[] {
  let state = seed;
  return Array.from({ length: count }, () => {
    state = (state * 48_271) % 2_147_483_647;
    return 500 + (state % 4501);
  });
}

/** The synthesised functions, each in its own process, with the sandboxes and the embedded AWS services. */
export async function createBenchHarness(options = {}, writeHistory?: (forum: SandboxForum) => void) {
  let stack: DeployedStack | undefined;
  const now = () => Date.now() + (stack?.skew ?? 0);
  const sandboxes = await openSandboxes(options, now);
  writeHistory?.(sandboxes.forum);
  const outdir = join(sandboxes.folder, 'cdk.out');
  const app = new App({ outdir });
  new DiscourseInstagramBridge(new Stack(app, 'bench'), 'It', { ...sandboxes.settings, architecture: process.arch });
  app.synth();

  const aws = await startEmbeddedAws();
  for (const [name, value] of Object.entries(sandboxes.secrets))
    aws.parameters.set(parameterName('bench', name), value);
  const { dynamodb } = clientsFor(aws.access);
  const table = dynamoTable(dynamodb, aws.table);
  const deployed = new DeployedStack(outdir, 'bench', aws);
  stack = deployed;

  const harness = {
    ...sandboxes,
    now,
    aws,
    dynamodb,
    table,
    ledger: new Ledger(table),
    changeCounts: memoryChangeCounts(),
    stack: deployed,
    /** Advances the clock by `ms`, then runs the poller and leaves its messages in the queue. */
    async tick(ms = 60_000) {
      deployed.skew += ms;
      await deployed.tick();
    },
    async run(ms?: number) {
      await harness.tick(ms);
      await deployed.drain();
    },
    async close() {
      dynamodb.destroy();
      await deployed.stop();
      await Promise.all([aws.close(), sandboxes.close()]);
    },
  };
  await harness.run(0);
  return harness;
}

export type BenchHarness = Awaited<ReturnType<typeof createBenchHarness>>;
