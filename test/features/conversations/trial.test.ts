import { expect, test } from 'vitest';
import { runTrial } from '../../../lambdas/features/conversations/trial/trial.ts';
import type { Finding } from '../../../lambdas/features/operate/doctor/finding.ts';
import type { ForumOptions } from '../../../sandbox/forum/forum.ts';
import { json, notFound } from '../../../sandbox/forum/responses.ts';
import { directHttp } from '../../direct-http.ts';
import { createHarness, type HarnessOptions, type TestHarness } from '../../harness.ts';

async function setUp(options: HarnessOptions = {}) {
  const harness = await createHarness({ running: false, moderators: 'team', ...options });
  harness.forum.addUser({ username: 'bridge', moderator: true });
  harness.forum.addGroup({ name: 'team', members: ['bridge', 'mia'], visibility: 'members', messageableBy: 'staff' });
  const { key } = harness.useKey({ username: 'bridge', scopes: ['global:read', 'topics:write', 'uploads:create'] });
  return Object.assign(harness, { key });
}

const sentPosts = ({ forum }: TestHarness) => forum.posts.all().filter(({ user }) => user.username === 'bridge');
const tap = (harness: TestHarness, option = 0, username = 'mia') =>
  harness.forum.voteAs(username, sentPosts(harness).at(-1).id, option);

/** Returns each finding as a line. `whenAsked` is what the person at the terminal does. */
async function trial(harness: TestHarness, whenAsked?: () => void, earlier: Finding[] = []) {
  const announce = whenAsked && ((text: string) => text.includes('tap') && whenAsked());
  const lines: string[] = [];
  for await (const { result, subject, message } of runTrial(harness.deps, { earlier, announce }))
    lines.push(`${result} ${subject}: ${message}`);
  return lines;
}

const problems = (lines: string[]) => lines.filter((line) => !line.startsWith('ok'));

test.each<HarnessOptions>([
  {},
  { sandboxForum: { era: 'B1', subfolder: 'forum', secureUploads: true } },
  { language: 'ja' },
  { language: 'ar' },
])('one message with a picture and a poll is sent and found again, with %j', async (options) => {
  const harness = await setUp(options);
  const lines = await trial(harness, () => tap(harness));
  expect(problems(lines)).toEqual([]);
  expect(lines.map((line) => /^ok (.+?):/.exec(line)?.[1]).join()).toBe(
    'members,message,external id,topic,marker,picture,inbox,notifications,poll,voters',
  );
  expect(sentPosts(harness)).toMatchObject([{ topic: { recipients: ['team'] } }]);
  expect(sentPosts(harness)[0].cooked).toMatch(/<strong>.*<img .*class="poll"/s);
  expect(sentPosts(harness)[0].cooked.includes('needs no answer')).toBe(!options.language);
});

test('a redirect to http:// from behind a proxy is followed on https://', async () => {
  const harness = await setUp({ forum: { url: 'https://forum.test' } });
  const { forum, deps } = harness;
  Object.assign(forum, { baseUrl: 'https://forum.test', redirectOrigin: 'http://forum.test' });
  deps.http = directHttp([{ url: forum.baseUrl, handle: forum.handle }], ({ url }) =>
    Promise.reject(new Error(`${url} is not the forum.`)),
  );
  expect(problems(await trial(harness, () => tap(harness)))).toEqual([]);
});

const switches = (changes: ForumOptions) => (harness: TestHarness) => Object.assign(harness.forum, changes);
const rewrite = (from: RegExp, to: string) => switches({ rewriteRaw: (raw) => raw.replace(from, to) });
const respond =
  (path: string | RegExp, response = notFound()) =>
  ({ forum }: TestHarness) =>
    forum.inject(response, { path, times: Number.POSITIVE_INFINITY });

