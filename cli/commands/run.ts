import { reachOf } from '../../lambdas/bridge/reach.ts';
import { sharpStudio } from '../../lambdas/compose/sharp-studio.ts';
import { webhooks } from '../../lambdas/inbound/webhooks.ts';
import { WEBHOOKS } from '../../lambdas/settings/schema.ts';
import { Telemetry } from '../../lambdas/telemetry/telemetry.ts';
import { notesIn } from '../../local/run/folder.ts';
import { openLocalBridge } from '../../local/run/local-bridge.ts';
import { Runner } from '../../local/run/runner.ts';
import { environmentVault } from '../../local/run/vault.ts';
import { findJobs } from '../find-jobs.ts';
import { printJobs } from '../job-table.ts';
import { terminalSink } from '../logs.ts';
import type { Options } from '../options.ts';
import { type Stage, stageFor } from '../stages.ts';
import { announce, remark, untilStopped } from '../terminal.ts';

interface RunOptions extends Options {
  port?: number;
  once?: boolean;
  sweep?: boolean;
  rehearse?: boolean;
}

async function perform(stage: Stage, options: RunOptions): Promise<void> {
  const { settings, data, demo } = stage;
  const isForPeople = !options.verbose && (demo || process.stderr.isTTY);
  const telemetry = new Telemetry(terminalSink(isForPeople ? 'words' : 'json'));
  const reach = reachOf(settings, environmentVault(stage.secrets, data), telemetry);
  const local = await openLocalBridge(reach, { folder: data, isRun: !options.once, inMemory: demo !== undefined });
  try {
    if (data) notesIn(data).settings.write(stage.input);
    if (isForPeople && !stage.instagram) remark(`Other commands find this bridge with: --data ${data}`);
    const runner = new Runner(local, sharpStudio({ brand: settings.brand, folder: stage.folder }));
    const startedAt = Date.now();
    if (demo) {
      await runner.once();
      await demo.writeSamples();
    }
    if (options.once) {
      await runner.once(options.sweep);
      const changed = await findJobs(local.bridge, ({ history }) => history.some(({ at }) => at >= startedAt));
      return await printJobs(local.bridge, changed, options);
    }

    const { serveWeb } = await import('../web/server.ts');
    const hooks = webhooks(runner.workshop, WEBHOOKS);
    const web = await serveWeb({ desk: runner.workshop, hooks, demo, instagram: stage.instagram }, options.port);
    announce('The bridge is running:', web.url, options);
    await runner.until(untilStopped(), demo ? undefined : data).finally(() => web.close());
  } finally {
    await local.close();
  }
}

export async function run(options: RunOptions): Promise<void> {
  const stage = await stageFor(options);
  await perform(stage, options).finally(() => stage.close?.());
}
