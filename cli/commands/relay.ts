import { resolve } from 'node:path';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { createClientDeps } from '../../lambdas/services/client-deps.ts';
import { cleanUp } from '../../server/cleanup.ts';
import { openTable } from '../../server/data-folder.ts';
import { environmentSecretStore } from '../../server/environment-secret-store.ts';
import { lockForRun } from '../../server/folder-locks.ts';
import { MediaFolder } from '../../server/media-folder.ts';
import { serveRelay } from '../../server/relay-server.ts';
import { telemetryFor } from '../logs.ts';
import { DEFAULT_DATA, dataFolder, type Options, readSettingsFile } from '../options.ts';
import { announce, printStderr, untilStopped } from '../terminal.ts';

export async function runRelay(options: Options & { port?: number }): Promise<void> {
  const loaded = readSettingsFile(options);
  const deps = createClientDeps(loaded.settings, environmentSecretStore(process.env), telemetryFor({ verbose: true }));
  if (!(await deps.secrets.get('RELAY_SECRET')))
    throw new SettingsError('Set RELAY_SECRET. The relay and the bridge need the same value.');
  // The relay has its own folder. Used nonces then survive a restart, and a `run` can still lock the ledger's folder.
  const folder = resolve(dataFolder(options, loaded) ?? resolve(loaded.folder, DEFAULT_DATA), 'relay');
  const lock = await lockForRun(folder);
  const stores = { table: await openTable(folder, printStderr), media: new MediaFolder(folder) };
  try {
    const server = await serveRelay(deps, stores.table, stores.media, options.port);
    const signal = untilStopped();
    announce('The relay is running:', server.url, options);
    await cleanUp(deps, stores, signal);
    await server.close();
  } finally {
    stores.table.close();
    lock.release();
  }
}
