import { expect, test } from 'vitest';
import { jobId } from '../../../lambdas/domain/job/job.ts';
import { createJob } from '../../../lambdas/domain/job/transitions.ts';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { jobsFor } from '../../../lambdas/features/operate/find-jobs.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { ACTOR, createHarness } from '../../harness.ts';

const titles = (harness) => harness.feed().map(({ caption }) => caption.split('\n')[0]);

async function requestThenRestore({ isPublished }) {
  const harness = await createHarness();
  const backup = harness.forum.backUp();
  const lost = harness.photoPost({ title: 'Lost in the restore', category: 'general' });
  await requestPost(harness.deps, harness.account(), lost.id, ACTOR);
  if (isPublished) await harness.drain();
  harness.forum.restore(backup);
  harness.clock.advance(HOUR);
  return { harness, lost };
}

test.each(['bob', 'alice'])('a waiting request never publishes a post by %s that has the same id', async (username) => {
  const { harness, lost } = await requestThenRestore({ isPublished: false });
  const other = harness.photoPost({ title: 'Another post', category: 'general', username });
  expect(other.id).toBe(lost.id);
  await harness.minute(2);
  expect(harness.feed()).toEqual([]);
  expect(await harness.stateAndReason(lost)).toMatch(/^skipped: .*restored from a backup/);
});

test('a waiting request never publishes a moderator’s copy of an older post that has the same id', async () => {
  const harness = await createHarness();
  const [older, target] = [1, 2].map(() => harness.photoPost({ category: 'general' }));
  const backup = harness.forum.backUp();
  harness.clock.advance(HOUR);
  const lost = harness.photoPost({ category: 'general' });
  await requestPost(harness.deps, harness.account(), lost.id, ACTOR);
  harness.forum.restore(backup);
  expect(harness.forum.moveFirstPost(older.topicId, target.topicId).id).toBe(lost.id);
  await harness.minute(2);
  expect(await harness.stateAndReason(lost)).toMatch(/^skipped: .*restored from a backup/);
});

test('a new post with a reused id gets a job of its own, and the id then means that job', async () => {
  const { harness, lost } = await requestThenRestore({ isPublished: true });
  const other = harness.photoPost({ title: 'Another post', category: 'general', cooked: '<p>Other words.</p>' });
  const job = await requestPost(harness.deps, harness.account(), other.id, ACTOR);
  await harness.minute();
  expect(titles(harness)).toEqual(['Lost in the restore', 'Another post']);
  expect(await harness.job(lost)).toMatchObject({ title: 'Lost in the restore' });
  for (const typed of [`P${other.id}`, job.id]) {
    expect(await jobsFor(harness.deps, typed, undefined)).toMatchObject([{ title: 'Another post' }]);
  }
});

test('a new post is not lost if it takes the id of a private post whose first attempt is under way', async () => {
  const rules = [{ categories: ['showcase', 'staff'], allowPrivate: true }];
  const harness = await createHarness({ rules, running: false });
  harness.useKey();
  await harness.minute();
  const backup = harness.forum.backUp();
  const lost = harness.photoPost({ title: 'Lost in the restore', category: 'staff' });
  harness.instagram.onCall = async ({ method }) => {
    if (method !== 'POST') return;
    harness.instagram.onCall = undefined;
    harness.forum.restore(backup);
    harness.clock.advance(2 * MINUTE);
    expect(harness.photoPost({ title: 'Another post', cooked: '<p>Other words.</p>' }).id).toBe(lost.id);
    await harness.poll();
  };
  for (let run = 0; run < 8; run++) await harness.after(5 * MINUTE);
  expect(titles(harness)).toEqual(['Another post']);
});

test('a published post whose date and title were both changed is not published again unseen', async () => {
  const harness = await createHarness();
  const post = harness.photoPost();
  await harness.minute();
  harness.clock.advance(HOUR);
  harness.forum.moveTopic(post.topicId, 'staff');
  await harness.minute(6);
  harness.forum.edit(post.id, { title: 'A new title' });
  harness.forum.publishDraft(post.topicId, 'showcase');
  await harness.minute(12);
  expect(harness.feed()).toHaveLength(1);
});

test('a job for an id that had no post does not report a restore when a post gets that id', async () => {
  const harness = await createHarness();
  const selection = { id: jobId(harness.account().id, 1), accountId: harness.account().id, postId: 1, origin: 'rule' };
  const now = harness.clock.now();
  const unread = { ...selection, title: '', username: '', review: { state: 'notNeeded' }, queuedAt: now };
  await harness.deps.ledger.jobs.save(
    createJob(unread, { notBefore: now, waitingFor: 'retry' }, { code: 'unread' }, now),
  );
  harness.clock.advance(HOUR);
  const post = harness.photoPost();
  await harness.minute(2);
  expect(await harness.stateAndReason(post)).toMatch(/^skipped: .*does not exist/);
  expect(harness.published()).toEqual([post.id]);
});
