import { describe, expect, test } from 'vitest';
import { DAY, HOUR } from '../../lambdas/job/clock.ts';
import { openStage } from '../stage.ts';

describe('consent', () => {
  async function asking(rule = {}) {
    const forum = { userFields: { handle: 'Instagram', consent: 'Share my posts' } };
    const stage = await openStage({ forum, rules: [{ categories: ['showcase'], needsConsent: true, ...rule }] });
    for (const name of Object.values(forum.userFields)) stage.forum.addUserField({ name, public: true });
    const post = stage.photoPost();
    return { stage, post, answer: (value) => stage.forum.setUserField('alice', 'Share my posts', value) };
  }

  test('is awaited, and the post then credits the author’s own handle', async () => {
    const { stage, post, answer } = await asking();
    answer('false');
    await stage.minute(3);
    expect(await stage.fate(post)).toMatch(/^waiting: .*not consented/);

    answer('true');
    stage.forum.setUserField('alice', 'Instagram', 'https://www.instagram.com/alice.draws/');
    await stage.after(HOUR);
    await stage.minute();
    expect(stage.feed()).toMatchObject([{ caption: expect.stringContaining('@alice.draws') }]);
  });

  test('that others have not given takes no turn from a post that has it', async () => {
    const { stage, post, answer } = await asking();
    answer('true');
    for (let count = 0; count < 5; count++) stage.photoPost({ username: 'bob' });
    await stage.minute();
    const forum = { userFields: { consent: 'Share my posts' } };
    stage.deploy({
      forum,
      accounts: { main: { minGap: '15m' } },
      rules: [{ categories: 'showcase', needsConsent: true }],
    });
    stage.clock.advance(HOUR);
    const next = stage.photoPost();
    await stage.minute();
    expect(stage.published()).toEqual([post.id, next.id]);
  });

  test('that is withdrawn during a slow upload stops the post', async () => {
    const { stage, post, answer } = await asking({ maxWait: '1d' });
    answer('true');
    stage.instagram.onCall = ({ method }) => {
      if (method !== 'POST') return;
      answer(undefined);
      stage.clock.advance(31_000);
    };
    await stage.minute();
    await stage.after(2 * DAY);
    expect(await stage.fate(post)).toMatch(/^skipped: .*not consented/);
    expect(stage.feed()).toEqual([]);
  });
});

test.each([
  ['is answered', undefined, undefined, 1],
  ['is posted but not answered', 'dropped', 'after', 1],
  ['is lost on its way', 'dropped', 'before', 0],
])('a first comment that %s is sent once', async (_, fault, when, shown) => {
  const stage = await openStage({ rules: [{ categories: ['showcase'], firstComment: 'More at {{ code }}' }] });
  const isComment = ({ method, path }) => method === 'POST' && path.endsWith('/comments');
  stage.instagram.switches.fault = (call, phase) => (isComment(call) && phase === when ? fault : undefined);
  const post = stage.photoPost();
  await stage.minute(3);
  expect(stage.feed()[0].comments.map(({ text }) => text)).toEqual(Array(shown).fill(`More at P${post.id}`));
  expect(stage.instagram.calls.filter(isComment)).toHaveLength(1);
  expect(await stage.fate(post)).toMatch(/^published/);
});

test('a handle that only the key can read is not published', async () => {
  const stage = await openStage({ forum: { userFields: { handle: 'Instagram' } } });
  stage.forum.addUserField({ name: 'Instagram', public: false });
  stage.useKey();
  stage.photoPost();
  stage.forum.setUserField('alice', 'Instagram', 'alice.unseen');
  await stage.minute();
  expect(stage.feed()).toMatchObject([{ caption: expect.not.stringContaining('unseen') }]);
});
