import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { createHarness, type HarnessSettings, ids, type TestHarness } from '../../harness.ts';

const tags = ['instagram'];
const showcase = { categories: ['showcase'] };

async function runUntilSwept(harness: TestHarness): Promise<void> {
  await harness.minute();
  await harness.after(5 * MINUTE);
}

describe('old posts are not published', () => {
  it.each([showcase, { tags }, { wholeForum: true }])('by the first run, under %j', async (rule) => {
    const harness = await createHarness({ rules: [rule], running: false });
    harness.photoPost({ tags });
    await harness.after(1000);
    await runUntilSwept(harness);
    expect(harness.published()).toEqual([]);
  });

  it.each<[string, HarnessSettings['rules'], HarnessSettings['rules']]>([
    ['a new category', [{ categories: ['general'] }], [{ categories: ['general', 'showcase'] }]],
    ['a new tag', [{ tags: ['other'] }], [{ tags: ['other', ...tags] }]],
    ['a category that is dropped from a tag’s rule', [{ categories: ['general'], tags }], [{ tags }]],
    ['a tag that is dropped from a category’s rule', [{ ...showcase, tags: ['other'] }], [showcase]],
    ['a lower trust level', [{ ...showcase, minTrustLevel: 3 }], [showcase]],
    ['an exclusion that is lifted', [{ ...showcase, exclude: { users: ['alice'] } }], [showcase]],
    ['the whole forum', [{ categories: ['general'] }], [{ wholeForum: true }]],
  ])('by editing the rules: %s', async (_, before, after) => {
    const harness = await createHarness({ rules: before });
    harness.photoPost({ tags });
    await runUntilSwept(harness);
    harness.deploy({ rules: after });
    await harness.minute();
    const newPost = harness.photoPost({ tags });
    await harness.after(5 * MINUTE);
    expect(harness.published()).toEqual(ids(newPost));
  });

  it('by a category that leaves the rules and returns', async () => {
    const harness = await createHarness();
    harness.deploy({ rules: [{ categories: ['general'] }] });
    harness.photoPost();
    await harness.minute();
    harness.deploy();
    await runUntilSwept(harness);
    expect(harness.published()).toEqual([]);
  });

  it('by deleting recent posts', async () => {
    const harness = await createHarness({ running: false });
    harness.photoPost();
    const recent = Array.from({ length: 60 }, () => harness.photoPost({ category: 'general' }));
    await harness.after(DAY);
    for (const { id } of recent) harness.forum.deletePost(id);
    await runUntilSwept(harness);
    const newPost = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(newPost));
  });

  it.each([showcase, { tags }])('by importing old posts, under %j', async (rule) => {
    const harness = await createHarness({ rules: [rule] });
    await runUntilSwept(harness);
    harness.photoPost({ tags, createdAt: harness.clock.now() - 400 * DAY });
    await runUntilSwept(harness);
    await runUntilSwept(harness);
    expect(harness.published()).toEqual([]);
  });

  it('by an API key that can see more tagged topics', async () => {
    const harness = await createHarness({ rules: [{ tags }], sandboxForum: { hiddenTags: tags }, running: false });
    harness.photoPost({ tags });
    await harness.after(DAY);
    harness.useKey();
    await runUntilSwept(harness);
    expect(harness.published()).toEqual([]);
  });

  it('by adding allowPrivate', async () => {
    const staff = { categories: ['staff'] };
    const harness = await createHarness({ rules: [staff], running: false });
    harness.useKey();
    await harness.minute();
    harness.photoPost({ category: 'staff' });
    await harness.minute();
    harness.deploy({ rules: [{ ...staff, allowPrivate: true }] });
    await runUntilSwept(harness);
    expect(harness.published()).toEqual([]);
  });

  it('by a skipped reply in an old tagged topic', async () => {
    const harness = await createHarness({ rules: [{ tags, posts: 'all', delay: '1m' }], running: false });
    const old = harness.photoPost({ tags });
    await harness.after(DAY);
    const reply = harness.photoReply(old);
    await harness.minute();
    harness.forum.deletePost(reply.id);
    await runUntilSwept(harness);
    await harness.minute();
    expect(harness.published()).toEqual([]);
  });

  it('by recovering an old tagged topic', async () => {
    const harness = await createHarness({ rules: [{ tags }], running: false });
    const old = harness.photoPost({ tags });
    await harness.after(DAY);
    harness.forum.deletePost(old.id);
    await runUntilSwept(harness);
    harness.forum.recover(old.id);
    await runUntilSwept(harness);
    expect(harness.published()).toEqual([]);
  });

  it.each([
    ['as it was', false],
    ['after an edit', true],
  ])('by a moderator’s move, which copies a first post %s', async (_, isEdited) => {
    const harness = await createHarness({ rules: [{ ...showcase, posts: 'all' }] });
    const target = harness.photoPost({ username: 'bob' });
    const post = harness.photoPost();
    await harness.minute();
    if (isEdited) harness.forum.edit(post.id, { cooked: harness.photo() });
    const copy = harness.forum.moveFirstPost(post.topicId, target.topicId);
    await harness.minute();
    expect(harness.published()).toEqual(ids(target, post));
    expect(await harness.stateAndReason(copy)).toMatch(/^skipped: A moderator’s move/);
  });
});
