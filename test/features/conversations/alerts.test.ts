import { expect, test } from 'vitest';
import { HOUR } from '../../../lambdas/domain/time.ts';
import { createHarness } from '../../harness.ts';

async function alerting(rule = {}, access = 'write') {
  const harness = await createHarness({
    rules: [{ categories: ['showcase'], ...rule }],
    alerts: { forumGroup: 'staff' },
  });
  harness.useKey({ access });
  const messages = () =>
    [...harness.forum.posts.all()].filter(({ topic }) => topic.externalId).map(({ topic }) => topic.title);
  return { harness, messages };
}

test.each([undefined, 'lost-answer', 'dropped', 'plain-503'])(
  'moderators are notified of a review once (the forum: %s)',
  async (fault) => {
    const { harness, messages } = await alerting({ approval: true });
    if (fault) harness.forum.inject(fault, { method: 'POST', path: '/posts.json' });
    const post = harness.photoPost();
    await harness.minute(4);
    await harness.after(7 * HOUR);
    expect(messages()).toEqual([`Post P${post.id} awaits review before it goes to Instagram`]);
  },
);

test('moderators are notified of a failure, and once of a stopped account', async () => {
  const { harness, messages } = await alerting();
  harness.instagram.switches.minRatio = 1.5;
  harness.photoPost();
  await harness.minute();
  harness.instagram.killToken(harness.account().id);
  harness.photoPost();
  await harness.minute(8);
  expect(messages()).toEqual([
    expect.stringContaining('could not be published'),
    'Publishing to Instagram has stopped',
  ]);
});

test('a key that may not write is logged, and not tried for ever', async () => {
  const { harness } = await alerting({ approval: true }, 'read');
  harness.photoPost();
  await harness.minute(4);
  expect(harness.logs.filter(({ event }) => event === 'alert')).toMatchObject([
    { reason: expect.stringContaining('allowed to write') },
  ]);
});
