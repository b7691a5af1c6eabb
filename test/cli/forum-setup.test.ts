import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prepareForum } from '../../cli/commands/forum-setup.ts';
import { telemetryFor } from '../../cli/logs.ts';
import { loadSecretsFile, readSecretsFile, writeSecret } from '../../cli/secrets-file.ts';
import { checkSettings } from '../../lambdas/domain/settings/load.ts';
import { signInAsAdmin } from '../../lambdas/features/operate/forum-setup/forum-admin.ts';
import { createClientDeps } from '../../lambdas/services/client-deps.ts';
import { membersOf } from '../../sandbox/forum/groups.ts';
import { environmentSecretStore } from '../../server/environment-secret-store.ts';
import { createCliHarness, scratch, start } from './cli-harness.ts';
import { scriptedPrompter } from './scripted-prompter.ts';

const BOT = 'instagram-bridge';
const SCOPES = ['global:read', 'topics:write', 'uploads:create', 'posts:edit', 'revisions:modify'];

async function createSetup(more = {}) {
  const harness = await createCliHarness({ moderators: 'team', rule: { tags: 'gram', approval: true }, ...more });
  const { forum } = harness;
  forum.addUser({ username: 'owner', admin: true });
  const adminKey = forum.addKey({ username: 'owner', access: 'write' }).key;
  const stored = new Map<string, string>();
  const told: string[] = [];
  const store = {
    place: 'the store',
    read: async (name) => stored.get(name),
    write: async (name, key) => void stored.set(name, key),
  };
  const slept: number[] = [];
  const deps = createClientDeps(checkSettings(harness.settings), environmentSecretStore({}), telemetryFor({}));
  deps.clock.sleep = async (ms) => void slept.push(ms);
  const signIn = (key) => signInAsAdmin(deps, key);

  /** Without answers, this is `--yes`. */
  async function run({ answers, key = adminKey, hasStore = true } = {}) {
    const setup = { deps, prompter: scriptedPrompter(answers, told), admin: await signIn(key), environment: {} };
    return prepareForum({ ...setup, storage: hasStore ? store : undefined }, { yes: !answers, json: true });
  }
  return {
    ...harness,
    adminKey,
    stored,
    told,
    slept,
    run,
    signIn,
    writes: () => forum.requests.filter(({ method }) => method !== 'GET').map(({ path }) => path),
    botKeys: () => [...forum.keys.values()].filter(({ user }) => user.username === BOT),
    members: () => membersOf(forum, forum.group('team')).map(({ username }) => username),
  };
}

const resultsOf = ({ steps }) => steps.map(({ subject, result }) => `${subject} ${result}`).join(', ');

test.each(['objects', 'strings'])('it makes everything once, on a forum whose tags are %s', async (tagStyle) => {
  const { forum, run, stored, writes, botKeys, members, told } = await createSetup();
  forum.tagStyle = tagStyle;
  expect(resultsOf(await run())).toBe('user done, role done, group done, tag done, key done');
  expect(forum.users.get(BOT)).toMatchObject({ moderator: true, admin: false, isInactive: false });
  expect(forum.group('team')).toMatchObject({
    messageableBy: 'staff',
    publicAdmission: false,
    notificationLevel: 'watching',
  });
  expect([members(), forum.staffTags]).toEqual([['owner'], ['gram']]);
  expect(botKeys()).toMatchObject([{ key: stored.get('DISCOURSE_API_KEY'), scopes: SCOPES, allUsers: false }]);
  expect(told.at(-1)).toContain(`Revoke the admin’s key at ${forum.baseUrl}/admin/api/keys`);

  const before = writes();
  expect(await run()).toMatchObject({ ok: true, key: null });
  expect(await run({ hasStore: false })).toMatchObject({ ok: true, key: null });
  expect(writes()).toEqual(before);
});

test('nothing is written until the plan is accepted', async () => {
  const { run, writes, told } = await createSetup();
  expect(await run({ answers: [false] })).toBeUndefined();
  expect(told[0]).toMatch(/To do: Make the user.*moderator.*"team".*"gram".*a key/s);
  expect(writes()).toEqual([]);
});

test.each(['/users.json', 'grant_moderation', '/admin/groups.json', '/tag_groups.json', '/admin/api/keys.json'])(
  'after the response to %s is lost, a second run finishes the work',
  async (path) => {
    const { forum, run, members, writes } = await createSetup();
    forum.inject('lost-answer', { path: new RegExp(path), method: path.startsWith('grant') ? 'PUT' : 'POST' });
    await expect(run({ hasStore: false })).rejects.toThrow('Run forum-setup again');
    const { ok, key } = await run({ hasStore: false });
    expect([ok, forum.keys.get(key).user.moderator, members(), forum.staffTags]).toEqual([
      true,
      true,
      ['owner'],
      ['gram'],
    ]);
    expect(writes()).toHaveLength(path.includes('keys') ? 6 : 5);
  },
);

