import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { reject } from '../../../lambdas/features/operate/decisions.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { ACTOR, createHarness, ids, type TestHarness } from '../../harness.ts';

const TAGGED = { rules: [{ tags: ['instagram'] }] };
const tags = ['instagram'];

/** Long enough for the cursor to pass every existing post, and for one sweep to run. */
async function runUntilSwept(harness: TestHarness): Promise<void> {
  await harness.minute();
  await harness.after(5 * MINUTE);
}

describe.each([
  ['in another category', { categories: ['showcase'] }, 'moveTopic', 'general', 'showcase'],
  ['in a category that its tag does not cover', { categories: ['showcase'], tags }, 'moveTopic', 'general', 'showcase'],
  [
    'in an excluded category',
    { wholeForum: true, exclude: { categories: ['general'] } },
    'moveTopic',
    'general',
    'showcase',
  ],
  ['without its tag', { tags }, 'setTags', [], tags],
  ['under an excluded tag', { categories: ['showcase'], exclude: { tags: ['wip'] } }, 'setTags', ['wip'], []],
])('a reply that is written while its topic is briefly %s', (_, rule, change, away, back) => {
  it.each([
    ['that a sweep has seen', 5],
    ['that only the feed has shown', 0],
  ])('goes out when a topic %s returns', async (_, minutes) => {
    const harness = await createHarness({ rules: [{ ...rule, posts: 'all' }] });
    const post = harness.photoPost({ tags });
    await harness.minute(1 + minutes);
    harness.forum[change](post.topicId, away);
    const reply = harness.photoReply(post, { username: 'bob' });
    await harness.minute();
    expect(await harness.hasJob(reply)).toBe(false);
    harness.forum[change](post.topicId, back);
    await harness.minute(10);
    expect(harness.published()).toEqual(ids(post, reply));
  });
});

