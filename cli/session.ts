import { resolve } from 'node:path';
import type { Deployment } from '../lambdas/domain/settings/constants.ts';
import { createClientDeps } from '../lambdas/services/client-deps.ts';
import type { Deps } from '../lambdas/services/deps.ts';
import { Ledger } from '../lambdas/services/ledger/ledger.ts';
import { hasLedger, openTable } from '../server/data-folder.ts';
import { environmentSecretStore, forumKeysOf } from '../server/environment-secret-store.ts';
import { isRunning } from '../server/folder-locks.ts';
import { discardingQueue } from '../server/local-queue.ts';
import { SqliteTable } from '../server/sqlite/sqlite-table.ts';
import { fileChangeCounts, stateFiles } from '../server/state-files.ts';
import { telemetryFor } from './logs.ts';
import { type ChosenSettings, DEFAULT_DATA, dataFolder, type Options, orDemoFolder, settingsFor } from './options.ts';
import { printStderr } from './terminal.ts';

/** A command's connection to a ledger, local or deployed. */
export interface Session extends ChosenSettings {
  deps: Deps;
  /** Whether a poller and a publisher are running on this ledger at this moment. */
  isRunning(): boolean;
  /** The local ledger's folder. Undefined for the deployed stack. */
  data?: string;
  /** Undefined for a local ledger. */
  deployment?: Deployment;
}

interface SessionOptions extends Options {
  /** The command may start a ledger. Others may not, so that a mistyped folder is not mistaken for an empty ledger. */
  creates?: boolean;
  /** The command stores no time that matters, so it also works while the clock cannot be checked. */
  worksOffline?: boolean;
}

export const withSession = <T>(options: SessionOptions, use: (session: Session) => Promise<T>): Promise<T> =>
  openSession(options, async (session) => {
    // A rehearsal never calls Meta.
    const isRehearsal = session.data !== undefined && stateFiles(session.data).rehearsal.read();
    if (!options.worksOffline && !isRehearsal) await session.deps.clock.check();
    return use(session);
  });

async function openSession<T>(options: SessionOptions, use: (session: Session) => Promise<T>): Promise<T> {
  const chosen = settingsFor(options);
  const named = dataFolder(options, chosen);
  const telemetry = telemetryFor(options);
  if (!named) {
    const own = resolve(chosen.folder, DEFAULT_DATA);
    if (hasLedger(own)) printStderr(`This is for the deployed stack. For the ledger of \`run\`, add: --data ${own}`);
    // The AWS SDK is slow to load, and a local ledger does not need it.
    const { openDeployed } = await import('./deployed-session.ts');
    return use({ ...chosen, ...(await openDeployed(chosen.settings, telemetry)), isRunning: () => true });
  }

  const data = orDemoFolder(named);
  const isNew = !hasLedger(data);
  if (isNew)
    printStderr(`There is no ledger in ${data} yet.${options.creates ? ' This starts a new, empty one.' : ''}`);
  const isRehearsal = stateFiles(data).rehearsal.read();
  if (isRehearsal)
    printStderr('This is a rehearsal’s ledger: only `run --rehearse` works on it, and Instagram is not called.');
  const table =
    isNew && !options.creates ? new SqliteTable(':memory:', { creates: true }) : await openTable(data, printStderr);
  if (!isRunning(data))
    printStderr('The bridge is not running on this ledger. Nothing goes out until you start `ig-bridge run`.');
  const secretStore = environmentSecretStore(isRehearsal ? forumKeysOf(process.env) : process.env, data);
  const deps = {
    ...createClientDeps(chosen.settings, secretStore, telemetry),
    ledger: new Ledger(table),
    changeCounts: fileChangeCounts(data),
    queue: discardingQueue,
  };
  return use({ ...chosen, deps, data, isRunning: () => isRunning(data) }).finally(() => table.close());
}
