import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { startEmbeddedAws } from '../aws/embedded.ts';
import { DeployedStack } from '../infra/deployed-stack.ts';
import { COMMAND, createCliHarness, freePort, ROOT, scratch, TOKEN, until } from './cli-harness.ts';
import { hasPseudoTerminal, runInTerminal } from './pseudo-terminal.ts';

const GUIDE = readFileSync(join(ROOT, 'docs/setup.md'), 'utf8');
const [ENTER, TAB, DOWN] = ['\r', '\t', '\x1b[B'];

/** The first block of commands under a heading of the guide. */
const commandsUnder = (heading: string) => /```sh\n([^`]+)```/.exec(GUIDE.slice(GUIDE.indexOf(`# ${heading}\n`)))[1];

/**
 * Stand-ins for the programs that would leave this machine. `.ci/package` tests the real `npm install`. `init` is given
 * the sandbox as Meta's host. `cdk deploy` runs the app of cdk.json, whose stack the test then starts on the emulators.
 */
function createPrograms(graphUrl: string): string {
  const folder = scratch();
  const { name, version, devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const cdk = ['aws-cdk', 'aws-cdk-lib'].map((each) => `${each}@${devDependencies[each]}`).join(' ');
  const npm = `case "$*" in 'init -y' | 'install ./${name}-${version}.tgz ${cdk}') ;; *) exit 1 ;; esac`;
  const npx = `[ "$1" = --no ] && shift
    case "$1 $2" in
      'ig-bridge init') shift; exec node '${COMMAND}' "$@" --graph-url ${graphUrl} ;;
      'ig-bridge run') shift; exec node '${COMMAND}' "$@" --port 0 ;;
      ig-bridge*) shift; exec node '${COMMAND}' "$@" ;;
      'cdk bootstrap') ;;
      'cdk deploy') CDK_OUTDIR=cdk.out CDK_CONTEXT_JSON='{"architecture":"${process.arch}"}' sh -c "$(node -p 'require("./cdk.json").app')" ;;
      *) exit 1 ;;
    esac`;
  for (const [program, text] of Object.entries({ npm, npx }))
    writeFileSync(join(folder, program), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  return folder;
}

/** An empty folder, and a forum that has only an admin, the key of the guide's first step and one topic. */
async function createNewcomer(environment = {}) {
  const { forum, instagram, post, feed } = await createCliHarness();
  forum.addUser({ username: 'owner', admin: true });
  const adminKey = forum.addKey({ username: 'owner', access: 'write' });
  const { topic } = await post('A walnut bowl');
  const folder = scratch();
  const PATH = `${createPrograms(instagram.baseUrl)}:${process.env.PATH}`;

  /** Runs the commands under a heading in a pseudo-terminal. */
  function open(heading: string) {
    const commands = commandsUnder(heading).replace(
      /https:\/\/forum\.example\.com\S+/,
      `${forum.baseUrl}/t/${topic.slug}/${topic.id}`,
    );
    return runInTerminal(commands, folder, { ...environment, PATH });
  }

  async function install(hosting: [words: string, keys: string][]) {
    const init = open('2. Install, and answer the questions');
    const answers = [
      ['forum’s address', forum.baseUrl + ENTER],
      ['Search:', `show${TAB}${ENTER}`],
      ['Which topics', ENTER],
      ['The tag', ENTER],
      ['Should moderators', ENTER],
      ['forum group', ENTER],
      ['token from Meta', TOKEN + ENTER],
      ...hosting,
      ['not stored', adminKey.key + ENTER],
      ['Make these changes?', ENTER],
    ];
    for (const [words, keys] of answers) await init.answer(words, keys);
    const screen = await init.finish();
    forum.revokeKey(adminKey);
    expect(screen).toMatch(/would look:.*A walnut bowl.*P1-main-1\.jpg/s);
    for (const secret of [TOKEN, ...forum.keys.keys()]) expect(screen).not.toContain(secret);
    for (const file of readdirSync(folder).filter((name) => name !== 'preview'))
      expect(readFileSync(join(folder, file), 'utf8')).not.toContain(adminKey.key);
    return /One command remains:\s+(.+)/.exec(screen)?.[1].trim();
  }

  const findPoll = () => forum.posts.all().find(({ raw }) => raw.includes('[poll'));
  return { forum, folder, open, install, feed, findPoll, tap: () => forum.voteAs('owner', findPoll().id, 0) };
}

// The stack's assets hold Lambda's binaries.
describe.runIf(hasPseudoTerminal)('the set-up guide', () => {
  test('leads from an empty folder to a post approved by a tap, on AWS', async () => {
    const aws = await startEmbeddedAws();
    onTestFinished(() => aws.close());
    const { folder, open, install, feed, findPoll, tap } = await createNewcomer(aws.environment);
    const remaining = await install([
      ['Where will', ENTER],
      ['e-mail address', ENTER],
    ]);
    expect(remaining).toBe(commandsUnder('On AWS').trim());

    await open('On AWS').finish();
    const stack = new DeployedStack(join(folder, 'cdk.out'), 'discourse-instagram', aws);
    onTestFinished(() => stack.stop());
    for (const { Name, Value } of stack.assembly.all('AWS::SSM::Parameter', { Name: z.string(), Value: z.string() }))
      aws.parameters.set(Name, Value);
    async function runUntil(isDone: () => unknown) {
      for (let minute = 0; minute < 5 && !isDone(); minute++) {
        await stack.tick();
        await stack.drain();
        if (!isDone()) stack.skew += 61_000;
      }
    }

    await open('The first post').finish();
    await runUntil(findPoll);
    expect(feed()).toEqual([]);
    tap();
    await runUntil(() => feed().length > 0);
    expect(feed(), stack.logs()).toMatchObject([{ caption: expect.stringContaining('A walnut bowl') }]);
    expect(stack.denied()).toEqual([]);
  });

  test('leads from an empty folder to a post approved by a tap, on one’s own server', async () => {
    const { open, install, feed, findPoll, tap } = await createNewcomer();
    const listen = `127.0.0.1:${await freePort()}`;
    const remaining = await install([
      ['Where will', DOWN + ENTER],
      ['public address', `http://${listen}/instagram${ENTER}`],
      ['host and port', listen + ENTER],
    ]);
    expect(remaining).toBe(commandsUnder('On your own server').trim());

    const first = open('On your own server');
    await first.answer('The bridge is running', '');
    await open('The first post').finish();
    await until(findPoll);
    expect(feed()).toEqual([]);
    // A running bridge reads the votes once a minute, and a new one reads them at once.
    await first.answer('', '\x03');
    await first.closed;
    tap();
    open('On your own server');
    await until(() => feed().length > 0);
    expect(feed()).toMatchObject([{ caption: expect.stringContaining('A walnut bowl') }]);
  });
});
