import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { lightboxImage, startForum } from '../../sandbox/forum/forum.ts';
import { startInstagram } from '../../sandbox/instagram/instagram.ts';
import { listen } from '../../server/listen.ts';

export const ACCOUNT = '17841400000000001';
export const TOKEN = 'EAAcliTokenThatMustNeverBeLogged';
export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** bundle-command.ts builds it before the tests. */
export const COMMAND = join(ROOT, 'test/cli/.bundle/main.js');

export const until = (check) => vi.waitUntil(check, { timeout: 40_000, interval: 50 });

/** The first poll ends with a check of the account. The request for `/` before it only checks the clock. */
export const untilPolled = (instagram) => until(() => instagram.calls.some(({ path }) => path.length > 1));

/** False where a Linux tool that a test needs is not installed, or is not allowed to work. */
export const canRun = (program, ...args) => spawnSync(program, args).status === 0;

export async function freePort() {
  const { url, close } = await listen(createServer());
  await close();
  return Number(new URL(url).port);
}

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'ig-bridge-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Starts the real command as a process of its own. `wrapper` is a program that runs it, with that program's arguments. */
export function spawnCli(cwd, args, { env = {}, input = '', command = COMMAND, wrapper = [] } = {}) {
  const [program, ...argv] = [...wrapper, process.execPath, command, ...args];
  const child = spawn(program, argv, { cwd, env: { ...process.env, ...env } });
  child.stdin.end(input);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (chunk) => {
      output[name] += chunk;
    });
  }
  const done = once(child, 'close').then(([code]) => ({ code, ...output }));
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return done;
  };
  const url = () => until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(output.stdout)?.[0]);
  return { pid: child.pid, output, done, stop, url };
}

/** Like `spawnCli`, and the process ends with the test. */
export function start(cwd, args, options?) {
  const running = spawnCli(cwd, args, options);
  onTestFinished(() => running.stop('SIGKILL'));
  return running;
}

/** An operator's folder with a bridge.yaml, beside a sandbox forum and a sandbox Instagram. */
export async function createCliHarness({ rule = {}, account = {}, forum: forumSettings = {}, ...more } = {}) {
  const [site, graph] = await Promise.all([startForum(), startInstagram()]);
  onTestFinished(() => Promise.all([site.close(), graph.close()]));
  const { forum } = site;
  const { instagram } = graph;
  instagram.addAccount({ id: ACCOUNT, username: 'club', token: TOKEN });
  forum.addCategory({ slug: 'showcase' });
  forum.addCategory({ slug: 'chat' });
  forum.addCategory({ slug: 'staff', restricted: true });

  const folder = scratch();
  const settings = {
    forum: { url: site.url, ...forumSettings },
    accounts: { main: { id: ACCOUNT, graphUrl: graph.url, minGap: '0s', ...account } },
    rules: [{ categories: ['showcase'], delay: '0s', ...rule }],
    ...more,
  };
  const save = () => writeFileSync(join(folder, 'bridge.yaml'), stringify(settings));
  save();
  const env = { INSTAGRAM_TOKEN_MAIN: TOKEN };
  const begin = (...args) => start(folder, [...args, '--data', 'ledger'], { env });
  const cli = (...args) => begin(...args).done;
  let photos = 0;

  return {
    forum,
    instagram,
    folder,
    settings,
    save,
    env,
    begin,
    cli,
    feed: () => instagram.feed(ACCOUNT).filter(({ deleted }) => !deleted),
    json: async (...args) => JSON.parse((await cli(...args, '--json')).stdout),
    async post(title, options = {}) {
      const background = { r: photos++ % 256, g: 120, b: 200 };
      const bytes = await sharp({ create: { width: 640, height: 480, channels: 3, background } })
        .png()
        .toBuffer();
      const cooked = `<p>About ${photos} things.</p>${lightboxImage(forum.addUpload({ bytes, extension: 'png' }))}`;
      return forum.createTopic({ title, category: 'showcase', cooked, ...options });
    },
  };
}
