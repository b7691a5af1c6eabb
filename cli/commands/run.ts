import { resolve } from 'node:path';
import { reachOf } from '../../lambdas/bridge/reach.ts';
import { sharpStudio } from '../../lambdas/compose/sharp-studio.ts';
import { checkSettings, type LoadedSettings, loadSettings } from '../../lambdas/settings/load.ts';
import type { Settings } from '../../lambdas/settings/schema.ts';
import { SettingsError } from '../../lambdas/settings/settings-error.ts';
import { Telemetry } from '../../lambdas/telemetry/telemetry.ts';
import type { Demo } from '../../local/demo/demo.ts';
import { hasLedger, notesIn } from '../../local/run/folder.ts';
import { openLocalBridge } from '../../local/run/local-bridge.ts';
import { Runner } from '../../local/run/runner.ts';
import { type Environment, environmentVault } from '../../local/run/vault.ts';
import { DEFAULT_FILE, dataFolder, hasSettingsFile, type Options } from '../options.ts';
import { print, remark, terminalSink } from '../terminal.ts';
import { findJobs, printJobs } from './jobs.ts';

interface RunOptions extends Options {
  port?: number;
  once?: boolean;
  sweep?: boolean;
}

/** What a run works on: the user's own forum and Instagram, or sandboxes. */
interface Stage extends LoadedSettings {
  data: string | undefined;
  secrets: Environment;
  demo?: Demo;
  close?(): Promise<void>;
}

function refuseUnreachable({ accounts }: Settings): void {
  const account = accounts.find(({ graphUrl }) =>
    /(?:^|\.)(?:facebook|instagram)\.com\.?$/.test(new URL(graphUrl).hostname),
  );
  if (!account) return;
  const cause = `Meta fetches each image from a public address, and this machine has none for the account "${account.name}".`;
  throw new SettingsError(`${cause} Deploy the bridge with \`npx cdk deploy\` instead.`);
}

function realStage(options: RunOptions): Stage {
  const loaded = loadSettings(options.config ?? DEFAULT_FILE);
  refuseUnreachable(loaded.settings);
  return { ...loaded, data: dataFolder(options, loaded) ?? resolve(loaded.folder, '.bridge'), secrets: process.env };
}

async function demoStage(options: RunOptions): Promise<Stage> {
  const data = options.data && resolve(options.data);
  if (data && hasLedger(data)) {
    throw new SettingsError(
      `${data} holds a real ledger, and there is no ${DEFAULT_FILE} here. Name its settings with --config.`,
    );
  }
  remark(
    `There is no ${DEFAULT_FILE}, so this runs on a sandbox forum and a sandbox Instagram. Nothing leaves this machine.`,
  );
  const demo = await (await import('../../local/demo/demo.ts')).startDemo();
  const { settings: input, secrets, close } = demo;
  return { input, settings: checkSettings(input), folder: resolve(), data, secrets, demo, close };
}

/** The first signal lets the work in hand finish. A second ends the process, which is safe too. */
export function untilStopped(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => controller.abort());
  return controller.signal;
}

async function perform(stage: Stage, options: RunOptions): Promise<void> {
  const { settings, data, demo } = stage;
  const isForPeople = !options.verbose && (demo || process.stderr.isTTY);
  const telemetry = new Telemetry(terminalSink(isForPeople ? 'words' : 'json'));
  const reach = reachOf(settings, environmentVault(stage.secrets, data), telemetry);
  const local = await openLocalBridge(reach, { folder: data, isRun: !options.once, inMemory: demo !== undefined });
  try {
    if (data) notesIn(data).settings.write(stage.input);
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
    const web = await serveWeb({ workshop: runner.workshop, demo }, options.port);
    print(`The bridge is running: ${web.url}`);
    await runner.until(untilStopped(), demo ? undefined : data).finally(() => web.close());
  } finally {
    await local.close();
  }
}

export async function run(options: RunOptions): Promise<void> {
  const stage = hasSettingsFile(options) ? realStage(options) : await demoStage(options);
  await perform(stage, options).finally(() => stage.close?.());
}
