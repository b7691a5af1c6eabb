import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeSettings } from '../../cli/commands/init.ts';
import { graphUrlFor } from '../../cli/init/ask-account.ts';
import { loadSettings } from '../../lambdas/domain/settings/load.ts';
import { startEmbeddedAws } from '../aws/embedded.ts';
import { ACCOUNT, createCliHarness, scratch, start, TOKEN } from './cli-harness.ts';
import { scriptedPrompter } from './scripted-prompter.ts';

async function createInitHarness() {
  const harness = await createCliHarness();
  const folder = scratch();
  const config = join(folder, 'bridge.yaml');
  const told: string[] = [];
  const init = (flags: object, answers?: unknown[], environment = {}) =>
    writeSettings(
      { config, graphUrl: harness.instagram.baseUrl, ...flags },
      scriptedPrompter(answers, told),
      environment,
    );
  return { ...harness, folder, config, told, init, url: harness.forum.baseUrl, read: () => loadSettings(config) };
}

test('questions are asked again until the answers are valid, and the token is never shown or stored', async () => {
  const { init, url, read, told, config, folder, instagram } = await createInitHarness();
  const forumKey = 'a1'.repeat(32);
  const addresses = ['nonsense', instagram.baseUrl, `${url}/wrong`, `${url}/latest`];
  const rule = [['Showcase', 'Chat'], 'tagged', 'two words', '#Null', false];
  await init({}, [...addresses, ...rule, 'EAAwrong', forumKey, TOKEN, 'aws', 'me', 'me@example.com']);
  expect(told.filter((text) => text.startsWith('No Discourse forum answers'))).toHaveLength(2);
  expect(told).toContainEqual(expect.stringContaining('not a token from Meta'));

  const { settings, warnings } = read();
  expect(settings).toMatchObject({ forum: { url }, alerts: { email: 'me@example.com' } });
  expect(settings.accounts).toMatchObject([
    { id: ACCOUNT, rules: [{ categories: ['showcase', 'chat'], tags: ['null'] }] },
  ]);
  expect([settings.moderators, settings.accounts[0]?.rules[0]?.approval]).toEqual([undefined, false]);
  const text = readFileSync(config, 'utf8');
  expect(existsSync(resolve(folder, /\$schema=(.+)/.exec(text)?.[1] ?? 'none'))).toBe(true);
  expect(text + told.join() + warnings).not.toMatch(/EAA\w/);
});

