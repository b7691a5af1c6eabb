import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import * as z from 'zod';
import { PACKAGE_ROOT } from '../../infra/dist.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { describeProfile } from '../../lambdas/features/operate/doctor/account.ts';
import type { Environment } from '../../server/environment-secret-store.ts';
import { type AccountFlags, askAccount, TOKEN } from '../init/ask-account.ts';
import { askForum, askSelection, type ForumFlags } from '../init/ask-forum.ts';
import { askHosting, type HostingFlags } from '../init/ask-hosting.ts';
import { askMediaHosts } from '../init/ask-media-hosts.ts';
import { askModerators, type ModeratorFlags } from '../init/ask-moderators.ts';
import { askYesNo, type Prompter, parseInput, readFlagOrAsk } from '../init/prompts.ts';
import { settingsText } from '../init/settings-template.ts';
import { DEFAULT_FILE, type Options } from '../options.ts';
import { ask, print, printJson, printStderr } from '../terminal.ts';

export interface InitOptions extends Options, ForumFlags, AccountFlags, HostingFlags, ModeratorFlags {
  force?: boolean;
  yes?: boolean;
}

const emailAddress = z.email('must be an e-mail address');

const askEmail = (prompter: Prompter, { email }: InitOptions) =>
  readFlagOrAsk(prompter, {
    flag: '--email',
    given: email,
    text: 'An e-mail address for alarms, or leave empty for none',
    read: (answer) => (answer ? parseInput(emailAddress, answer) : undefined),
  });

/**
 * Asks for the values that the flags do not give, and writes the settings. Secrets are used for lookups and never
 * stored.
 */
export async function writeSettings(options: InitOptions, prompter: Prompter, environment: Environment) {
  const file = options.config ?? DEFAULT_FILE;
  const replaces = existsSync(file);
  if (replaces && !options.force && !(await askYesNo(prompter, `${file} exists. Replace it?`))) {
    throw new SettingsError(
      `${file} exists, and was not changed. Replace it with --force, or name another file with --config.`,
    );
  }

  const found = await askForum(prompter, options, environment);
  const { url, hasKey } = found;
  const selection = await askSelection(prompter, options, found);
  const mediaHosts = await askMediaHosts(prompter, found.open(selection));
  const account = await askAccount(prompter, options, url, environment);
  const selfHost = await askHosting(prompter, options);
  if (selfHost && options.email)
    throw new SettingsError('--email is for the alarms on AWS. Leave it out with --self-host.');
  const email = selfHost ? undefined : await askEmail(prompter, options);
  const moderators = await askModerators(prompter, options, found.open(selection));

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
  const key = environment.DISCOURSE_USER_API_KEY && !moderators ? 'DISCOURSE_USER_API_KEY' : 'DISCOURSE_API_KEY';
  return { file, account, selfHost, secrets: hasKey || moderators ? [TOKEN, key] : [TOKEN] };
}

function nextSteps({ config }: Options, secrets: string[], isSelfHosted: boolean): string[] {
  const program = resolve() === PACKAGE_ROOT ? 'npm run --silent cli --' : 'npx ig-bridge';
  const file = config && /[^\w./-]/.test(config) ? JSON.stringify(config) : config;
  const command = (words: string) => `${program} ${words}${file ? ` --config ${file}` : ''}`;
  const cdk = (word: string) => `npx cdk ${word}${file ? ` -c config=${file}` : ''}`;
  if (isSelfHosted)
    return [
      command('preview POST_URL'),
      ...secrets.map((name) => `export ${name}=...`),
      command('doctor'),
      command('run'),
    ];
  return [
    command('preview POST_URL'),
    ...secrets.map((name) => command(`secret set ${name}`)),
    cdk('bootstrap'),
    cdk('deploy'),
    command('doctor'),
  ];
}

export async function init(options: InitOptions): Promise<void> {
  const prompter = { ask: process.stdin.isTTY && !options.yes ? ask : undefined, tell: printStderr };
  const { file, account, selfHost, secrets } = await writeSettings(options, prompter, process.env);
  const files = [file];
  // cdk.json lets `cdk deploy` work in a folder that has only installed the package.
  if (!selfHost && !existsSync('cdk.json') && dirname(resolve(file)) === resolve()) {
    writeFileSync('cdk.json', `${JSON.stringify({ app: 'npx --no ig-bridge stack' }, null, 2)}\n`, { flag: 'wx' });
    files.push('cdk.json');
  }
  const next = nextSteps(options, secrets, selfHost !== undefined);
  if (options.json) return printJson({ files, accountId: account.id, username: account.username ?? null, next });
  print(`\nWrote ${files.join(' and ')}, for the account ${describeProfile(account)}.`);
  if (selfHost) {
    print(`Make your reverse proxy forward ${selfHost.url} to ${selfHost.listen}.`);
    print(`${join(PACKAGE_ROOT, 'docs', 'server.md')} has examples, and a systemd unit.`);
    print('Then see how a post would look, set the secrets, check it all, and start:\n');
  } else print('Next, see how a post would look, store the secrets, deploy, and check it all:\n');
  for (const step of next) print(`  ${step}`);
}
