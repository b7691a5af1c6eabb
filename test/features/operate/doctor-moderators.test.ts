import { expect, test } from 'vitest';
import { runChecks } from '../../../lambdas/features/operate/doctor/doctor.ts';
import type { Scope } from '../../../sandbox/forum/forum.ts';
import { createHarness, type HarnessOptions, type TestHarness } from '../../harness.ts';

const SCOPES: Scope[] = ['global:read', 'topics:write', 'uploads:create'];

async function setUp(options: HarnessOptions = {}) {
  const harness = await createHarness({ running: false, moderators: 'team', ...options });
  harness.forum.addUser({ username: 'bridge', moderator: true });
  harness.forum.addGroup({ name: 'Team', members: ['bridge', 'mia'], visibility: 'members', messageableBy: 'staff' });
  harness.useKey({ username: 'bridge', scopes: SCOPES });
  return harness;
}

/** The findings about the key, the bot and the group, each as a line. */
async function runDoctor({ deps }: TestHarness) {
  const lines: string[] = [];
  for await (const { result, check, message } of runChecks(deps, { reason: 'Not deployed.' })) {
    if (check === 'uploads') break;
    if (['key', 'writing', 'bot', 'moderators'].includes(check)) lines.push(`${result} ${check}: ${message}`);
  }
  return lines;
}

const group = (changes: object) => (harness: TestHarness) => harness.forum.addGroup({ name: 'Team', ...changes });
const role = (changes: object) => (harness: TestHarness) => harness.forum.addUser({ username: 'bridge', ...changes });
const without = (scope: Scope) => (harness: TestHarness) =>
  harness.useKey({ username: 'bridge', scopes: SCOPES.filter((each) => each !== scope) });
const removeKey = ({ parameters, deps }: TestHarness) => {
  for (const name of parameters.keys()) if (name.endsWith('DISCOURSE_API_KEY')) parameters.delete(name);
  deps.secrets.forget('DISCOURSE_API_KEY');
};

test.each([[SCOPES], [[]]])(
  'a moderator with the scopes %j and a closed group pass, and nothing is written',
  async (scopes) => {
    const harness = await setUp();
    harness.useKey({ username: 'bridge', scopes });
    const lines = await runDoctor(harness);
    expect(lines.map((line) => line.split(':')[0])).toEqual(['ok key', 'ok writing', 'ok bot', 'ok moderators']);
    expect(harness.forum.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  },
);

const CASES: [string, HarnessOptions, (harness: TestHarness) => unknown, RegExp][] = [
  ['a group that nobody can message', {}, group({ messageableBy: 'nobody' }), /^failed moderators: .*may not message/],
  ['no key', {}, removeKey, /^failed writing: There is no key.*uploads: create/],
  [
    'a user key',
    {},
    (s) => [removeKey(s), s.useKey({ username: 'bridge', kind: 'user', access: 'write' })],
    /^failed writing: .*user key/,
  ],
  ['a key that cannot read', {}, without('global:read'), /^failed key: The key lacks the scope global: read/],
  ['a key that cannot post', {}, without('topics:write'), /^failed writing: The key lacks topics: write\./],
  ['a key that cannot upload', {}, without('uploads:create'), /^failed writing: The key lacks uploads: create\./],
  ['a bot that is not a moderator', {}, role({ moderator: false }), /^failed bot: .*Grant moderation/],
  ['a bot that may not message the group', {}, role({ moderator: false }), /^failed moderators: .*may not message/],
  ['an admin’s key', {}, role({ admin: true }), /^warning bot: .*not an admin/],
  ['the system user', {}, (s) => s.useKey({ access: 'write' }), /^failed bot: .*miss every mention/],
  [
    'a forum without whispers',
    { sandboxForum: { whispersAllowedGroups: [] } },
    () => {},
    /^ok bot: .*cannot read whispers/,
  ],
  [
    'whispered links on a forum without whispers',
    { sandboxForum: { whispersAllowedGroups: [] }, rules: [{ categories: ['showcase'], writeBack: 'whisper' }] },
    () => {},
    /^failed writing: .*whispers allowed groups/,
  ],
  ['a mistyped group', { moderators: 'taem' }, () => {}, /^failed moderators: .*no group "taem"/],
  ['a hidden group', {}, group({ visibility: 'owners' }), /^failed moderators: .*who can see it/],
  ['hidden members', {}, group({ membersVisibility: 'owners' }), /^failed moderators: .*cannot see who is in/],
  ['a group that anyone can join', {}, group({ publicAdmission: true }), /^failed moderators: Anyone can join/],
  ['a trust level', { moderators: 'trust_level_2' }, () => {}, /^failed moderators: .*adds users .* by itself/],
  ['a group of the bot alone', {}, (s) => s.forum.removeMember('team', 'mia'), /^failed moderators: .*no member/],
  ['a muted group', {}, group({ notificationLevel: 'muted' }), /^warning moderators: .*no notification.*Watching/],
  [
    'a group that hears only first posts',
    {},
    group({ notificationLevel: 'watching-first-post' }),
    /^warning moderators: .*replies/,
  ],
  [
    'the forum’s own moderators group, which only tracks',
    { moderators: 'moderators' },
    (s) => s.forum.addUser({ username: 'mia', moderator: true }),
    /^warning moderators: .*no notification/,
  ],
];

test.each(CASES)('doctor reports %s', async (_, options, change, expected) => {
  const harness = await setUp(options);
  change(harness);
  expect(await runDoctor(harness)).toContainEqual(expect.stringMatching(expected));
});