test.each([
  ['closed registration', (forum) => (forum.allowNewRegistrations = false), /not allowed at this time/],
  ['an invite code', (forum) => (forum.inviteCode = 'welcome'), /invite code/],
  ['a required field', (forum) => forum.addUserField({ name: 'Town', required: true }), /user fields/],
  [
    'a taken address',
    (forum) => forum.addUser({ username: 'x', email: `${BOT}@ig-bridge.invalid` }),
    /reported success/,
  ],
])('with %s, the user is made by hand and the rest goes on', async (_, arrange, reason) => {
  const { forum, run } = await createSetup();
  arrange(forum);
  const first = await run();
  expect([first.ok, resultsOf(first)]).toEqual([false, 'user manual, role skipped, group done, tag done, key skipped']);
  expect(first.steps[0].text).toMatch(reason);

  forum.addUser({ username: BOT });
  const second = await run({ answers: [true, true, true] });
  expect(resultsOf(second)).toBe('user present, role done, group present, tag present, key done');
});

test.each([
  [
    'a member who has posts',
    (forum) => forum.createTopic({ title: 'Mine', cooked: 'Hello', category: 'chat', username: BOT }),
    [],
  ],
  ['an admin', (forum) => forum.addUser({ username: BOT, admin: true }), []],
  ['a moderator, with --yes', (forum) => forum.addUser({ username: BOT, moderator: true }), undefined],
  [
    'a member with the bridge’s full name',
    (forum) => forum.addUser({ username: BOT, name: 'Instagram bridge' }),
    [false],
  ],
  [
    'someone who signed up with the bridge’s address',
    (forum) => forum.addUser({ username: BOT, email: `${BOT}@ig-bridge.invalid`, isInactive: true }),
    [],
  ],
])('%s never becomes the bridge', async (_, arrange, answers) => {
  const { forum, run, botKeys } = await createSetup();
  arrange(forum);
  const before = structuredClone(forum.users.get(BOT));
  const result = await run({ answers: answers && [...answers, true] });
  expect(resultsOf(result)).toBe('user manual, role skipped, group done, tag done, key skipped');
  expect([forum.users.get(BOT), botKeys()]).toEqual([before, []]);
});

test('a group and a tag that exist are changed only when a person agrees', async () => {
  const { forum, run, members } = await createSetup();
  forum.addGroup({ name: 'team', members: ['alice'], publicAdmission: true });
  forum.createTopic({ title: 'Tagged', cooked: 'Hello', category: 'chat', tags: ['gram'] });
  const { ok, steps } = await run();
  expect([ok, members(), forum.staffTags]).toEqual([false, ['alice'], []]);
  expect(steps.map(({ text }) => text).join()).toMatch(
    /Anyone can join.*Who can message this group.*any member who adds/,
  );

  await run({ answers: [true, true, true] });
  expect([members().sort(), forum.staffTags]).toEqual([['alice', 'owner'], ['gram']]);
});

test('it makes the tag on a forum that no longer takes tag_names', async () => {
  const { forum, run } = await createSetup();
  Object.assign(forum, { tagStyle: 'objects', takesTagNames: false });
  expect([(await run()).ok, forum.staffTags, forum.tagGroups.length]).toEqual([true, ['gram'], 1]);
});

test('a tag that the forum drops with status 200 is left to do by hand', async () => {
  const { forum, run } = await createSetup();
  Object.assign(forum, { takesTagNames: false, makesTagsWithoutId: false });
  expect(resultsOf(await run())).toBe('user done, role done, group done, tag manual, key done');
  expect((await run()).steps[3]).toMatchObject({ result: 'manual', text: expect.stringContaining('/tag_groups') });
  expect(forum.tagGroups).toHaveLength(1);
});

test('a key that lacks a scope is replaced by one for the same user', async () => {
  const { forum, run, stored } = await createSetup();
  forum.addUser({ username: 'older-bot', moderator: true });
  stored.set('DISCOURSE_API_KEY', forum.addKey({ username: 'older-bot', scopes: SCOPES.slice(0, 3) }).key);
  await run();
  expect(forum.keys.get(stored.get('DISCOURSE_API_KEY'))).toMatchObject({
    scopes: SCOPES,
    user: { username: 'older-bot' },
  });
  expect(forum.users.has(BOT)).toBe(false);
});

test('only a global key of an admin is taken, and one for all users names no member', async () => {
  const { forum, run, signIn } = await createSetup();
  await expect(signIn('wrong')).rejects.toThrow('refuses that key');
  await expect(signIn(forum.addKey({ username: 'alice', access: 'write' }).key)).rejects.toThrow('not an admin');
  await expect(signIn(forum.addKey({ username: 'owner' }).key)).rejects.toThrow('limited to some scopes');
  const result = await run({ key: forum.addKey({ allUsers: true, access: 'write' }).key });
  expect(resultsOf(result)).toBe('user done, role done, group done, group manual, tag done, key done');
});

test('it waits when the forum limits its requests', async () => {
  const { forum, run, slept } = await createSetup();
  forum.inject('controller-429', { path: /admin\/groups/, method: 'POST' });
  expect([(await run()).ok, slept.length]).toEqual([true, 1]);
});