const MISMATCHES: [string, (harness: TestHarness) => unknown, RegExp][] = [
  ['an ignored external id', switches({ storesExternalIds: false }), /^failed external id: .*finds nothing/],
  [
    'a proxy that drops the host',
    switches({ redirectOrigin: 'http://127.0.0.1:1' }),
    /^failed external id: .*redirect to http:\/\/127.0.0.1:1\/t\/.*Host header/,
  ],
  ['a held message', switches({ holdsPosts: true }), /^failed message: .*holds the message for approval/],
  ['a blocked word', switches({ blockedWords: ['test'] }), /^failed message: The forum refused/],
  ['a removed comment', rewrite(/<!--.*?-->/, ''), /^failed marker: .*no longer begins/],
  ['posts without Markdown', switches({ omittedPostFields: ['raw'] }), /^failed marker: .*without raw/],
  ['posts without a user', switches({ omittedPostFields: ['user_id'] }), /^failed marker: .*user_id undefined/],
  ['posts without a date', switches({ omittedPostFields: ['created_at'] }), /^failed message: .*at "created_at"/],
  ['an unlisted message', switches({ listsGroupMessages: false }), /^failed inbox: .*does not list/],
  ['own posts that are not marked', switches({ omittedPostFields: ['yours'] }), /^failed inbox: .*without yours/],
  ['no list of messages', respond('/private-posts.json'), /^failed inbox: .*refused \/private-posts.json/],
  [
    'other notifications',
    respond('/notifications.json', json({}, 200, { 'x-discourse-username': 'bridge' })),
    /^failed notifications: .*at "notifications"/,
  ],
  ['a message that cannot be read', respond(/^\/t\/\d+\.json/), /^failed topic: .*personal message/],
  ['polls that are off', switches({ pollsEnabled: false }), /^warning poll: .*"poll enabled"/],
  ['a refused poll', switches({ pollFault: 'refused' }), /^warning poll: .*not allowed to create polls/],
  ['a poll that stays text', rewrite(/\[(?=\/?poll)/g, '\\['), /^failed poll: .*cooked has no poll/],
  ['posts without polls', switches({ omittedPostFields: ['polls'] }), /^failed poll: .*without readable polls/],
  ['an anonymous poll', switches({ pollFault: 'anonymous' }), /^failed poll: .*without public/],
  ['a poll without voters', switches({ pollFault: 'no-voters' }), /^failed voters: .*preloaded_voters/],
  ['an unresolved upload', rewrite(/upload:\/\/\w+/, 'upload://gone'), /^failed picture: .*has no picture/],
  ['a picture on another host', switches({ cdnUrl: 'http://127.0.0.1:1' }), /^warning picture: .*mediaHosts/],
  [
    'a key that cannot upload',
    (harness) => harness.useKey({ username: 'bridge', scopes: ['global:read', 'topics:write'] }),
    /^failed picture: The forum refused the preview picture/,
  ],
  [
    'hidden members',
    ({ forum }) => forum.addGroup({ name: 'team', membersVisibility: 'owners' }),
    /^failed members: .*members.json/,
  ],
];

test.each(MISMATCHES)('the trial names %s first', async (_, change, expected) => {
  const harness = await setUp();
  change(harness);
  expect(problems(await trial(harness, () => tap(harness)))[0]).toMatch(expected);
  expect(sentPosts(harness).length).toBeLessThanOrEqual(1);
});

test('a key that the forum quotes is not repeated', async () => {
  const harness = await setUp();
  harness.forum.inject(json({ errors: [`Bad key ${harness.key}`] }, 422), { method: 'POST', times: 9 });
  const report = (await trial(harness)).join('\n');
  expect(report).toContain('Bad key [secret]');
  expect(report).not.toContain(harness.key);
});

test('the trial waits out a rate limit, and sends one message', async () => {
  const harness = await setUp();
  harness.forum.inject('controller-429', { method: 'POST', path: '/posts.json' });
  harness.forum.inject('controller-429', { path: '/private-posts.json' });
  expect(problems(await trial(harness, () => tap(harness)))).toEqual([]);
  expect(sentPosts(harness)).toHaveLength(1);
});

test('the trial waits a minute for a vote only if a person is there, and says what the vote means', async () => {
  const harness = await setUp();
  const secondsOf = async (whenAsked?: () => void) => {
    const start = harness.clock.now();
    expect(problems(await trial(harness, whenAsked))).toEqual([expect.stringMatching(/^unchecked voters/)]);
    return (harness.clock.now() - start) / 1000;
  };
  expect([await secondsOf(), await secondsOf(() => {})]).toEqual([0, 60]);
  expect((await trial(harness, () => tap(harness, 1))).at(-1)).toMatch(/^warning voters: mia .*cannot see/);
  harness.forum.addUser({ username: 'root', admin: true });
  expect((await trial(harness, () => tap(harness, 0, 'root'))).at(-1)).toMatch(/^warning voters: .*not in the group/);
});

test('nothing is sent without moderators, or with a key that has failed its check', async () => {
  const harness = await setUp();
  const earlier: Finding[] = [{ check: 'key', subject: null, result: 'failed', message: '' }];
  expect(await trial(harness, undefined, earlier)).toEqual([expect.stringMatching(/^unchecked .*Fix the key/)]);
  harness.deploy({});
  expect(await trial(harness)).toEqual([expect.stringMatching(/^unchecked .*Set `moderators`/)]);
  expect(harness.forum.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
});

test('votes and replies in the test message decide nothing, and hold up no post', async () => {
  const harness = await setUp({ rules: [{ categories: ['showcase'], approval: true }] });
  const { forum } = harness;
  await harness.minute();
  const post = harness.photoPost();
  await harness.minute(2);
  const [preview] = sentPosts(harness);
  await trial(harness, () => tap(harness));
  const { topicId } = sentPosts(harness).at(-1);
  for (const words of ['approve this', `approve P${post.id}`, '@bridge approve this', 'What is this about?']) {
    await harness.minute();
    forum.writeAs('mia', topicId, words);
  }
  await harness.minute(2);
  expect((await harness.job(post)).status.state).toBe('review');
  expect(sentPosts(harness)).toHaveLength(2);
  expect((await harness.deps.ledger.account(harness.account().id)).ledgerRestore).toBeUndefined();

  forum.voteAs('mia', preview.id, 0);
  await harness.minute(2);
  expect(harness.published()).toEqual([post.id]);
  expect(harness.logs.filter(({ level }) => level !== 'info')).toEqual([]);
});
