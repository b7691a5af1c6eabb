import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../../lambdas/domain/time.ts';
import { checkDeployedContainer } from '../../../lambdas/features/operate/doctor/container.ts';
import { runChecks } from '../../../lambdas/features/operate/doctor/doctor.ts';
import { clientsFor } from '../../aws/access.ts';
import { createHarness, type HarnessOptions, type TestHarness, tokenOf } from '../../harness.ts';

/** Returns each finding as a line. The publisher runs while `doctor` waits, as a deployed publisher does. */
async function runDoctor(
  harness: TestHarness,
  { publisher = () => harness.drain(), settings = harness.deps.settings } = {},
) {
  const sleep = (ms: number) => publisher().then(() => harness.clock.sleep(ms));
  const clock = { now: harness.clock.now, random: Math.random, sleep };
  const deps = { ...harness.deps, settings, clock, forumCache: {} };
  const checkContainer = checkDeployedContainer.bind(undefined, deps);
  const lines: string[] = [];
  for await (const { result, check, message } of runChecks(deps, { deps, isRunning: true, checkContainer })) {
    lines.push(`${result} ${check}: ${message}`);
  }
  return lines;
}

const problems = (lines: string[]) => lines.filter((line) => !line.startsWith('ok'));

test('a correctly set up bridge passes every check, and nothing is published, written or left behind', async () => {
  const harness = await createHarness({
    forum: { userFields: { handle: 'Instagram' } },
    rules: [{ categories: ['showcase'], tags: ['gram'], exclude: { categories: 'general', users: 'alice' } }],
    alerts: { forumGroup: 'moderators' },
    sandboxForum: { staffTags: ['gram'] },
    emulated: true,
  });
  harness.forum.addUserField({ name: 'Instagram' });
  harness.useKey({ username: 'bridge', access: 'write' });
  harness.photoPost();
  const lines = await runDoctor(harness);

  expect(problems(lines)).toEqual([]);
  expect(lines.map((line) => /^ok (.+?):/.exec(line)?.[1]).join()).toBe(
    'forum,key,category,tag,exclusion,exclusion,profile field,writing,uploads,token,permissions,account,quota,container,publishing,poller',
  );
  const writes = [...harness.instagram.calls, ...harness.forum.requests].filter(({ method }) => method !== 'GET');
  expect(writes.map(({ path }) => path)).toEqual([`/${harness.account().id}/media`]);
  const { s3 } = clientsFor(harness.aws.access);
  const { Contents = [] } = await s3.send(new ListObjectsV2Command({ Bucket: harness.aws.bucket }));
  s3.destroy();
  expect(Contents).toEqual([]);
});

const member = (harness: TestHarness, access: 'read' | 'write' = 'read') =>
  harness.useKey({ username: 'bridge', access });
const alerts = (forumGroup: string) => ({ alerts: { forumGroup } });
const tagged = { rules: [{ tags: ['gram'] }] };
const rule = (more: object) => ({ rules: [{ categories: ['showcase'], ...more }] });
const idOf = (harness: TestHarness) => harness.account().id;
const withoutInsights = (harness: TestHarness) => {
  const account = harness.instagram.account(idOf(harness));
  account.permissions = account.permissions.filter((each) => !each.endsWith('_insights'));
};

