import { expect, test } from 'vitest';
import { HOUR } from '../../lambdas/job/clock.ts';
import { openStage } from '../stage.ts';

async function alerting(rule = {}, access = 'write') {
  const stage = await openStage({ rules: [{ categories: ['showcase'], ...rule }], alerts: { forumGroup: 'staff' } });
  stage.useKey({ access });
  const messages = () =>
    [...stage.forum.posts.all()].filter(({ topic }) => topic.externalId).map(({ topic }) => topic.title);
  return { stage, messages };
}

test.each([undefined, 'lost-answer', 'dropped', 'plain-503'])(
  'moderators hear of a review once (the forum: %s)',
  async (fault) => {
    const { stage, messages } = await alerting({ approval: true });
    if (fault) stage.forum.inject(fault, { method: 'POST', path: '/posts.json' });
    const post = stage.photoPost();
    await stage.minute(4);
    await stage.after(7 * HOUR);
    expect(messages()).toEqual([`Post P${post.id} awaits review before it goes to Instagram`]);
  },
);

test('moderators hear of a failure, and once of a stopped account', async () => {
  const { stage, messages } = await alerting();
  stage.instagram.switches.minRatio = 1.5;
  stage.photoPost();
  await stage.minute();
  stage.instagram.killToken(stage.account().id);
  stage.photoPost();
  await stage.minute(8);
  expect(messages()).toEqual([
    expect.stringContaining('could not be published'),
    'Publishing to Instagram has stopped',
  ]);
});

test('a key that may not write is logged, and not tried for ever', async () => {
  const { stage } = await alerting({ approval: true }, 'read');
  stage.photoPost();
  await stage.minute(4);
  expect(stage.logs.filter(({ event }) => event === 'alert')).toMatchObject([
    { reason: expect.stringContaining('allowed to write') },
  ]);
});
