import { cleanUp } from '../../host/cleanup.ts';
import { openTable } from '../../host/data-folder.ts';
import { environmentSecretStore } from '../../host/environment-secret-store.ts';
import { lockForOneRun, lockForRun } from '../../host/folder-locks.ts';
import { discardingQueue, LocalQueue } from '../../host/local-queue.ts';
import { MediaFolder } from '../../host/media-folder.ts';
import { servePublicRoutes } from '../../host/public-server.ts';
import { pollNow, Runner } from '../../host/runner.ts';
import type { SqliteTable } from '../../host/sqlite/sqlite-table.ts';
import { fileChangeCounts, stateFiles } from '../../host/state-files.ts';
import { noteWrittenJobs } from '../../host/written-jobs.ts';
import { createSharpRenderer } from '../../lambdas/compose/sharp-renderer.ts';
import { createWebhookApp } from '../../lambdas/inbound/webhooks.ts';
import { sortByPost } from '../../lambdas/operate/find-jobs.ts';
import { createClientDeps } from '../../lambdas/runtime/client-deps.ts';
import type { ClientDeps } from '../../lambdas/runtime/deps.ts';
import { WEBHOOKS } from '../../lambdas/settings/schema.ts';
import { Ledger } from '../../lambdas/store/ledger.ts';
import { Telemetry } from '../../lambdas/telemetry/telemetry.ts';
import { printJobs } from '../job-table.ts';
import { terminalSink } from '../logs.ts';
import type { Options } from '../options.ts';
import { type RunMode, selectRunMode } from '../run-modes.ts';
import { announce, printStderr, untilStopped } from '../terminal.ts';

interface RunOptions extends Options {
  port?: number;
  once?: boolean;
  sweep?: boolean;
  rehearse?: boolean;
}

/** Starts what the publisher needs. The caller must close the public listener. */
async function startPublisher(mode: RunMode, clients: ClientDeps, ledger: Ledger) {
  const { settings, data, demo } = mode;
  stateFiles(data).settings.write(mode.input);
  const queue = new LocalQueue(clients.clock);
  const media = new MediaFolder(data);
  const hooks = createWebhookApp({ ...clients, queue }, WEBHOOKS);
  const renderer = createSharpRenderer({ ...settings, folder: mode.folder });
  const listener = await servePublicRoutes(clients, media, hooks);
  const deps = {
    ...clients,
    ledger,
    changeCounts: fileChangeCounts(data),
    queue,
    renderer,
    bucket: media.hostedAt(listener.url),
  };
  const runner = new Runner(deps);
  return {
    deps,
    runner,
    media,
    hooks,
    listener,
    async writeSamples() {
      if (!demo) return;
      await runner.once();
      await demo.writeSamples();
    },
  };
}

async function runOnce(mode: RunMode, clients: ClientDeps, table: SqliteTable, options: RunOptions): Promise<void> {
  await clients.clock.check();
  const startedAt = clients.clock.now();
  const writtenIds = new Set<string>();
  const ledger = new Ledger(noteWrittenJobs(table, writtenIds));
  const deps = { ...clients, ledger, changeCounts: fileChangeCounts(mode.data), queue: discardingQueue };
  const lock = await lockForOneRun(mode.data);
  if (lock) {
    const { runner, media, listener, writeSamples } = await startPublisher(mode, clients, deps.ledger);
    try {
      await cleanUp(deps, { table, media });
      await writeSamples();
      await runner.once(options.sweep);
    } finally {
      await listener.close();
      lock.release();
    }
  } else {
    const reason = 'A `run` is using this ledger. This command only polls, and that `run` publishes.';
    clients.telemetry.log('warn', 'run', { reason });
    await pollNow(deps, options.sweep);
  }
  const written = await Promise.all([...writtenIds].map((id) => deps.ledger.jobs.get(id)));
  const changed = written.flatMap((job) => (job?.history.some(({ at }) => at >= startedAt) ? job : []));
  await printJobs(deps, sortByPost(changed), options);
}

async function runUntilStopped(mode: RunMode, clients: ClientDeps, table: SqliteTable, options: RunOptions) {
  const { data, demo, instagram } = mode;
  const lock = await lockForRun(data);
  const { deps, runner, media, hooks, listener, writeSamples } = await startPublisher(mode, clients, new Ledger(table));
  try {
    await writeSamples();
    const { serveWeb } = await import('../../console/server.ts');
    const web = await serveWeb({ deps, hooks, demo, instagram }, options.port);
    const ended = new AbortController();
    const signal = untilStopped(ended);
    announce('The bridge is running:', web.url, options);
    try {
      await Promise.all([runner.until(signal, data), cleanUp(deps, { table, media }, signal)]);
    } finally {
      ended.abort();
      await web.close();
    }
  } finally {
    await listener.close();
    lock.release();
  }
}

async function runInMode(mode: RunMode, options: RunOptions): Promise<void> {
  const { settings, data, demo } = mode;
  const isForPeople = !options.verbose && (demo || process.stderr.isTTY);
  const telemetry = new Telemetry(terminalSink(isForPeople ? 'words' : 'json'));
  const clients = createClientDeps(settings, environmentSecretStore(mode.secrets, data), telemetry);
  const table = await openTable(data, (reason) => telemetry.log('warn', 'migration', { reason }));
  if (isForPeople && !mode.instagram) printStderr(`Other commands find this bridge with: --data ${data}`);
  await (options.once ? runOnce : runUntilStopped)(mode, clients, table, options).finally(() => table.close());
}

export async function run(options: RunOptions): Promise<void> {
  const mode = await selectRunMode(options);
  await runInMode(mode, options).finally(() => mode.close?.());
}
