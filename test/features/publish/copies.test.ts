import { expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { approve, retry } from '../../../lambdas/features/operate/decisions.ts';
import { presentJobs } from '../../../lambdas/features/operate/job-view.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

it('a draft’s edited reply, which has its first post’s date, is put to a person and not taken for a copy', async () => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], posts: 'all' }] });
  const first = harness.photoPost({ category: 'staff' });
  const reply = harness.photoReply(first);
  await harness.minute();
  harness.forum.publishDraft(first.topicId, 'showcase');
  harness.clock.advance(MINUTE);
  harness.forum.edit(reply.id, { cooked: `${reply.cooked}<p>Mended.</p>` });
  await harness.after(5 * MINUTE);
  expect(await harness.stateAndReason(reply)).toMatch(/^review: It may be a moderator’s copy/);
  const job = await harness.job(reply);
  await approve(harness.deps, job, { key: job.content.key }, ACTOR);
  await harness.minute();
  expect(harness.published()).toEqual(ids(first, reply));
});

/** Its original was listed, met a refusal, and was then hidden. */
async function copyOfFailure() {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], posts: 'all' }] });
  const target = harness.photoPost();
  await harness.minute();
  harness.instagram.switches.publishQueue.push({ answer: 'notReady' });
  const original = harness.photoPost();
  await harness.minute();
  const copy = harness.forum.moveFirstPost(original.topicId, target.topicId);
  harness.forum.hide(original.id);
  return { harness, target, original, copy };
}

it('a copy takes the place of an original that never went out, for good, though it is edited', async () => {
  const { harness, target, original, copy } = await copyOfFailure();
  harness.forum.edit(copy.id, { cooked: `${copy.cooked}<p>Mended.</p>` });
  await harness.minute(2);
  await harness.after(2 * HOUR);
  expect(harness.published()).toEqual(ids(target, copy));

  harness.forum.unhide(original.id);
  await retry(harness.deps, await harness.job(original), ACTOR);
  await harness.minute();
  expect(await harness.stateAndReason(original)).toMatch(/^skipped: .*copied it/);
});

it('the original and a second copy stay behind the copy that a person has published', async () => {
  const { harness, target, original, copy } = await copyOfFailure();
  await requestPost(harness.deps, harness.account(), copy.id, ACTOR);
  await harness.minute(2);
  harness.forum.unhide(original.id);
  const second = harness.forum.moveFirstPost(original.topicId, target.topicId);
  await harness.after(5 * MINUTE);
  await harness.after(2 * HOUR);
  expect(await harness.stateAndReason(second)).toMatch(/^skipped: .*copied it/);
  expect(harness.published()).toEqual(ids(target, copy));
});

it('shows a moderator the live post that a twice-moved, edited copy may repeat', async () => {
  const rules = [{ categories: ['showcase'], posts: 'all', approval: true }];
  const { harness, forum, openReview, botPosts, threadOf } = await createModeratedForum({ rules });
  const { post, ask } = await openReview();
  await ask('approve this');
  const [{ permalink }] = harness.feed();
  const hidden = forum.moveFirstPost(post.topicId, harness.photoPost({ category: 'general' }).topicId);
  harness.clock.advance(MINUTE);
  forum.edit(hidden.id, { cooked: `${hidden.cooked}<p>More words.</p>` });
  forum.moveTopic(hidden.topicId, 'showcase');
  const copy = forum.moveFirstPost(post.topicId, harness.photoPost().topicId);
  await harness.minute(7);

  for (const each of [hidden, copy]) {
    const [view] = await presentJobs(harness.deps, [await harness.job(each)]);
    expect(view.mayRepeat).toEqual([{ postId: post.id, title: post.topic.title, permalink }]);
    const [{ raw }] = botPosts(threadOf(each));
    expect(raw).toContain('It may repeat a post that is already live');
    expect(raw).toContain(permalink);
  }
});

it('asks again about an approved copy, if a possible twin goes live after the approval', async () => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], posts: 'all', approval: true }] });
  const { forum, deps } = harness;
  const [original, target] = [harness.photoPost({ category: 'general' }), harness.photoPost()];
  await harness.minute();
  const copies = [];
  for (const words of ['Some words.', 'Other words.']) {
    forum.edit(original.id, { cooked: `${harness.photo()}<p>${words}</p>` });
    copies.push(forum.moveFirstPost(original.topicId, target.topicId));
    await harness.minute(7);
  }
  const approveCopy = async (copy) => {
    const job = await harness.job(copy);
    await approve(deps, job, job.content, ACTOR);
  };
  for (const copy of copies) await approveCopy(copy);
  await harness.minute(2);
  expect(harness.published()).toEqual(ids(copies[0]));
  const [view] = await presentJobs(deps, [await harness.job(copies[1])]);
  expect(view.mayRepeat).toMatchObject([{ postId: copies[0].id }]);

  await approveCopy(copies[1]);
  await harness.minute();
  expect(harness.published()).toEqual(ids(...copies));
});

it('asks again about a post that a person asked for, if its copy has gone live since', async () => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], posts: 'all' }] });
  const target = harness.photoPost();
  await harness.minute();
  const original = harness.photoPost({ category: 'general' });
  await harness.minute();
  await requestPost(harness.deps, harness.account(), original.id, ACTOR, { at: harness.clock.now() + HOUR });
  const copy = harness.forum.moveFirstPost(original.topicId, target.topicId);
  await harness.minute(2);
  await harness.after(HOUR);
  expect(harness.published()).toEqual(ids(target, copy));
  expect(await harness.stateAndReason(original)).toMatch(/^review: It may be a moderator’s copy/);
});
