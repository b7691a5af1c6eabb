import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import { PACKAGE_ROOT } from '../../infra/dist.ts';
import { type SecretName, tokenName } from '../../lambdas/domain/settings/constants.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { describeProfile } from '../../lambdas/features/operate/doctor/account.ts';
import type { Environment } from '../../server/environment-secret-store.ts';
import { type AccountFlags, askAccount, TOKEN } from '../init/ask-account.ts';
import { askForum, askSelection, type ForumFlags } from '../init/ask-forum.ts';
import { askHosting, type HostingFlags } from '../init/ask-hosting.ts';
import { askMediaHosts } from '../init/ask-media-hosts.ts';
import { askModerators, type ModeratorFlags } from '../init/ask-moderators.ts';
import { finishSetup } from '../init/finish-setup.ts';
import { nextSteps } from '../init/next-steps.ts';
import { parseInput, readFlagOrAsk } from '../init/read-input.ts';
import { settingsText } from '../init/settings-template.ts';
import { DEFAULT_FILE, type Options, readSettingsFile } from '../options.ts';
import { createPrompter, type Prompter } from '../prompts.ts';
import { print, printJson } from '../terminal.ts';

export interface InitOptions extends Options, ForumFlags, AccountFlags, HostingFlags, ModeratorFlags {
  force?: boolean;
  yes?: boolean;
}

const emailAddress = z.email('must be an e-mail address');

const askEmail = (prompter: Prompter, { email }: InitOptions) =>
  readFlagOrAsk(prompter, {
    flag: '--email',
    given: email,
    prompt: (ask) => ask.text('An e-mail address for alarms (leave empty for none)'),
    read: (answer) => (answer ? parseInput(emailAddress, answer) : undefined),
  });

const EXISTING_FILE = [
  { value: 'keep', label: 'Keep it, and finish the set-up', hint: 'the secrets and the forum' },
  { value: 'replace', label: 'Replace it, and answer the questions again' },
];

/** Asks for the values that the flags do not give, and writes the settings. Returns undefined if they were kept. */
export async function writeSettings(options: InitOptions, prompter: Prompter, environment: Environment) {
  const file = options.config ?? DEFAULT_FILE;
  const replaces = existsSync(file);
  if (replaces && !options.force) {
    if (!prompter.ask) {
      throw new SettingsError(
        `${file} exists, and was not changed. Replace it with --force, or name another file with --config.`,
      );
    }
    if ((await prompter.ask.choose(`${file} exists.`, EXISTING_FILE)) === 'keep') return undefined;
  }

  const found = await askForum(prompter, options, environment);
  const { url, hasKey, admin } = found;
  const selection = await askSelection(prompter, options, found);
  const mediaHosts = await askMediaHosts(prompter, found.open(selection));
  const moderators = await askModerators(prompter, options, found.open(selection));
  const account = await askAccount(prompter, options, url, environment);
  const selfHost = await askHosting(prompter, options, url);
  if (selfHost && options.email)
    throw new SettingsError('--email is for the alarms on AWS. Leave it out with --self-host.');
  const email = selfHost ? undefined : await askEmail(prompter, options);

  const folder = dirname(resolve(file));
  const schema = relative(folder, join(PACKAGE_ROOT, 'bridge.schema.json')).replaceAll(sep, '/');
  const forum = { url, apiUsername: options.apiUsername };
  const data = selfHost && options.data && resolve(options.data);
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    file,
    settingsText({ schema, forum, selection, mediaHosts, account, email, moderators, selfHost, data }),
    {
      flag: replaces ? 'w' : 'wx',
    },
  );
  return { account, admin, hasKey };
}

/** cdk.json lets `cdk deploy` work in a folder that has only installed the package. */
function writeCdkJson(settingsFile: string): string[] {
  if (existsSync('cdk.json') || dirname(resolve(settingsFile)) !== resolve()) return [];
  writeFileSync('cdk.json', `${JSON.stringify({ app: 'npx --no ig-bridge stack' }, null, 2)}\n`, { flag: 'wx' });
  return ['cdk.json'];
}

export async function init(options: InitOptions): Promise<void> {
  const prompter = createPrompter(options);
  const environment = process.env;
  const file = options.config ?? DEFAULT_FILE;
  const written = await writeSettings(options, prompter, environment);
  const chosen = readSettingsFile(options);
  const { accounts, selfHost, moderators } = chosen.settings;
  const isLocal = selfHost !== undefined || chosen.settings.data !== undefined;
  const files = [...(written ? [file] : []), ...(isLocal ? [] : writeCdkJson(file))];
  const say = prompter.ask || options.json ? prompter.tell : print;
  if (written) say(`Wrote ${files.join(' and ')}, for the account ${describeProfile(written.account)}.`);

  // A script that gives no admin's key gets only the settings.
  const shouldFinish = prompter.ask || (options.yes && environment.DISCOURSE_ADMIN_KEY);
  const secrets = { ...environment, ...(written && { [TOKEN]: written.account.token }) };
  const known = { secrets, admin: written?.admin, hasAskedToken: written !== undefined };
  const finished = shouldFinish ? await finishSetup(options, prompter, chosen, known) : undefined;
  const { stored = [], forumSetup } = finished ?? {};

  const hasKey = written?.hasKey || stored.includes('DISCOURSE_API_KEY');
  const key = environment.DISCOURSE_USER_API_KEY && !moderators ? 'DISCOURSE_USER_API_KEY' : 'DISCOURSE_API_KEY';
  const needed: SecretName[] = accounts.map(({ name }) => tokenName(name));
  if (forumSetup?.ok || forumSetup?.key) needed.push('DISCOURSE_API_KEY');
  else if (written?.hasKey) needed.push(key);
  const usesForum =
    moderators !== undefined || accounts.some(({ rules }) => rules.some((rule) => rule.tags.length > 0));
  const next = nextSteps(options, {
    isLocal,
    needsForumSetup: forumSetup ? !forumSetup.ok : usesForum && !hasKey,
    secrets: needed.filter((name) => !stored.includes(name)),
    hasOnlySettings: !finished,
  });
  if (options.json) {
    const account = { accountId: accounts[0]?.id, username: written?.account.username ?? null };
    return printJson({ files, ...account, next, ...(forumSetup && { forumSetup }) });
  }
  if (selfHost) {
    const { host, port } = selfHost.listen;
    const guide = join(PACKAGE_ROOT, 'docs', 'server.md');
    say(
      `Make your reverse proxy forward ${selfHost.url} to port ${port} of ${host}.\n${guide} has examples, and a systemd unit.`,
    );
  }
  const heading = next.length === 1 ? 'One command remains' : 'These commands remain';
  print(`\n${heading}:\n\n${next.map((step) => `  ${step}\n`).join('')}`);
}
