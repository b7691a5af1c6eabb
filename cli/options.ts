import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { checkMessages } from '../lambdas/domain/language/check-messages.ts';
import { checkSettings, type LoadedSettings, loadSettings } from '../lambdas/domain/settings/load.ts';
import { SettingsError } from '../lambdas/domain/settings/settings-error.ts';
import { hasLedger } from '../server/data-folder.ts';
import { isRunning } from '../server/folder-locks.ts';
import { stateFiles } from '../server/state-files.ts';
import { withStorageErrors } from '../server/storage-error.ts';
import { printStderr } from './terminal.ts';

/** The options that every command accepts. */
export interface Options {
  config?: string;
  data?: string;
  json?: boolean;
  verbose?: boolean;
}

export const DEFAULT_FILE = 'bridge.yaml';
/** Where `run` keeps its ledger, beside the settings. */
export const DEFAULT_DATA = '.bridge';

/** The subfolder of `--data` in which the demo keeps its ledger while it runs. */
export const DEMO_DATA = 'sandbox-demo';

export const hasSettingsFile = ({ config }: Options): boolean => config !== undefined || existsSync(DEFAULT_FILE);

export function readSettingsFile({ config }: Options): LoadedSettings {
  const loaded = loadSettings(config ?? DEFAULT_FILE);
  checkMessages(loaded.settings.messages);
  for (const warning of loaded.warnings) printStderr(`Warning: ${warning}`);
  return loaded;
}

export type ChosenSettings = Pick<LoadedSettings, 'settings' | 'folder'>;

/** While the demo runs on a folder, commands for that folder mean the demo's ledger. */
export const orDemoFolder = (folder: string): string =>
  !hasLedger(folder) && isRunning(join(folder, DEMO_DATA)) ? join(folder, DEMO_DATA) : folder;

/** Reads the settings file. Without a file, uses the settings that the last `run` stored in the data folder. */
export function settingsFor(options: Options): ChosenSettings {
  const { data } = options;
  const remembered = data && !hasSettingsFile(options) ? stateFiles(orDemoFolder(data)).settings.read() : undefined;
  return remembered ? { settings: checkSettings(remembered), folder: resolve() } : readSettingsFile(options);
}

/** Resolves a folder's path. The folder need not exist yet. */
export function folderAt(path: string): string {
  if (withStorageErrors(path, () => statSync(path, { throwIfNoEntry: false }))?.isFile())
    throw new SettingsError(`${path} is a file. Name a folder.`);
  return resolve(path);
}

/** The local ledger's folder. Undefined means the deployed stack, which a bridge with `selfHost` does not have. */
export function dataFolder({ data }: Options, { settings, folder }: ChosenSettings): string | undefined {
  const configured = settings.data ?? (settings.selfHost && DEFAULT_DATA);
  return data ? folderAt(data) : configured && folderAt(resolve(folder, configured));
}