describe('a post that appears behind the cursor', () => {
  it.each(['B1', 'C'] as const)('goes out when an old draft is published (era %s)', async (era) => {
    const harness = await createHarness({ running: false, sandboxForum: { era } });
    const draft = harness.photoPost({ category: 'staff' });
    harness.photoPost({ category: 'general' });
    await harness.after(30 * DAY);
    harness.clock.advance(MINUTE);
    harness.forum.publishDraft(draft.topicId, 'showcase');
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(draft));
  });

  it.each([
    ['moved in', '/c/showcase/', (forum, topicId) => forum.moveTopic(topicId, 'showcase')],
    ['tagged', '/tag/instagram', (forum, topicId) => forum.setTags(topicId, tags)],
  ])('goes out if its topic is %s between the feed and the list of one run', async (_, list, change) => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'] }, { tags }] });
    const known = harness.photoPost({ tags });
    await runUntilSwept(harness);
    const post = harness.photoPost({ category: 'general' });
    const { http } = harness.deps;
    harness.deps.http = (request) => {
      if (request.url.includes(list)) change(harness.forum, post.topicId);
      return http(request);
    };
    await harness.after(5 * MINUTE);
    harness.deps.http = http;
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(known, post));
  });

  it('goes out if its topic is moved in, is away while the bridge reads it, and comes back', async () => {
    const harness = await createHarness();
    const post = harness.photoPost({ category: 'general' });
    await runUntilSwept(harness);
    harness.forum.moveTopic(post.topicId, 'showcase');
    const { http } = harness.deps;
    harness.deps.http = (request) => {
      if (request.url.includes(`/t/${post.topicId}.json`)) harness.forum.moveTopic(post.topicId, 'general');
      return http(request);
    };
    await harness.after(5 * MINUTE);
    harness.deps.http = http;
    expect(harness.published()).toEqual([]);
    harness.forum.moveTopic(post.topicId, 'showcase');
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(post));
  });

  it('goes out together with more new topics than one run can read', async () => {
    const harness = await createHarness({ forum: { requestsPerMinute: 10 }, accounts: { main: { dailyLimit: 50 } } });
    const drafts = Array.from({ length: 15 }, () => harness.photoPost({ category: 'staff' }));
    for (let count = 0; count < 60; count++) harness.photoPost({ category: 'general' });
    await harness.minute(21);
    for (const { topicId } of drafts) harness.forum.publishDraft(topicId, 'showcase');
    await harness.minute(15);
    expect(harness.published().toSorted()).toEqual(ids(...drafts).toSorted());
  });

  it('goes out behind posts of its topic that fill the backlog, and are skipped', async () => {
    const rules = [{ categories: ['showcase'], posts: 'all', withoutPhoto: 'skip' }];
    const harness = await createHarness({ rules, maxBacklog: 1 });
    const first = harness.photoPost({ category: 'general', cooked: '<p>Show us your bowls.</p>' });
    const entry = harness.photoReply(first);
    await harness.minute(10);
    harness.forum.moveTopic(first.topicId, 'showcase');
    await harness.minute(20);
    expect(harness.published()).toEqual(ids(entry));
  });

  it('goes out when a recent topic is moved in, but not one from before the bridge', async () => {
    const harness = await createHarness({ running: false });
    const old = harness.photoPost({ category: 'general' });
    await harness.after(DAY);
    const recent = harness.photoPost({ category: 'general' });
    await runUntilSwept(harness);
    for (const { topicId } of [old, recent]) harness.forum.moveTopic(topicId, 'showcase');
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(recent));
  });

  it.each([
    ['the whole forum', { wholeForum: true }],
    ['all but the drafts', { wholeForum: true, exclude: { categories: ['staff'] } }],
    ['a tag', { tags }],
    ['a tag in a category', { categories: ['showcase'], tags }],
  ])('goes out when a draft that the key could read is published, under a rule for %s', async (_, rule) => {
    const harness = await createHarness({ rules: [rule], running: false });
    harness.useKey();
    await harness.minute();
    const draft = harness.photoPost({ category: 'staff', tags });
    await runUntilSwept(harness);
    expect(harness.published()).toEqual([]);
    harness.forum.publishDraft(draft.topicId, 'showcase');
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(draft));
  });

  it('goes out when a topic that was moved out during its delay is moved back', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], delay: '2m' }] });
    const post = harness.photoPost();
    await harness.minute();
    harness.forum.moveTopic(post.topicId, 'general');
    await runUntilSwept(harness);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: No rule covers/);
    harness.forum.moveTopic(post.topicId, 'showcase');
    await runUntilSwept(harness);
    await harness.after(2 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('is not read again at every sweep if its job is skipped while its topic stays listed', async () => {
    const harness = await createHarness();
    harness.photoPost();
    harness.forum.loginRequired = true;
    harness.useKey();
    for (let sweep = 0; sweep < 3; sweep++) await harness.after(5 * MINUTE);
    harness.forum.requests.length = 0;
    await harness.after(5 * MINUTE);
    expect(harness.forum.requests.filter(({ path }) => /^\/(t|posts)\//.test(path))).toEqual([]);
  });
});

describe('a tag', () => {
  it.each(['objects', 'strings'] as const)('added to an old topic publishes it (tags as %s)', async (tagStyle) => {
    const harness = await createHarness({ ...TAGGED, sandboxForum: { tagStyle }, running: false });
    harness.photoPost({ tags });
    const old = harness.photoPost();
    await harness.after(400 * DAY);
    harness.forum.setTags(old.topicId, tags);
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(old));
  });

  it('is noticed on the oldest topic of a long list', async () => {
    const harness = await createHarness({ ...TAGGED, running: false });
    const oldest = harness.photoPost();
    for (let done = 0; done < 100; done++) harness.photoPost({ tags });
    await harness.after(DAY);
    harness.forum.setTags(oldest.topicId, tags);
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(oldest));
  });

  it('stops the post when it is removed, and publishes the post when it is added again', async () => {
    const harness = await createHarness({ rules: [{ tags, delay: '2m' }] });
    const post = harness.photoPost({ tags });
    await harness.minute();
    harness.forum.setTags(post.topicId, []);
    await runUntilSwept(harness);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: The topic lacks the tag/);
    harness.forum.setTags(post.topicId, tags);
    await runUntilSwept(harness);
    await harness.after(2 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('publishes a skipped post when it is added again before the next sweep', async () => {
    const harness = await createHarness({ rules: [{ tags, delay: '1m' }] });
    const post = harness.photoPost({ tags });
    await harness.minute();
    harness.forum.setTags(post.topicId, []);
    await harness.minute();
    expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
    harness.forum.setTags(post.topicId, tags);
    await runUntilSwept(harness);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('does not leave a post to an earlier request that was skipped, when it is added and removed', async () => {
    const harness = await createHarness({ rules: [{ tags, delay: '10m' }] });
    const post = harness.photoPost();
    await runUntilSwept(harness);
    await requestPost(harness.deps, harness.account(), post.id, ACTOR);
    harness.forum.hide(post.id);
    await harness.minute();
    expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
    harness.forum.edit(post.id, { cooked: harness.photo() });
    await harness.after(31 * DAY);
    harness.forum.unhide(post.id);
    harness.forum.setTags(post.topicId, tags);
    await runUntilSwept(harness);
    expect(await harness.stateAndReason(post)).toMatch(/^waiting/);
    harness.forum.setTags(post.topicId, []);
    await harness.minute(15);
    expect(harness.published()).toEqual([]);
  });

  it('that only staff can see still selects a post', async () => {
    const harness = await createHarness({ ...TAGGED, sandboxForum: { hiddenTags: tags } });
    harness.useKey();
    const post = harness.photoPost({ tags });
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
    expect(harness.feed()[0]?.caption).not.toMatch(/instagram/i);
  });

  it('given to many old topics at once sends them to review, on every page', async () => {
    const harness = await createHarness({ ...TAGGED, running: false });
    const old = Array.from({ length: 35 }, () => harness.photoPost());
    await harness.after(DAY);
    for (const { topicId } of old) harness.forum.setTags(topicId, tags);
    await runUntilSwept(harness);
    expect(harness.published()).toEqual([]);
    expect(await harness.stateAndReason({ id: 1 })).toMatch(/^review: Many old topics/);
  });

  it('given to many old topics sends them to review, although the sweep takes several runs', async () => {
    const harness = await createHarness({ ...TAGGED, forum: { requestsPerMinute: 15 }, running: false });
    const old = Array.from({ length: 25 }, () => harness.photoPost());
    await harness.after(DAY);
    for (const { topicId } of old) harness.forum.setTags(topicId, tags);
    await runUntilSwept(harness);
    await harness.minute(2);
    expect(harness.published()).toEqual([]);
  });
});

describe('an excluded tag', () => {
  async function withExcludedPost() {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], exclude: { tags: ['wip'] } }] });
    const post = harness.photoPost({ tags: ['wip'] });
    await harness.minute();
    return { harness, post };
  }

  it.each([0, 1])('lets the post go out when it is taken off, %i sweeps later', async (sweeps) => {
    const { harness, post } = await withExcludedPost();
    if (sweeps > 0) await runUntilSwept(harness);
    harness.forum.setTags(post.topicId, []);
    await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(post));
  });

  it.each([
    ['leaves several topics at once', 2, () => {}],
    ['is deleted', 0, ({ forum }) => forum.tagIds.delete('wip')],
  ])('sends the posts to review when it %s', async (_, more, change) => {
    const { harness, post } = await withExcludedPost();
    const posts = [post, ...Array.from({ length: more }, () => harness.photoPost({ tags: ['wip'] }))];
    await runUntilSwept(harness);
    for (const { topicId } of posts) harness.forum.setTags(topicId, []);
    change(harness);
    await runUntilSwept(harness);
    for (const each of posts) expect(await harness.stateAndReason(each)).toMatch(/^review: The excluded tag/);
  });

  it('publishes nothing when it is removed from the rules', async () => {
    const { harness } = await withExcludedPost();
    await runUntilSwept(harness);
    harness.deploy();
    await runUntilSwept(harness);
    expect(harness.feed()).toEqual([]);
  });
});

