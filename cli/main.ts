#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { messageOf } from '../lambdas/domain/errors.ts';
import { FITS } from '../lambdas/domain/job/content.ts';
import { STATES } from '../lambdas/domain/job/job.ts';
import { MAX_CONTEST_WINNERS } from '../lambdas/domain/settings/constants.ts';
import { SettingsError } from '../lambdas/domain/settings/settings-error.ts';
import { date, month, numberList, wholeNumber } from './arguments.ts';
import { loadSecretsFile, secretsFileOf } from './secrets-file.ts';
import { printStderr } from './terminal.ts';

// On Node 20 the SDK would print a long notice about its own support dates.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
// It is not a failure when a reader such as `head` closes the pipe early.
process.stdout.on('error', () => process.exit());

const program = new Command('ig-bridge')
  .description('Publishes a Discourse forum’s chosen posts to Instagram.')
  .version(createRequire(import.meta.url)('discourse-instagram-bridge/package.json').version)
  .option('--config <file>', 'the settings (default: bridge.yaml)')
  .option('--data <dir>', 'a local ledger, in place of the deployed stack')
  .option('--json', 'print JSON alone on standard output')
  .option('--verbose', 'log every call, as JSON on standard error')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('See ig-bridge --help.')
  .exitOverride()
  .hook('preAction', (self, command) => {
    // `init` may be about to replace the forum and the account that those secrets are for.
    if (command.name() !== 'init') loadSecretsFile(secretsFileOf(self.opts().config));
  });

function altTexts(typed: string, earlier: Record<number, string> | undefined): Record<number, string> {
  const [, number, text = ''] = /^\s*(\d+)\s*=(.*)$/s.exec(typed) ?? [];
  if (!number) throw new InvalidArgumentError('It must be a slide’s number and a text, such as 2="A walnut bowl".');
  return { ...earlier, [Number(number)]: text };
}

const state = () => new Option('--state <state>', 'only jobs in this state').choices(STATES);
const port = () => new Option('--port <n>', 'the port on 127.0.0.1').argParser(wholeNumber(0, 65535));
const account = () => new Option('--account <name>', 'where there are several');

// Each command is loaded when it is called, so that no command loads another command's libraries.
program
  .command('init')
  .description('set the bridge up, from a few questions or these flags')
  .option('--forum <url>', 'the forum’s address')
  .option('--categories <names>', 'to publish from, separated by commas')
  .option('--tag <name>', 'publish only topics with this tag')
  .option('--allow-private', 'even if visitors cannot read those categories')
  .option('--api-username <name>', 'the user of the key in DISCOURSE_API_KEY')
  .option('--account-id <id>', 'the Instagram account (default: the one of the token in INSTAGRAM_TOKEN_MAIN)')
  .option('--graph-url <url>', 'Meta’s host (default: the one that the token is for)')
  .option('--self-host <url>', 'run on your own server, which has this public address (default: on AWS)')
  .option('--listen <host:port>', 'with --self-host: where your reverse proxy forwards that address')
  .option('--email <address>', 'gets the alarms')
  .option('--moderators <group>', 'a forum group whose members approve each post from the forum')
  .option('--yes', 'ask nothing; with DISCOURSE_ADMIN_KEY, also prepare the forum and store the secrets')
  .option('--force', 'replace the file if it exists')
  .action(async (_, self) => (await import('./commands/init.ts')).init(self.optsWithGlobals()));

program
  .command('forum-setup')
  .description('make the bridge’s user, group, tag and key on the forum, with the admin’s key in DISCOURSE_ADMIN_KEY')
  .option('--yes', 'ask nothing, and change no user, group or tag that is already there')
  .action(async (_, self) => (await import('./commands/forum-setup.ts')).forumSetup(self.optsWithGlobals()));

program
  .command('doctor')
  .description('check each link from the forum to Instagram, without publishing')
  .option('--trial', 'also send the moderators one test message, and read it back')
  .action(async (_, self) => (await import('./commands/doctor.ts')).doctor(self.optsWithGlobals()));

program
  .command('run')
  .description('run the bridge on this machine; with no settings file, on a sandbox forum and Instagram')
  .addOption(port())
  .option('--once', 'one scheduled run, then the queue until it is empty')
  .option('--rehearse', 'the real forum, the sandbox Instagram and a ledger of its own')
  .option('--sweep', 'with --once: look for late tags and moved topics now, due or not')
  .action(async (_, self) => (await import('./commands/run.ts')).run(self.optsWithGlobals()));

program
  .command('preview <post...>')
  .description('show what would be published, or why not; needs no AWS and no token')
  .option('--out <dir>', 'where the pictures go (default: preview)')
  .action(async (posts, _, self) => (await import('./commands/preview.ts')).preview(posts, self.optsWithGlobals()));

program
  .command('jobs')
  .description('list the ledger')
  .addOption(state())
  .option('--user <username>', 'only this member’s posts')
  .action(async (_, self) => (await import('./commands/jobs.ts')).jobs(self.optsWithGlobals()));

program
  .command('status')
  .description('the cursor, the accounts, their quota, and what needs attention')
  .action(async (_, self) => (await import('./commands/status.ts')).status(self.optsWithGlobals()));

program
  .command('report')
  .description('what went out in a month, its figures beside the month before, the best posts and the featured members')
  .option('--month <month>', 'such as 2026-11 (default: this month so far)', month)
  .option('--csv', 'one row for each post, for a spreadsheet')
  .addOption(account())
  .action(async (_, self) => (await import('./commands/report.ts')).report(self.optsWithGlobals()));

program
  .command('console')
  .description('serve the console on 127.0.0.1')
  .addOption(port())
  .action(async (_, self) => (await import('./commands/console.ts')).openConsole(self.optsWithGlobals()));