test('the command needs --yes without a terminal, and shows the admin’s key nowhere', async () => {
  const { folder, adminKey, writes, env } = await createSetup({ data: 'ledger' });
  const cli = (args, more = {}) =>
    start(folder, args, { env: { ...env, DISCOURSE_ADMIN_KEY: adminKey, ...more } }).done;
  expect(await cli(['forum-setup'])).toMatchObject({ code: 1, stderr: expect.stringMatching(/To do.*--yes/s) });
  expect(writes()).toEqual([]);

  const made = await cli(['forum-setup', '--yes', '--json', '--verbose']);
  const { key, storedIn } = JSON.parse(made.stdout);
  expect([made.code, storedIn, readdirSync(folder)]).toEqual([0, null, ['bridge.yaml']]);
  expect(made.stdout + made.stderr).not.toContain(adminKey);
  expect(made.stderr).not.toContain(key);
  const { checks } = JSON.parse((await cli(['doctor', '--trial', '--json'], { DISCOURSE_API_KEY: key })).stdout);
  const forumChecks = checks.filter(({ check }) => ['key', 'tag', 'writing', 'bot', 'moderators'].includes(check));
  expect(forumChecks.map(({ result }) => result)).toEqual(Array(5).fill('ok'));
  const trial = checks.filter(({ check }) => check === 'trial');
  expect(new Set(trial.map(({ result }) => result))).toEqual(new Set(['ok', 'unchecked']));
});

test('the secrets file keeps other lines, is private, and gives way to the environment', () => {
  const file = join(scratch(), 'bridge.env');
  writeFileSync(file, '# Mine\nexport DISCOURSE_API_KEY=old\nNODE_OPTIONS=--inspect\nMETA_APP_SECRET=file');
  writeSecret(file, 'DISCOURSE_API_KEY', 'a$b#c');
  const environment = { META_APP_SECRET: 'set' };
  loadSecretsFile(file, environment);
  expect(environment).toEqual({ DISCOURSE_API_KEY: 'a$b#c', META_APP_SECRET: 'set' });
  expect(readFileSync(file, 'utf8')).toMatch(/^# Mine\nNODE_OPTIONS/);
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);
});

test.each([
  '\uFEFFDISCOURSE_API_KEY=a\r\nMETA_APP_SECRET=b#c\r\n',
  'DISCOURSE_API_KEY=a\rMETA_APP_SECRET=b#c\r',
  `export DISCOURSE_API_KEY="a"\n   \nexport  META_APP_SECRET='b#c' # From Meta\n`,
  'My secrets\n\tDISCOURSE_API_KEY = a # The bridge’s\n  # META_APP_SECRET=old\nMETA_APP_SECRET=b#c ',
])('the secrets file can be written as %j', (text) => {
  const file = join(scratch(), 'bridge.env');
  writeFileSync(file, text);
  expect(readSecretsFile(file)).toEqual({ DISCOURSE_API_KEY: 'a', META_APP_SECRET: 'b#c' });
  writeSecret(file, 'DISCOURSE_API_KEY', 'new');
  expect(readSecretsFile(file)).toEqual({ DISCOURSE_API_KEY: 'new', META_APP_SECRET: 'b#c' });
});

test.each([
  [`\nDISCOURSE_API_KEY='hush\nMETA_APP_SECRET='b'`, 'line 2'],
  ['DISCOURSE_API_KEY: hush', 'line 1'],
  ['DISCOURSE_API_KEY=“hush”', 'line 1'],
  [Buffer.from('\uFEFFDISCOURSE_API_KEY=hush', 'utf16le'), 'UTF-8'],
])('a secret that cannot be read is an error that does not repeat it (%#)', (text, cause) => {
  const file = join(scratch(), 'bridge.env');
  writeFileSync(file, text);
  expect(() => readSecretsFile(file)).toThrow(cause);
  expect(() => readSecretsFile(file)).not.toThrow('hush');
});

test('the sandbox forum hides its admin routes from a moderator, and from an admin’s key with scopes', async () => {
  const { forum } = await createSetup();
  forum.addUser({ username: 'mia', moderator: true });
  const send = async ({ headers }, path, body) => {
    const request = {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    return (await fetch(forum.baseUrl + path, request)).status;
  };
  const key = (scope_id) => ({ key: { description: 'A key', username: 'mia', scopes: [{ scope_id }] } });
  const [moderator, scoped, admin] = [
    { username: 'mia', scopes: [] },
    { username: 'owner', scopes: SCOPES },
    { username: 'owner', scopes: [] },
  ].map((each) => forum.addKey(each));
  expect([
    await send(moderator, '/admin/api/keys.json', key('global:read')),
    await send(scoped, '/admin/api/keys.json', key('global:read')),
    await send(admin, '/admin/api/keys.json', key('global: read')),
    await send(admin, '/admin/groups.json', { group: { name: 'mia' } }),
    await send(admin, `/admin/api/keys/${forum.keys.size}/revoke`, {}),
    await send(admin, '/admin/groups.json', { group: { name: 'crew' } }),
  ]).toEqual([404, 403, 400, 422, 200, 403]);
});
