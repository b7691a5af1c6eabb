import { expect, test } from 'vitest';
import { HOUR } from '../../lambdas/job/clock.ts';
import { approve, pause, reject } from '../../lambdas/operate/decisions.ts';
import { openStage } from '../stage.ts';

const rules = [{ categories: ['showcase'], approval: true }];

async function inReview(options = {}) {
  const stage = await openStage({ rules, ...options });
  const post = stage.photoPost();
  await stage.minute();
  return { stage, post, job: await stage.job(post) };
}

test('a post waits for approval, and then goes out as it was shown', async () => {
  const { stage, job } = await inReview();
  await stage.after(7 * HOUR);
  expect(stage.feed()).toEqual([]);

  await approve(stage.workshop, await stage.job({ id: job.postId }), job.content.key);
  await stage.drain();
  expect(stage.feed().map(({ caption }) => caption)).toEqual([job.content.caption]);
});

test.each([
  ['its title', () => ({ title: 'Something else' })],
  ['its photo', (stage) => ({ cooked: stage.photo() })],
])('an approved post returns to review when its author changes %s', async (_, change) => {
  const { stage, post, job } = await inReview();
  await approve(stage.workshop, job, job.content.key);
  stage.forum.edit(post.id, change(stage));
  await stage.minute();

  expect(await stage.fate(post)).toMatch(/^review: .*changed/);
  const changed = await stage.job(post);
  expect(() => approve(stage.workshop, changed, job.content.key)).toThrow(/changed since/);
  expect(stage.feed()).toEqual([]);
});

test('a post comes up for review while its account is paused', async () => {
  const stage = await openStage({ rules });
  await pause(stage.workshop, stage.account());
  const post = stage.photoPost();
  await stage.minute();
  expect(await stage.fate(post)).toMatch(/^review/);
});

test('a rejection stands, and a post that is deleted leaves review by itself', async () => {
  const { stage, post, job } = await inReview();
  const other = stage.photoPost();
  await reject(stage.workshop, job);
  await stage.minute();
  stage.forum.deletePost(other.id);
  await stage.after(7 * HOUR);
  expect([await stage.fate(post), await stage.fate(other)]).toEqual([
    expect.stringMatching(/^skipped: Rejected/),
    expect.stringMatching(/^skipped: .*not public/),
  ]);
});
