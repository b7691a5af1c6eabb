import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../lambdas/job/clock.ts';
import { ids, openStage, type Stage, type StageSettings } from '../stage.ts';

const tags = ['instagram'];
const showcase = { categories: ['showcase'] };

async function settle(stage: Stage): Promise<void> {
  await stage.minute();
  await stage.after(5 * MINUTE);
}

describe('history is not released', () => {
  it.each([showcase, { tags }, { wholeForum: true }])('by the first run, under %j', async (rule) => {
    const stage = await openStage({ rules: [rule], running: false });
    stage.photoPost({ tags });
    await stage.after(1000);
    await settle(stage);
    expect(stage.published()).toEqual([]);
  });

  it.each<[string, StageSettings['rules'], StageSettings['rules']]>([
    ['a new category', [{ categories: ['general'] }], [{ categories: ['general', 'showcase'] }]],
    ['a new tag', [{ tags: ['other'] }], [{ tags: ['other', ...tags] }]],
    ['a category that is dropped from a tag’s rule', [{ categories: ['general'], tags }], [{ tags }]],
    ['a tag that is dropped from a category’s rule', [{ ...showcase, tags: ['other'] }], [showcase]],
    ['a lower trust level', [{ ...showcase, minTrustLevel: 3 }], [showcase]],
    ['an exclusion that is lifted', [{ ...showcase, exclude: { users: ['alice'] } }], [showcase]],
    ['the whole forum', [{ categories: ['general'] }], [{ wholeForum: true }]],
  ])('by editing the rules: %s', async (_, before, after) => {
    const stage = await openStage({ rules: before });
    stage.photoPost({ tags });
    await settle(stage);
    stage.deploy({ rules: after });
    await stage.minute();
    const fresh = stage.photoPost({ tags });
    await stage.after(5 * MINUTE);
    expect(stage.published()).toEqual(ids(fresh));
  });

  it('by a category that leaves the rules and returns', async () => {
    const stage = await openStage();
    stage.deploy({ rules: [{ categories: ['general'] }] });
    stage.photoPost();
    await stage.minute();
    stage.deploy();
    await settle(stage);
    expect(stage.published()).toEqual([]);
  });

  it('by deleting recent posts', async () => {
    const stage = await openStage({ running: false });
    stage.photoPost();
    const recent = Array.from({ length: 60 }, () => stage.photoPost({ category: 'general' }));
    await stage.after(DAY);
    for (const { id } of recent) stage.forum.deletePost(id);
    await settle(stage);
    const fresh = stage.photoPost();
    await stage.minute();
    expect(stage.published()).toEqual(ids(fresh));
  });

  it.each([showcase, { tags }])('by importing old posts, under %j', async (rule) => {
    const stage = await openStage({ rules: [rule] });
    await settle(stage);
    stage.photoPost({ tags, createdAt: stage.clock.now() - 400 * DAY });
    await settle(stage);
    await settle(stage);
    expect(stage.published()).toEqual([]);
  });

  it('by a key that shows the bridge more tagged topics', async () => {
    const stage = await openStage({ rules: [{ tags }], sandboxForum: { hiddenTags: tags }, running: false });
    stage.photoPost({ tags });
    await stage.after(DAY);
    stage.useKey();
    await settle(stage);
    expect(stage.published()).toEqual([]);
  });

  it('by adding allowPrivate', async () => {
    const staff = { categories: ['staff'] };
    const stage = await openStage({ rules: [staff], running: false });
    stage.useKey();
    await stage.minute();
    stage.photoPost({ category: 'staff' });
    await stage.minute();
    stage.deploy({ rules: [{ ...staff, allowPrivate: true }] });
    await settle(stage);
    expect(stage.published()).toEqual([]);
  });

  it('by a skipped reply in an old tagged topic', async () => {
    const stage = await openStage({ rules: [{ tags, posts: 'all', delay: '1m' }], running: false });
    const old = stage.photoPost({ tags });
    await stage.after(DAY);
    const reply = stage.photoReply(old);
    await stage.minute();
    stage.forum.deletePost(reply.id);
    await settle(stage);
    await stage.minute();
    expect(stage.published()).toEqual([]);
  });

  it('by recovering an old tagged topic', async () => {
    const stage = await openStage({ rules: [{ tags }], running: false });
    const old = stage.photoPost({ tags });
    await stage.after(DAY);
    stage.forum.deletePost(old.id);
    await settle(stage);
    stage.forum.recover(old.id);
    await settle(stage);
    expect(stage.published()).toEqual([]);
  });

  it.each([
    ['as it was', false],
    ['after an edit', true],
  ])('by a moderator’s move, which copies a first post %s', async (_, isEdited) => {
    const stage = await openStage({ rules: [{ ...showcase, posts: 'all' }] });
    const target = stage.photoPost({ username: 'bob' });
    const post = stage.photoPost();
    await stage.minute();
    if (isEdited) stage.forum.edit(post.id, { cooked: stage.photo() });
    const copy = stage.forum.moveFirstPost(post.topicId, target.topicId);
    await stage.minute();
    expect(stage.published()).toEqual(ids(target, post));
    expect(await stage.fate(copy)).toMatch(/^skipped: A moderator’s move/);
  });
});
