import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { tokenName } from '../lambdas/domain/settings/constants.ts';
import { checkSettings, type LoadedSettings } from '../lambdas/domain/settings/load.ts';
import type { Settings } from '../lambdas/domain/settings/schema.ts';
import { SettingsError } from '../lambdas/domain/settings/settings-error.ts';
import type { Demo } from '../sandbox/demo/demo.ts';
import type { SandboxInstagram } from '../sandbox/instagram/instagram.ts';
import { hasLedger } from '../server/data-folder.ts';
import { type Environment, forumKeysOf } from '../server/environment-secret-store.ts';
import { FolderInUseError, isRunning } from '../server/folder-locks.ts';
import { stateFiles } from '../server/state-files.ts';
import { withStorageErrors } from '../server/storage-error.ts';
import {
  DEFAULT_DATA,
  DEFAULT_FILE,
  DEMO_DATA,
  dataFolder,
  folderAt,
  hasSettingsFile,
  type Options,
  readSettingsFile,
} from './options.ts';
import { printStderr } from './terminal.ts';

/** What a run works on: the user's own forum and Instagram, or sandboxes. */
export interface RunMode extends Pick<LoadedSettings, 'input' | 'settings' | 'folder'> {
  data: string;
  secrets: Environment;
  demo?: Demo;
  instagram?: SandboxInstagram;
  close?(): Promise<void>;
}

export function refuseUnreachable({ accounts, selfHost }: Settings): void {
  if (selfHost && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(selfHost.url).hostname)) return;
  const account = accounts.find(
    ({ graphUrl, relayUrl }) => !relayUrl && /(?:^|\.)(?:facebook|instagram)\.com\.?$/.test(new URL(graphUrl).hostname),
  );
  if (!account) return;
  const cause = `Meta fetches each image from a public address, and this machine has none for the account "${account.name}".`;
  throw new SettingsError(
    `${cause} Set \`selfHost.url\` to this server’s public address (docs/server.md), deploy the bridge with \`npx cdk deploy\`, give the account a relayUrl, or try it with \`run --rehearse\`.`,
  );
}

function ownForumMode(options: Options): RunMode {
  const loaded = readSettingsFile(options);
  return { ...loaded, data: dataFolder(options, loaded) ?? resolve(loaded.folder, DEFAULT_DATA), secrets: process.env };
}

/**
 * Reads the real forum and publishes to the sandbox. No real Meta token is passed on, and all writes to the forum are
 * off.
 */
async function rehearsalMode(options: Options): Promise<RunMode> {
  const own = ownForumMode(options);
  const { startInstagram } = await import('../sandbox/instagram/instagram.ts');
  const { instagram, url, close } = await startInstagram({ acceptAnyone: true, logCalls: false });
  const accounts = own.settings.accounts.map((account) => ({
    ...account,
    graphUrl: url,
    relayUrl: undefined,
    linkInBio: undefined,
    rules: account.rules.map((rule) => ({ ...rule, writeBack: 'off' as const, askConsent: false })),
  }));
  for (const { id, name } of accounts) instagram.addAccount({ id, username: name, token: `EAArehearsal${id}` });
  const tokens = Object.fromEntries(accounts.map(({ id, name }) => [tokenName(name), `EAArehearsal${id}`]));
  const data = stateFiles(own.data).rehearsal.read() ? own.data : resolve(own.data, 'rehearsal');
  withStorageErrors(data, () => mkdirSync(data, { recursive: true, mode: 0o700 }));
  stateFiles(data).rehearsal.write(true);
  printStderr(
    `A rehearsal: your forum is only read, and posts go to a sandbox. To try an older post: ig-bridge publish POST --data ${data}`,
  );
  const settings = { ...own.settings, accounts, alerts: {}, moderators: undefined, selfHost: undefined };
  return {
    ...own,
    settings,
    data,
    secrets: { ...forumKeysOf(process.env), ...tokens },
    instagram,
    close,
  };
}

/** The demo's sandboxes start empty, so its ledger lasts only as long as they do. */
function createDemoFolder(options: Options): string {
  if (!options.data) return mkdtempSync(join(tmpdir(), 'ig-bridge-demo-'));
  const parent = folderAt(options.data);
  if (hasLedger(parent)) {
    throw new SettingsError(
      `${parent} holds a real ledger, and there is no ${DEFAULT_FILE} here. Name its settings with --config.`,
    );
  }
  const data = join(parent, DEMO_DATA);
  if (isRunning(data)) throw new FolderInUseError(parent);
  if (existsSync(data) && !stateFiles(data).demo.read())
    throw new SettingsError(`The demo needs ${data} for itself, and that folder exists. Use another --data.`);
  withStorageErrors(data, () => {
    rmSync(data, { recursive: true, force: true });
    mkdirSync(data, { recursive: true, mode: 0o700 });
  });
  stateFiles(data).demo.write(true);
  return data;
}

async function demoMode(options: Options): Promise<RunMode> {
  const data = createDemoFolder(options);
  printStderr(
    `There is no ${DEFAULT_FILE}, so this runs on a sandbox forum and a sandbox Instagram. Nothing leaves this machine.`,
  );
  const demo = await (await import('../sandbox/demo/demo.ts')).startDemo();
  const { settings: input, secrets, instagram } = demo;
  const close = () => demo.close().finally(() => rmSync(data, { recursive: true, force: true }));
  return { input, settings: checkSettings(input), folder: resolve(), data, secrets, demo, instagram, close };
}

export async function selectRunMode(options: Options & { rehearse?: boolean }): Promise<RunMode> {
  // No proxy can reach a sandbox on this machine.
  if (options.rehearse || !hasSettingsFile(options))
    process.env.no_proxy = `${process.env.no_proxy ?? process.env.NO_PROXY ?? ''},127.0.0.1`;
  if (options.rehearse) return rehearsalMode(options);
  if (!hasSettingsFile(options)) return demoMode(options);
  const mode = ownForumMode(options);
  if (stateFiles(mode.data).rehearsal.read()) {
    throw new SettingsError(`${mode.data} holds a rehearsal’s ledger. Add --rehearse, or use another folder.`);
  }
  refuseUnreachable(mode.settings);
  return mode;
}
