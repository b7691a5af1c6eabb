import { expect, test } from 'vitest';
import { HOUR } from '../../../lambdas/domain/time.ts';
import { approve, reject } from '../../../lambdas/features/operate/decisions.ts';
import { pause } from '../../../lambdas/features/operate/pause.ts';
import { ACTOR, createHarness } from '../../harness.ts';

const rules = [{ categories: ['showcase'], approval: true }];

async function inReview(options = {}) {
  const harness = await createHarness({ rules, ...options });
  const post = harness.photoPost();
  await harness.minute();
  return { harness, post, job: await harness.job(post) };
}

test('a post waits for approval, and then goes out as it was shown', async () => {
  const { harness, job } = await inReview();
  await harness.after(7 * HOUR);
  expect(harness.feed()).toEqual([]);

  await approve(harness.deps, await harness.job({ id: job.postId }), { key: job.content.key }, ACTOR);
  await harness.drain();
  expect(harness.feed().map(({ caption }) => caption)).toEqual([job.content.caption]);
});

test.each([
  ['its title', () => ({ title: 'Something else' })],
  ['its photo', (harness) => ({ cooked: harness.photo() })],
])('an approved post returns to review when its author changes %s', async (_, change) => {
  const { harness, post, job } = await inReview();
  await approve(harness.deps, job, { key: job.content.key }, ACTOR);
  harness.forum.edit(post.id, change(harness));
  await harness.minute();

  expect(await harness.stateAndReason(post)).toMatch(/^review: .*changed/);
  const changed = await harness.job(post);
  await expect(approve(harness.deps, changed, { key: job.content.key }, ACTOR)).rejects.toThrow(/changed since/);
  expect(harness.feed()).toEqual([]);
});

test('a post comes up for review while its account is paused', async () => {
  const harness = await createHarness({ rules });
  await pause(harness.deps, harness.account());
  const post = harness.photoPost();
  await harness.minute();
  expect(await harness.stateAndReason(post)).toMatch(/^review/);
});

test('a rejection stands, and a post that is deleted leaves review by itself', async () => {
  const { harness, post, job } = await inReview();
  const other = harness.photoPost();
  await reject(harness.deps, job, ACTOR);
  await harness.minute();
  harness.forum.deletePost(other.id);
  await harness.after(7 * HOUR);
  expect([await harness.stateAndReason(post), await harness.stateAndReason(other)]).toEqual([
    expect.stringMatching(/^skipped: Rejected/),
    expect.stringMatching(/^skipped: .*not public/),
  ]);
});
