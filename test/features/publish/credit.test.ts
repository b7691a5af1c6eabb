import { describe, expect, test } from 'vitest';
import { DAY, HOUR } from '../../../lambdas/domain/time.ts';
import { createHarness } from '../../harness.ts';

describe('consent', () => {
  async function asking(rule = {}) {
    const forum = { userFields: { handle: 'Instagram', consent: 'Share my posts' } };
    const harness = await createHarness({ forum, rules: [{ categories: ['showcase'], needsConsent: true, ...rule }] });
    for (const name of Object.values(forum.userFields)) harness.forum.addUserField({ name, public: true });
    const post = harness.photoPost();
    return { harness, post, setConsent: (value) => harness.forum.setUserField('alice', 'Share my posts', value) };
  }

  test('is awaited, and the post then credits the author’s own handle', async () => {
    const { harness, post, setConsent } = await asking();
    setConsent('false');
    await harness.minute(3);
    expect(await harness.stateAndReason(post)).toMatch(/^waiting: .*not consented/);

    setConsent('true');
    harness.forum.setUserField('alice', 'Instagram', 'https://www.instagram.com/alice.draws/');
    await harness.after(HOUR);
    await harness.minute();
    expect(harness.feed()).toMatchObject([{ caption: expect.stringContaining('@alice.draws') }]);
  });

  test('that others have not given takes no turn from a post that has it', async () => {
    const { harness, post, setConsent } = await asking();
    setConsent('true');
    for (let count = 0; count < 5; count++) harness.photoPost({ username: 'bob' });
    await harness.minute();
    const forum = { userFields: { consent: 'Share my posts' } };
    harness.deploy({
      forum,
      accounts: { main: { minGap: '15m' } },
      rules: [{ categories: 'showcase', needsConsent: true }],
    });
    harness.clock.advance(HOUR);
    const next = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual([post.id, next.id]);
  });

  test('that is withdrawn during a slow upload stops the post', async () => {
    const { harness, post, setConsent } = await asking({ maxWait: '1d' });
    setConsent('true');
    harness.instagram.onCall = ({ method }) => {
      if (method !== 'POST') return;
      setConsent(undefined);
      harness.clock.advance(31_000);
    };
    await harness.minute();
    await harness.after(2 * DAY);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: .*not consented/);
    expect(harness.feed()).toEqual([]);
  });
});

test.each([
  ['gets a response', undefined, undefined, 1],
  ['is posted but gets no response', 'dropped', 'after', 1],
  ['is lost on its way', 'dropped', 'before', 0],
])('a first comment that %s is sent once', async (_, fault, when, shown) => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], firstComment: 'More at {{ code }}' }] });
  const isComment = ({ method, path }) => method === 'POST' && path.endsWith('/comments');
  harness.instagram.switches.fault = (call, phase) => (isComment(call) && phase === when ? fault : undefined);
  const post = harness.photoPost();
  await harness.minute(3);
  expect(harness.feed()[0].comments.map(({ text }) => text)).toEqual(Array(shown).fill(`More at P${post.id}`));
  expect(harness.instagram.calls.filter(isComment)).toHaveLength(1);
  expect(await harness.stateAndReason(post)).toMatch(/^published/);
});

test('a handle that only the key can read is not published', async () => {
  const harness = await createHarness({ forum: { userFields: { handle: 'Instagram' } } });
  harness.forum.addUserField({ name: 'Instagram', public: false });
  harness.useKey();
  harness.photoPost();
  harness.forum.setUserField('alice', 'Instagram', 'alice.unseen');
  await harness.minute();
  expect(harness.feed()).toMatchObject([{ caption: expect.not.stringContaining('unseen') }]);
});