it.each([
  ['a tag that can no longer be seen', TAGGED, ({ forum }) => forum.hiddenTags.push('instagram'), /no longer shows/],
  [
    'an excluded category that can no longer be seen',
    { rules: [{ tags, exclude: { categories: 'general' } }] },
    ({ forum }) => forum.restrictCategory('general'),
    /no longer read the excluded category "general"/,
  ],
  [
    'a list that cannot be stored',
    TAGGED,
    (harness) => {
      harness.photoPost({ tags });
      const put = harness.table.put.bind(harness.table);
      harness.table.put = (item) =>
        item.pk.startsWith('watch#') ? Promise.reject(new Error('Item size has exceeded the maximum')) : put(item);
    },
    /Item size/,
  ],
])('%s needs attention', async (_, settings, change, message) => {
  const harness = await createHarness(settings);
  harness.photoPost({ tags });
  await runUntilSwept(harness);
  expect(harness.metrics.ForumUnreadable?.at(-1)).toBe(0);
  change(harness);
  await harness.after(16 * MINUTE);
  expect(harness.metrics.ForumUnreadable?.at(-1)).toBe(1);
  expect((await readStatus(harness.deps)).attention).toEqual([expect.stringMatching(message)]);
});

describe('a skipped post gets another chance', () => {
  const rules = [{ categories: ['showcase'], delay: '2m' }];

  it('when its first post is unhidden hours later, at a few requests', async () => {
    const harness = await createHarness({ rules });
    const post = harness.photoPost();
    await harness.minute();
    harness.forum.hide(post.id);
    for (let sweeps = 0; sweeps < 40; sweeps++) await harness.after(5 * MINUTE);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
    expect(harness.forum.requests.filter(({ path }) => path.startsWith(`/t/${post.topicId}.`)).length).toBeLessThan(10);
    harness.forum.unhide(post.id);
    for (let hours = 0; hours < 5; hours++) await harness.after(60 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('when it comes back to a restricted category that the rule allows', async () => {
    const harness = await createHarness({
      rules: [{ categories: ['staff'], allowPrivate: true, delay: '2m' }],
      running: false,
    });
    harness.useKey();
    await harness.minute();
    const post = harness.photoPost({ category: 'staff' });
    await harness.minute();
    harness.forum.moveTopic(post.topicId, 'general');
    await runUntilSwept(harness);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
    harness.forum.moveTopic(post.topicId, 'staff');
    for (let sweeps = 0; sweeps < 3; sweeps++) await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(post));
  });

  it('when it had waited for over a week, and is then hidden for a while', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], delay: '9d', maxWait: '30d' }] });
    const post = harness.photoPost();
    for (let days = 0; days < 8; days++) await harness.after(DAY);
    harness.forum.hide(post.id);
    await harness.after(2 * DAY);
    await runUntilSwept(harness);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
    harness.forum.unhide(post.id);
    for (let days = 0; days < 11; days++) await harness.after(DAY);
    expect(harness.published()).toEqual(ids(post));
  });

  it('when it was a draft, and gets a new title soon after it is published', async () => {
    const harness = await createHarness({ rules: [{ tags, delay: '10m' }], running: false });
    harness.useKey();
    await harness.minute();
    const draft = harness.photoPost({ category: 'staff', tags });
    for (let sweeps = 0; sweeps < 3; sweeps++) await runUntilSwept(harness);
    expect(await harness.stateAndReason(draft)).toMatch(/^skipped/);
    harness.forum.publishDraft(draft.topicId, 'showcase');
    await runUntilSwept(harness);
    draft.topic.title = 'A better title';
    for (let sweeps = 0; sweeps < 3; sweeps++) await runUntilSwept(harness);
    expect(harness.published()).toEqual(ids(draft));
  });

  it.each([false, true])(
    'when it was a draft that got a new title, unless it was rejected (%s)',
    async (isRejected) => {
      const harness = await createHarness({ rules: [{ tags }], running: false });
      harness.useKey();
      await harness.minute();
      const draft = harness.photoPost({ category: 'staff', tags });
      await runUntilSwept(harness);
      if (isRejected) await reject(harness.deps, await harness.job(draft), ACTOR);
      draft.topic.title = 'A better title';
      harness.forum.publishDraft(draft.topicId, 'showcase');
      for (let sweeps = 0; sweeps < 3; sweeps++) await runUntilSwept(harness);
      expect(harness.published()).toEqual(isRejected ? [] : ids(draft));
      expect(await harness.deps.ledger.jobsOfPost(harness.account().id, draft.id)).toHaveLength(1);
    },
  );

  it('when it is a reply, and the forum has required login for hours', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], posts: 'all', delay: '2m' }] });
    harness.useKey();
    const post = harness.photoPost();
    await harness.minute(4);
    const reply = harness.photoReply(post, { username: 'bob' });
    await harness.minute();
    harness.forum.loginRequired = true;
    for (let sweeps = 0; sweeps < 48; sweeps++) await harness.after(5 * MINUTE);
    harness.forum.loginRequired = false;
    for (let hours = 0; hours < 24; hours++) await harness.after(HOUR);
    expect(harness.published()).toEqual(ids(post, reply));
  });

  it('when the forum has required login for an hour, and the key still lists its topic', async () => {
    const harness = await createHarness({ rules });
    harness.useKey();
    const post = harness.photoPost();
    await harness.minute();
    harness.forum.loginRequired = true;
    for (let sweeps = 0; sweeps < 12; sweeps++) await harness.after(5 * MINUTE);
    expect(harness.published()).toEqual([]);
    harness.forum.loginRequired = false;
    for (let hours = 0; hours < 4; hours++) await harness.after(60 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });
});
