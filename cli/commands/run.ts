import { createSharpRenderer } from '../../lambdas/domain/compose/sharp-renderer.ts';
import { WEBHOOKS } from '../../lambdas/domain/settings/file-schema.ts';
import { timeZoneOf } from '../../lambdas/domain/settings/time-zone.ts';
import { createWebhookApp } from '../../lambdas/features/inbound/webhooks.ts';
import { sortByPost } from '../../lambdas/features/operate/find-jobs.ts';
import { createClientDeps } from '../../lambdas/services/client-deps.ts';
import type { ClientDeps } from '../../lambdas/services/deps.ts';
import { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import { Telemetry } from '../../lambdas/services/telemetry/telemetry.ts';
import { cleanUp } from '../../server/cleanup.ts';
import { openTable } from '../../server/data-folder.ts';
import { environmentSecretStore } from '../../server/environment-secret-store.ts';
import { lockForOneRun, lockForRun } from '../../server/folder-locks.ts';
import { discardingQueue, LocalQueue } from '../../server/local-queue.ts';
import { MediaFolder } from '../../server/media-folder.ts';
import { servePublicRoutes } from '../../server/public-server.ts';
import { pollNow, Runner } from '../../server/runner.ts';
import type { SqliteTable } from '../../server/sqlite/sqlite-table.ts';
import { fileChangeCounts, stateFiles } from '../../server/state-files.ts';
import { noteWrittenJobs } from '../../server/written-jobs.ts';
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
    const sandbox = instagram && (await import('../../sandbox/tour/page.ts')).sandboxRoutes(deps, instagram, demo);
    const web = await serveWeb({ deps, hooks, sandbox }, options.port);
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
  // The demo has no settings file, so its times are those of this machine.
  const timeZone = demo ? 'system' : timeZoneOf(settings);
  const telemetry = new Telemetry(terminalSink(isForPeople ? 'words' : 'json', timeZone));
  const clients = createClientDeps(settings, environmentSecretStore(mode.secrets, data), telemetry);
  const table = await openTable(data, (reason) => telemetry.log('warn', 'migration', { reason }));
  if (isForPeople && !mode.instagram) printStderr(`Other commands find this bridge with: --data ${data}`);
  await (options.once ? runOnce : runUntilStopped)(mode, clients, table, options).finally(() => table.close());
}

export async function run(options: RunOptions): Promise<void> {
  const mode = await selectRunMode(options);
  await runInMode(mode, options).finally(() => mode.close?.());
}