test('the commented-out settings work once they are uncommented', async () => {
  const { init, url, read, config } = await createInitHarness();
  await init({ forum: url, tag: 'gram', accountId: ACCOUNT });
  writeFileSync(config, readFileSync(config, 'utf8').replace(/# (?= *[a-z]\w+:)/g, ''));
  expect(read()).toMatchObject({
    warnings: [],
    settings: { moderators: 'instagram-team', timeZone: 'Europe/Berlin', alerts: { forumGroup: 'moderators' } },
  });
});

test('for a server of one’s own, it asks for the public address and not for the alarms', async () => {
  const { init, url, read, config } = await createInitHarness();
  const flags = { forum: url, categories: 'chat', tag: '', accountId: ACCOUNT, moderators: '' };
  await init(flags, ['server', 'example.com', 'https://Example.com/instagram/', 'eighty', '[::1]:8080'], {
    INSTAGRAM_TOKEN_MAIN: TOKEN,
  });
  writeFileSync(config, readFileSync(config, 'utf8').replace(/# (?= *[a-z]\w+:)/g, ''));
  expect(read().settings).toMatchObject({
    selfHost: { url: 'https://example.com/instagram', listen: { host: '::1', port: 8080 } },
    data: '.bridge',
    alerts: { forumGroup: 'moderators' },
  });
  await expect(init({ ...flags, force: true, listen: '4781' })).rejects.toThrow('--self-host is missing');
  await expect(init({ ...flags, force: true, selfHost: url, email: 'a@example.com' })).rejects.toThrow('--email');
});

test('a file is replaced only when that is asked for', async () => {
  const { init, url, config, read } = await createInitHarness();
  const flags = { forum: url, categories: 'chat', accountId: ACCOUNT };
  writeFileSync(config, 'mine');
  await expect(init(flags)).rejects.toThrow('--force');
  expect(await init(flags, ['keep'])).toBeUndefined();
  await expect(init({ ...flags, force: true, categories: 'nowhere' })).rejects.toThrow('--categories');
  expect(readFileSync(config, 'utf8')).toBe('mine');
  await init({ ...flags, force: true });
  expect(read().settings.accounts[0]?.id).toBe(ACCOUNT);
});

test('a forum that requires login needs a key and an explicit confirmation', async () => {
  const { init, url, forum, read } = await createInitHarness();
  forum.loginRequired = true;
  const { key } = forum.addKey({ username: 'bridge' });
  const flags = { forum: url, categories: 'chat', accountId: ACCOUNT };
  await expect(init(flags, undefined, { DISCOURSE_API_KEY: key })).rejects.toThrow('--allow-private');
  forum.addUser({ username: 'owner', admin: true });
  const admin = forum.addKey({ username: 'owner', access: 'write' });
  expect((await init(flags, [key, admin.key, true, 'all', false, '', 'aws', ''])).admin.username).toBe('owner');
  expect(read().settings.accounts[0]?.rules[0]?.allowPrivate).toBe(true);
});

test('among a token’s several accounts, one must be chosen', async () => {
  const { init, url, instagram, env, read } = await createInitHarness();
  instagram.addAccount({ id: '17841400000000002', username: 'shop', token: TOKEN });
  await expect(init({ forum: url, tag: 'gram' }, undefined, env)).rejects.toThrow(
    /--account-id is missing\. .*@club.*@shop/,
  );
  await init({ forum: url, tag: 'gram', accountId: '@Shop' }, undefined, env);
  expect(read().settings.accounts[0]?.id).toBe('17841400000000002');
});

test('an Instagram Login token gets its own host', () => {
  expect(['IGAAx', 'EAAx', ''].map(graphUrlFor)).toEqual(['https://graph.instagram.com', undefined, undefined]);
});

test('the commands: init by flags, then doctor before any deployment and on a local ledger', async () => {
  const { folder, url, instagram, env } = await createInitHarness();
  const aws = await startEmbeddedAws();
  onTestFinished(() => aws.close());
  const cli = (...args: string[]) => start(folder, args, { env: { ...aws.environment, ...env } }).done;
  const container = ({ stdout }) => JSON.parse(stdout).checks.find(({ check }) => check === 'container');

  const written = await cli('init', '--forum', url, '--categories', 'showcase', '--graph-url', instagram.baseUrl);
  expect(written).toMatchObject({ code: 0, stdout: expect.stringMatching(/cdk\.json.*@club[\s\S]*cdk deploy/) });
  const early = await cli('doctor', '--json');
  expect([early.code, container(early).result]).toEqual([0, 'unchecked']);
  instagram.restrict(ACCOUNT);
  const local = await cli('doctor', '--json', '--data', 'ledger');
  expect([local.code, container(local).message]).toEqual([1, expect.stringContaining('restricted')]);
  expect(JSON.stringify([written, early, local])).not.toContain(TOKEN);
});

test('a second upload host is offered, and allowed only if a person says so', async () => {
  const { init, url, forum, read, told, config } = await createInitHarness();
  forum.bucketUrl = 'http://127.0.0.1:2';
  const upload = forum.addUpload({ bytes: Buffer.from('photo'), extension: 'jpg', onBucket: true });
  forum.createTopic({ title: 'Bowl', category: 'showcase', cooked: `<img src="${upload.url}">` });
  forum.anonymousCache = false;
  const flags = {
    forum: url,
    categories: 'showcase',
    tag: '',
    email: '',
    moderators: '',
    accountId: ACCOUNT,
    force: true,
  };

  await init(flags);
  expect(told.join()).toContain('uploads on 127.0.0.1:2');
  expect(readFileSync(config, 'utf8')).toContain('# mediaHosts: [127.0.0.1:2]');
  expect(read().settings.forum.mediaHosts).toEqual([]);
  await init(flags, [true], { INSTAGRAM_TOKEN_MAIN: TOKEN });
  expect(read().settings.forum.mediaHosts).toEqual(['127.0.0.1:2']);
});

test('moderators are offered, and neither an open group nor a pasted key is taken', async () => {
  const { init, url, forum, read, told } = await createInitHarness();
  forum.addGroup({ name: 'fans', publicAdmission: true });
  forum.addGroup({ name: 'team' });
  const pasted = 'a1'.repeat(32);
  const flags = { forum: url, categories: 'showcase', tag: '', email: '', accountId: ACCOUNT };
  await init(flags, [true, 'our team', pasted, 'fans', '@Team', '']);

  expect(read()).toMatchObject({
    warnings: [],
    settings: {
      moderators: 'team',
      timeZone: expect.any(String),
      accounts: [{ comments: true, rules: [{ approval: true }] }],
    },
  });
  expect(told.join()).toMatch(/Anyone can join "fans"/);
  expect(JSON.stringify(forum.requests)).not.toContain(pasted);
});

test('--moderators refuses an open group, and leaves a hidden one to forum-setup', async () => {
  const { init, url, forum, read, config } = await createInitHarness();
  forum.addGroup({ name: 'fans', publicAdmission: true });
  const flags = { forum: url, categories: 'showcase', accountId: ACCOUNT };
  await expect(init({ ...flags, moderators: 'fans' })).rejects.toThrow('--moderators: Anyone can join');
  expect(existsSync(config)).toBe(false);
  await init({ ...flags, moderators: 'staff' });
  expect(read().settings.moderators).toBe('staff');
});

test('with --yes and an admin’s key, a script gets the whole set-up, and keeps a token that is already stored', async () => {
  const { folder, url, forum, instagram, env, post } = await createInitHarness();
  await post('A walnut bowl');
  forum.addUser({ username: 'owner', admin: true });
  const DISCOURSE_ADMIN_KEY = forum.addKey({ username: 'owner', access: 'write' }).key;
  writeFileSync(join(folder, 'bridge.env'), 'INSTAGRAM_TOKEN_MAIN=EAAofTheRunningBridge\n');
  const flags = ['--forum', url, '--tag', 'gram', '--moderators', 'team', '--self-host', url, '--yes', '--json'];
  const args = ['init', ...flags, '--graph-url', instagram.baseUrl];
  const { stdout, stderr } = await start(folder, args, { env: { ...env, DISCOURSE_ADMIN_KEY } }).done;

  const { next, forumSetup } = JSON.parse(stdout);
  expect([next, forumSetup.ok]).toEqual([['npx ig-bridge run'], true]);
  expect(readFileSync(join(folder, 'bridge.env'), 'utf8')).toBe(
    `INSTAGRAM_TOKEN_MAIN=EAAofTheRunningBridge\nDISCOURSE_API_KEY='${forumSetup.key}'\n`,
  );
  expect(stderr).toMatch(/It was kept[\s\S]*would look:\s+A walnut bowl/);
});