const decide = () => import('./commands/decide.ts');

program
  .command('approve <job>')
  .description('publish a job that is in review, exactly as it is shown')
  .addOption(account())
  .option('--key <key>', 'only if its contentKey is still this one')
  .option('--drawing <hash>', 'only if its drawingHash is still this one')
  .action(async (job, _, self) => (await decide()).approve(job, self.optsWithGlobals()));

program
  .command('edit <job>')
  .description('change a job’s words, slides or time; the forum post stays as it is')
  .addOption(account())
  .option('--caption <text>', 'the whole caption')
  .option('--hashtags <words>', 'add these to the caption')
  .option('--first-comment <text>', 'the comment under the post; "" for none')
  .option('--card <text>', 'the words of the card or cover; the first line is the headline')
  .option('--slides <numbers>', 'the slides to keep, in order, such as 2,1', numberList)
  .option('--alt <n=text>', 'the alt text of a slide; repeat it for more slides', altTexts)
  .addOption(new Option('--fit <fit>', 'how the photos fill the frame').choices(FITS))
  .option('--no-story', 'publish no story for this post')
  .option('--at <date>', 'when it goes out, in the settings’ timeZone unless it has an offset', date)
  .option('--reset', 'drop all earlier edits')
  .action(async (job, _, self) => (await import('./commands/edit.ts')).edit(job, self.optsWithGlobals()));

program
  .command('reject [job]')
  .description('rule out a job, or all in one state that were selected before a date')
  .addOption(account())
  .addOption(state().choices(['waiting', 'review', 'failed']))
  .option('--before <date>', 'with --state', date)
  .action(async (job, _, self) => (await decide()).reject(job, self.optsWithGlobals()));

program
  .command('retry [job]')
  .description('try a job again, or end its delay; it keeps its place in the queue')
  .addOption(account())
  .option('--failed', 'every failed job')
  .option('--stranded', 'move the jobs of account ids that have left the settings to a present account')
  .action(async (job, _, self) => (await decide()).retry(job, self.optsWithGlobals()));

program
  .command('resolve <job>')
  .description('say whether a held job, or a post that should be gone, is on Instagram')
  .addOption(account())
  .option('--published [url]', 'it is, and stays')
  .option('--not-published', 'it is not; a held job is then published')
  .action(async (job, _, self) => (await decide()).resolve(job, self.optsWithGlobals()));

program
  .command('pause [account]')
  .description('stop publishing; new posts are still found, and wait')
  .action(async (name, _, self) => (await import('./commands/pause.ts')).setPaused(true, name, self.optsWithGlobals()));

program
  .command('resume [account]')
  .description('go on publishing, after a pause or a stop')
  .action(async (name, _, self) =>
    (await import('./commands/pause.ts')).setPaused(false, name, self.optsWithGlobals()),
  );

program
  .command('publish <post>')
  .description('ask for one post, by id, code or address, whatever the rules select')
  .addOption(account())
  .option('--at <date>', 'when it goes out, in the settings’ timeZone unless it has an offset', date)
  .option('--again', 'for a published post whose pictures or caption have changed')
  .addOption(
    new Option('--top <n>', 'put a topic’s most-liked replies with a photo or video up for review')
      .argParser(wholeNumber(1, MAX_CONTEST_WINNERS))
      .conflicts(['at', 'again']),
  )
  .action(async (post, { top }, self) =>
    top === undefined
      ? (await import('./commands/publish.ts')).publish(post, self.optsWithGlobals())
      : (await import('./commands/publish-top.ts')).publishTop(post, { ...self.optsWithGlobals(), top }),
  );

program
  .command('unpublish <post>')
  .description('take a post off Instagram, or keep it from going out')
  .addOption(account())
  .action(async (post, _, self) => (await import('./commands/unpublish.ts')).unpublish(post, self.optsWithGlobals()));

program
  .command('comment <post> <text>')
  .description('write a comment under a live post')
  .addOption(account())
  .action(async (post, text, _, self) =>
    (await import('./commands/comment.ts')).comment(post, text, self.optsWithGlobals()),
  );

program
  .command('relay')
  .description('run the relay’s handler on 127.0.0.1')
  .addOption(port())
  .action(async (_, self) => (await import('./commands/relay.ts')).runRelay(self.optsWithGlobals()));

program
  .command('backfill')
  .description('apply the rules to older posts')
  .addOption(new Option('--from-id <n>', 'from this post id on').argParser(wholeNumber(0, 2 ** 40)).conflicts('since'))
  .option('--since <date>', 'posts written from this date on', date)
  .option('--yes', 'do not ask first')
  .addOption(new Option('--cancel', 'end the backfill that is under way').conflicts(['fromId', 'since']))
  .action(async (_, self) => (await import('./commands/backfill.ts')).backfill(self.optsWithGlobals()));

program
  .command('secret')
  .description('manage the bridge’s secrets')
  .command('set <name>')
  .description(
    'store a secret in SSM, or in a local bridge’s bridge.env; its value is asked for, or read from standard input',
  )
  .action(async (name, _, self) => (await import('./commands/secret.ts')).setSecret(name, self.optsWithGlobals()));

program
  .command('stack')
  .description('the CDK app, for: npx cdk deploy --app "npx ig-bridge stack"')
  .action(async (_, self) => (await import('./commands/stack.ts')).stack(self.optsWithGlobals()));

/** 2 means wrong arguments or settings. Commander also throws after --help and --version, with its code 0. */
function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  return error instanceof SettingsError ? 2 : 1;
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) printStderr(messageOf(error));
  process.exitCode = exitCodeOf(error);
}