const CASES: [string, HarnessOptions, (harness: TestHarness) => unknown, RegExp][] = [
  ['a firewall', {}, (s) => s.forum.inject('crawler-403', { times: 9 }), /failed forum: .*ask the forum’s admin/],
  ['a closed forum', { sandboxForum: { loginRequired: true } }, member, /failed forum: .*allowPrivate/],
  ['a revoked key', {}, (s) => s.forum.revokeKey(member(s)), /failed key: .*not revoked/],
  ['system’s key', {}, (s) => s.useKey(), /warning key: .*a user of its own/],
  ['allowPrivate with no key', rule({ allowPrivate: true }), () => {}, /failed key: allowPrivate needs/],
  [
    'a key that cannot see',
    rule({ categories: 'staff', allowPrivate: true }),
    member,
    /failed category: .*needs an API key/,
  ],
  ['a restricted category', rule({ categories: 'staff' }), (s) => s.useKey(), /failed category: .*set allowPrivate/],
  ['an open tag', tagged, (s) => s.photoPost({ tags: ['gram'] }), /warning tag: Any member/],
  ['a hidden tag', { ...tagged, sandboxForum: { hiddenTags: ['gram'] } }, member, /failed tag: .*hidden tag/],
  ['a mistyped exclusion', rule({ exclude: { users: 'alcie' } }), () => {}, /warning exclusion: .*no user "alcie"/],
  ['replies that nobody chose', rule({ tags: 'gram', posts: 'all' }), () => {}, /warning replies: .*approval: true/],
  ['a missing field', { forum: { userFields: { handle: 'ig' } } }, () => {}, /failed profile field: .*It has: none/],
  [
    'a private field',
    { forum: { userFields: { consent: 'Share' } } },
    (s) => s.forum.addUserField({ name: 'Share', public: false }),
    /failed profile field: .*private/,
  ],
  [
    'a newcomer’s hidden profile',
    { forum: { userFields: { handle: 'Instagram' } } },
    (s) => {
      s.forum.addUserField({ name: 'Instagram', public: true });
      s.forum.addUser({ username: 'carol', trustLevel: 0 });
      for (const username of ['carol', 'dan', 'eve', 'fay']) s.photoPost({ username });
    },
    /warning profile field: .*new members/,
  ],
  [
    'a profile that comes without its fields',
    { forum: { userFields: { handle: 'Instagram' } } },
    (s) => {
      s.forum.addUserField({ name: 'Instagram', public: true });
      s.forum.inject({ status: 200, headers: {}, body: '{"user":{}}' }, { path: '/u/' });
    },
    /warning profile field: .*new members/,
  ],
  ['alerts with no key', alerts('moderators'), () => {}, /failed writing: There is no key/],
  ['alerts with a read-only key', alerts('moderators'), member, /failed writing: .*topics: write/],
  ['alerts to nobody', alerts('mods'), (s) => member(s, 'write'), /failed writing: .*no group "mods"/],
  ['alerts to a closed group', alerts('admins'), (s) => member(s, 'write'), /failed writing: .*may not message/],
  [
    'uploads on another host',
    { sandboxForum: { cdnUrl: 'http://127.0.0.1:1' } },
    (s) => s.photoPost(),
    /failed uploads: .*add 127.0.0.1:1 to forum.mediaHosts/,
  ],
  [
    'uploads of which some are on the bucket',
    { sandboxForum: { bucketUrl: 'http://127.0.0.1:2' } },
    (s) => {
      const { url } = s.forum.addUpload({ bytes: Buffer.from('photo'), extension: 'jpg', onBucket: true });
      s.photoPost({ cooked: `${s.photo()}<img src="${url}">` });
    },
    /warning uploads: .*add 127.0.0.1:2 to forum.mediaHosts/,
  ],
  [
    'secure uploads that redirect to the bucket',
    { sandboxForum: { bucketUrl: 'http://127.0.0.1:2' } },
    (s) => s.photoPost({ cooked: s.photo() + s.photo({ secure: true }) }),
    /warning uploads: .*add 127.0.0.1:2 to forum.mediaHosts/,
  ],
  ['uploads that are gone', {}, (s) => s.photoPost() && s.forum.uploads.clear(), /failed uploads: .*is missing/],
  ['no token', {}, (s) => s.setSecret('INSTAGRAM_TOKEN_MAIN', ' '), /failed token: .*Set INSTAGRAM_TOKEN_MAIN/],
  ['a quoted token', {}, (s) => s.setSecret('INSTAGRAM_TOKEN_MAIN', `"${tokenOf('main')}"`), /failed token: .*quote/],
  ['a dead token', {}, (s) => s.instagram.killToken(idOf(s)), /failed token: .*Make a new one/],
  ['the other host’s token', { sandboxInstagram: { host: 'instagram' } }, () => {}, /failed token: .*graphUrl/],
  [
    'no app secret',
    { sandboxInstagram: { switches: { appSecret: 'x' } } },
    () => {},
    /failed token: .*META_APP_SECRET/,
  ],
  [
    'a token that will expire',
    {},
    (s) => s.instagram.replaceToken(idOf(s), tokenOf('main'), { expiresAt: s.clock.now() + 30 * DAY }),
    /warning token: The token expires on 2026-07-01/,
  ],
  ['no permission for insights', {}, withoutInsights, /warning permissions: .*lacks instagram_manage_insights/],
  [
    'no permission for insights under Instagram Login',
    { sandboxInstagram: { host: 'instagram' } },
    async (s) => {
      s.instagram.replaceToken(idOf(s), 'IGAAofTheStage');
      s.setSecret('INSTAGRAM_TOKEN_MAIN', 'IGAAofTheStage');
      await s.minute();
      s.photoPost();
      await s.minute(2);
      withoutInsights(s);
    },
    /warning permissions: .*lacks instagram_business_manage_insights/,
  ],
  [
    'a missing permission',
    rule({ firstComment: 'Hello' }),
    (s) => s.instagram.account(idOf(s)).permissions.splice(2),
    /failed permissions: .*instagram_manage_comments \(for firstComment\)/,
  ],
  [
    'a wrong id',
    { accounts: { main: { id: '123' } } },
    () => {},
    /failed account: .*id to 17841400000000001 \(@main\)/,
  ],
  [
    'a Page’s id',
    { accounts: { main: { id: '1017841400000000001' } } },
    () => {},
    /failed account: .*Facebook Page.*id to 17841400000000001 \(@main\)/,
  ],
  [
    'no role on the app',
    { sandboxInstagram: { switches: { noAppRole: true } } },
    () => {},
    /failed account: .*Instagram tester/,
  ],
  [
    'no role on the app, under Instagram Login',
    { sandboxInstagram: { host: 'instagram', switches: { noAppRole: true } } },
    (s) => {
      s.instagram.replaceToken(idOf(s), 'IGAAwithoutRole');
      s.setSecret('INSTAGRAM_TOKEN_MAIN', 'IGAAwithoutRole');
    },
    /failed token: .*no role.*Instagram tester/,
  ],
  ['a restricted account', {}, (s) => s.instagram.restrict(idOf(s)), /failed container: .*restricted/],
  [
    'a crawler that refuses S3',
    { sandboxInstagram: { switches: { fetchFails: () => true } } },
    () => {},
    /failed container: .*mediaDelivery: cloudfront/,
  ],
  ['a poller that has stopped', {}, (s) => s.poll().then(() => s.clock.advance(HOUR)), /failed poller: .*60 min ago/],
];

