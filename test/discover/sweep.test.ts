import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../lambdas/job/clock.ts';
import { readStatus } from '../../lambdas/operate/status.ts';
import { ids, openStage, type Stage } from '../stage.ts';

const TAGGED = { rules: [{ tags: ['instagram'] }] };
const tags = ['instagram'];

/** Long enough for the cursor to pass all that there is, and for a sweep. */
async function settle(stage: Stage): Promise<void> {
  await stage.minute();
  await stage.after(5 * MINUTE);
}

describe('a post that appears behind the cursor', () => {
  it.each(['B1', 'C'] as const)('goes out when an old draft is published (era %s)', async (era) => {
    const stage = await openStage({ running: false, sandboxForum: { era } });
    const draft = stage.photoPost({ category: 'staff' });
    stage.photoPost({ category: 'general' });
    await stage.after(30 * DAY);
    stage.clock.advance(MINUTE);
    stage.forum.publishDraft(draft.topicId, 'showcase');
    await settle(stage);
    expect(stage.published()).toEqual(ids(draft));
  });

  it('goes out when a recent topic is moved in, but not one from before the bridge', async () => {
    const stage = await openStage({ running: false });
    const old = stage.photoPost({ category: 'general' });
    await stage.after(DAY);
    const recent = stage.photoPost({ category: 'general' });
    await settle(stage);
    for (const { topicId } of [old, recent]) stage.forum.moveTopic(topicId, 'showcase');
    await settle(stage);
    expect(stage.published()).toEqual(ids(recent));
  });

  it.each([
    ['the whole forum', { wholeForum: true }],
    ['all but the drafts', { wholeForum: true, exclude: { categories: ['staff'] } }],
    ['a tag', { tags }],
    ['a tag in a category', { categories: ['showcase'], tags }],
  ])('goes out when a draft that the key could read is published, under a rule for %s', async (_, rule) => {
    const stage = await openStage({ rules: [rule], running: false });
    stage.useKey();
    await stage.minute();
    const draft = stage.photoPost({ category: 'staff', tags });
    await settle(stage);
    expect(stage.published()).toEqual([]);
    stage.forum.publishDraft(draft.topicId, 'showcase');
    await settle(stage);
    expect(stage.published()).toEqual(ids(draft));
  });

  it('goes out when a topic that was moved out during its delay is moved back', async () => {
    const stage = await openStage({ rules: [{ categories: ['showcase'], delay: '2m' }] });
    const post = stage.photoPost();
    await stage.minute();
    stage.forum.moveTopic(post.topicId, 'general');
    await settle(stage);
    expect(await stage.fate(post)).toMatch(/^skipped: No rule covers/);
    stage.forum.moveTopic(post.topicId, 'showcase');
    await settle(stage);
    await stage.after(2 * MINUTE);
    expect(stage.published()).toEqual(ids(post));
  });

  it('is not looked at for ever, if its job is skipped while its topic stays listed', async () => {
    const stage = await openStage();
    stage.photoPost();
    stage.forum.loginRequired = true;
    stage.useKey();
    for (let sweep = 0; sweep < 3; sweep++) await stage.after(5 * MINUTE);
    stage.forum.requests.length = 0;
    await stage.after(5 * MINUTE);
    expect(stage.forum.requests.filter(({ path }) => /^\/(t|posts)\//.test(path))).toEqual([]);
  });
});

describe('a tag', () => {
  it.each(['objects', 'strings'] as const)('added to an old topic sends it out (tags as %s)', async (tagStyle) => {
    const stage = await openStage({ ...TAGGED, sandboxForum: { tagStyle }, running: false });
    stage.photoPost({ tags });
    const old = stage.photoPost();
    await stage.after(400 * DAY);
    stage.forum.setTags(old.topicId, tags);
    await settle(stage);
    expect(stage.published()).toEqual(ids(old));
  });

  it('is noticed on the oldest topic of a long list', async () => {
    const stage = await openStage({ ...TAGGED, running: false });
    const oldest = stage.photoPost();
    for (let done = 0; done < 100; done++) stage.photoPost({ tags });
    await stage.after(DAY);
    stage.forum.setTags(oldest.topicId, tags);
    await settle(stage);
    expect(stage.published()).toEqual(ids(oldest));
  });

  it('taken off before publication stops the post, and put back sends it', async () => {
    const stage = await openStage({ rules: [{ tags, delay: '2m' }] });
    const post = stage.photoPost({ tags });
    await stage.minute();
    stage.forum.setTags(post.topicId, []);
    await settle(stage);
    expect(await stage.fate(post)).toMatch(/^skipped: The topic lacks the tag/);
    stage.forum.setTags(post.topicId, tags);
    await settle(stage);
    await stage.after(2 * MINUTE);
    expect(stage.published()).toEqual(ids(post));
  });

  it('put back within one sweep of the skip sends it too', async () => {
    const stage = await openStage({ rules: [{ tags, delay: '1m' }] });
    const post = stage.photoPost({ tags });
    await stage.minute();
    stage.forum.setTags(post.topicId, []);
    await stage.minute();
    expect(await stage.fate(post)).toMatch(/^skipped/);
    stage.forum.setTags(post.topicId, tags);
    await settle(stage);
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
  });

  it('that only staff can see still selects', async () => {
    const stage = await openStage({ ...TAGGED, sandboxForum: { hiddenTags: tags } });
    stage.useKey();
    const post = stage.photoPost({ tags });
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
    expect(stage.feed()[0]?.caption).not.toMatch(/instagram/i);
  });

  it('given to many old topics at once sends them to review, on every page', async () => {
    const stage = await openStage({ ...TAGGED, running: false });
    const old = Array.from({ length: 35 }, () => stage.photoPost());
    await stage.after(DAY);
    for (const { topicId } of old) stage.forum.setTags(topicId, tags);
    await settle(stage);
    expect(stage.published()).toEqual([]);
    expect(await stage.fate({ id: 1 })).toMatch(/^review: Many old topics/);
  });

  it('given to many old topics sends them to review, although the sweep takes several runs', async () => {
    const stage = await openStage({ ...TAGGED, forum: { requestsPerMinute: 15 }, running: false });
    const old = Array.from({ length: 25 }, () => stage.photoPost());
    await stage.after(DAY);
    for (const { topicId } of old) stage.forum.setTags(topicId, tags);
    await settle(stage);
    await stage.minute(2);
    expect(stage.published()).toEqual([]);
  });
});

describe('an excluded tag', () => {
  async function unfinished() {
    const stage = await openStage({ rules: [{ categories: ['showcase'], exclude: { tags: ['wip'] } }] });
    const post = stage.photoPost({ tags: ['wip'] });
    await stage.minute();
    return { stage, post };
  }

  it.each([0, 1])('lets the post go out when it is taken off, %i sweeps later', async (sweeps) => {
    const { stage, post } = await unfinished();
    if (sweeps > 0) await settle(stage);
    stage.forum.setTags(post.topicId, []);
    await settle(stage);
    expect(stage.published()).toEqual(ids(post));
  });

  it.each([
    ['leaves several topics at once', 2, () => {}],
    ['is deleted', 0, ({ forum }) => forum.tagIds.delete('wip')],
  ])('asks a person when it %s', async (_, more, happen) => {
    const { stage, post } = await unfinished();
    const posts = [post, ...Array.from({ length: more }, () => stage.photoPost({ tags: ['wip'] }))];
    await settle(stage);
    for (const { topicId } of posts) stage.forum.setTags(topicId, []);
    happen(stage);
    await settle(stage);
    for (const each of posts) expect(await stage.fate(each)).toMatch(/^review: The excluded tag/);
  });

  it('releases nothing when it leaves the rules', async () => {
    const { stage } = await unfinished();
    await settle(stage);
    stage.deploy();
    await settle(stage);
    expect(stage.feed()).toEqual([]);
  });
});

it.each([
  ['a tag that can no longer be seen', TAGGED, ({ forum }) => forum.hiddenTags.push('instagram'), /no longer shows/],
  [
    'an excluded category that is renamed',
    { rules: [{ tags, exclude: { categories: 'general' } }] },
    ({ forum }) => Object.assign(forum.category('general'), { slug: 'chat', name: 'Chat' }),
    /"general" to exclude/,
  ],
  [
    'a list that cannot be stored',
    TAGGED,
    (stage) => {
      stage.photoPost({ tags });
      stage.workshop.ledger.watches.trySave = () => Promise.reject(new Error('Item size has exceeded the maximum'));
    },
    /Item size/,
  ],
])('%s needs attention', async (_, settings, happen, words) => {
  const stage = await openStage(settings);
  stage.photoPost({ tags });
  await settle(stage);
  expect(stage.metrics.ForumUnreadable?.at(-1)).toBe(0);
  happen(stage);
  await stage.after(16 * MINUTE);
  expect(stage.metrics.ForumUnreadable?.at(-1)).toBe(1);
  expect((await readStatus(stage.workshop)).attention).toEqual([expect.stringMatching(words)]);
});
