import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkSettings, type LoadedSettings } from '../lambdas/settings/load.ts';
import { tokenName } from '../lambdas/settings/names.ts';
import type { Settings } from '../lambdas/settings/schema.ts';
import { SettingsError } from '../lambdas/settings/settings-error.ts';
import type { Demo } from '../local/demo/demo.ts';
import type { SandboxInstagram } from '../local/instagram/instagram.ts';
import { hasLedger, notesIn } from '../local/run/folder.ts';
import { type Environment, forumKeysOf } from '../local/run/vault.ts';
import {
  DEFAULT_DATA,
  DEFAULT_FILE,
  dataFolder,
  folderAt,
  hasSettingsFile,
  type Options,
  readSettingsFile,
} from './options.ts';
import { remark } from './terminal.ts';

/** What a run works on: the user's own forum and Instagram, or sandboxes. */
export interface Stage extends Pick<LoadedSettings, 'input' | 'settings' | 'folder'> {
  data: string | undefined;
  secrets: Environment;
  demo?: Demo;
  instagram?: SandboxInstagram;
  close?(): Promise<void>;
}

export function refuseUnreachable({ accounts }: Settings): void {
  const account = accounts.find(
    ({ graphUrl, relayUrl }) => !relayUrl && /(?:^|\.)(?:facebook|instagram)\.com\.?$/.test(new URL(graphUrl).hostname),
  );
  if (!account) return;
  const cause = `Meta fetches each image from a public address, and this machine has none for the account "${account.name}".`;
  throw new SettingsError(
    `${cause} Deploy the bridge with \`npx cdk deploy\`, give the account a relayUrl, or try it with \`run --rehearse\`.`,
  );
}

function ownStage(options: Options): Stage & { data: string } {
  const loaded = readSettingsFile(options);
  return { ...loaded, data: dataFolder(options, loaded) ?? resolve(loaded.folder, DEFAULT_DATA), secrets: process.env };
}

/** The real forum, with no token of Meta's in reach and nothing in the settings that writes to the forum. */
async function rehearsalStage(options: Options): Promise<Stage> {
  const own = ownStage(options);
  const { startInstagram } = await import('../local/instagram/instagram.ts');
  const { instagram, url, close } = await startInstagram({ acceptAnyone: true, logCalls: false });
  const accounts = own.settings.accounts.map((account) => ({
    ...account,
    graphUrl: url,
    relayUrl: undefined,
    rules: account.rules.map((rule) => ({ ...rule, writeBack: 'off' as const })),
  }));
  for (const { id, name } of accounts) instagram.addAccount({ id, username: name, token: `EAArehearsal${id}` });
  const tokens = Object.fromEntries(accounts.map(({ id, name }) => [tokenName(name), `EAArehearsal${id}`]));
  const data = notesIn(own.data).rehearsal.read() ? own.data : resolve(own.data, 'rehearsal');
  mkdirSync(data, { recursive: true });
  notesIn(data).rehearsal.write(true);
  remark(
    `A rehearsal: your forum is only read, and posts go to a sandbox. To try an older post: ig-bridge publish POST --data ${data}`,
  );
  const settings = { ...own.settings, accounts, alerts: {} };
  return {
    ...own,
    settings,
    data,
    secrets: { ...forumKeysOf(process.env), ...tokens },
    instagram,
    close,
  };
}

async function demoStage(options: Options): Promise<Stage> {
  const data = options.data && folderAt(options.data);
  if (data && hasLedger(data)) {
    throw new SettingsError(
      `${data} holds a real ledger, and there is no ${DEFAULT_FILE} here. Name its settings with --config.`,
    );
  }
  remark(
    `There is no ${DEFAULT_FILE}, so this runs on a sandbox forum and a sandbox Instagram. Nothing leaves this machine.`,
  );
  const demo = await (await import('../local/demo/demo.ts')).startDemo();
  const { settings: input, secrets, instagram, close } = demo;
  return { input, settings: checkSettings(input), folder: resolve(), data, secrets, demo, instagram, close };
}

export async function stageFor(options: Options & { rehearse?: boolean }): Promise<Stage> {
  // No proxy can reach a sandbox on this machine.
  if (options.rehearse || !hasSettingsFile(options))
    process.env.no_proxy = `${process.env.no_proxy ?? process.env.NO_PROXY ?? ''},127.0.0.1`;
  if (options.rehearse) return rehearsalStage(options);
  if (!hasSettingsFile(options)) return demoStage(options);
  const stage = ownStage(options);
  if (notesIn(stage.data).rehearsal.read()) {
    throw new SettingsError(`${stage.data} holds a rehearsal’s ledger. Add --rehearse, or use another folder.`);
  }
  refuseUnreachable(stage.settings);
  return stage;
}