test.each(CASES)('%s is found, with its fix and no secret', async (_, options, breakSetup, expected) => {
  const harness = await createHarness({ running: false, ...options });
  await breakSetup(harness);
  const lines = await runDoctor(harness);
  expect(problems(lines)).toContainEqual(expect.stringMatching(expected));
  expect(lines.join()).not.toMatch(/EAA|X-Amz/);
});

test('Instagram Login passes, and one failed fetch is tried again', async () => {
  let fetches = 0;
  const switches = { fetchFails: () => fetches++ === 0 };
  const harness = await createHarness({ running: false, sandboxInstagram: { host: 'instagram', switches } });
  harness.instagram.replaceToken(idOf(harness), 'IGAAofTheStage');
  harness.setSecret('INSTAGRAM_TOKEN_MAIN', 'IGAAofTheStage');
  expect((await runDoctor(harness)).join('\n')).toMatch(
    /ok token: .*refreshes.*\nunchecked permissions(?:.*\n)+ok container/,
  );
});

test('an earlier test upload does not hide a publisher that is not responding, and undeployed settings are noticed', async () => {
  const harness = await createHarness();
  const settings = { ...harness.deps.settings, mediaDelivery: 'cloudfront' as const };
  expect((await runDoctor(harness, { settings })).join('\n')).toMatch(
    /warning container: The deployed settings are not/,
  );
  expect((await runDoctor(harness, { publisher: async () => {} })).join('\n')).toMatch(
    /failed container: .*not responded/,
  );
});

const showcase = (rule = {}) => ({ categories: ['showcase'], ...rule });
const twiceDaily = showcase({ schedule: { at: ['09:00', '10:00'] } });
const weeklyTop = (within: string) =>
  showcase({ schedule: { days: 'sun', at: '18:00' }, likes: { top: true, within } });

test.each<[HarnessOptions, RegExp]>([
  [
    { rules: [weeklyTop('7d')], timeZone: 'Asia/Tokyo' },
    /^ok schedule: .*Sunday 7 June at 18:00 \(Asia.Tokyo\)\.\nok likes/,
  ],
  [{ rules: [twiceDaily], accounts: { main: { minGap: '2h' } } }, /^warning schedule: .*closer than minGap/],
  [{ rules: [twiceDaily], accounts: { main: { dailyLimit: 1 } } }, /^warning schedule: .*2 time slots in a day/],
  [{ rules: [weeklyTop('2d')] }, /^warning schedule: .*Raise likes.within/],
  [{ rules: [showcase({ likes: { min: 5 } }), showcase()] }, /^warning likes: .*before they have any likes/],
  [
    { rules: [showcase({ likes: { min: 5 } })], sandboxForum: { hasFilterPage: false } },
    /^warning likes: .*no filter page/,
  ],
])('checks the time slots and the likes of %j', async (options, expected) => {
  const lines = await runDoctor(await createHarness(options));
  expect(lines.filter((line) => /^\w+ (?:schedule|likes):/.test(line)).join('\n')).toMatch(expected);
});
