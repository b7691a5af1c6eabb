import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import type { Topic } from '../../../sandbox/forum/forum.ts';
import { createHarness, ids } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

const tags = ['instagram'];

async function sweeps(harness, count) {
  for (let done = 0; done < count; done++) await harness.after(5 * MINUTE);
}

const listRequests = ({ forum }) => forum.requests.filter(({ path }) => path.includes('/l/latest')).length;

describe('a topic that is moved into a rule’s category', () => {
  it.each([
    [3, /^published/],
    [12, /^review: It could only be selected more than a week/],
    [89, /^review/],
  ])('after %i days', async (days, expected) => {
    const harness = await createHarness();
    const post = harness.photoPost({ category: 'general' });
    await harness.after(days * DAY);
    harness.forum.moveTopic(post.topicId, 'showcase');
    await sweeps(harness, 14);
    expect(await harness.stateAndReason(post)).toMatch(expected);
  });

  it('gets no job after 90 days, or if it is older than the rule', async () => {
    const harness = await createHarness({ running: false });
    const before = harness.photoPost({ category: 'general' });
    await harness.after(HOUR);
    const post = harness.photoPost({ category: 'general' });
    await harness.after(DAY);
    harness.forum.moveTopic(before.topicId, 'showcase');
    await sweeps(harness, 14);
    await harness.after(90 * DAY);
    harness.forum.moveTopic(post.topicId, 'showcase');
    await sweeps(harness, 14);
    expect([await harness.hasJob(before), await harness.hasJob(post)]).toEqual([false, false]);
  });

  it('is found within two hours behind 1,000 topics, at three requests a sweep', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], exclude: { users: ['bob'] } }] });
    const post = harness.photoPost({ category: 'general' });
    for (let batch = 0; batch < 25; batch++) {
      for (let each = 0; each < 40; each++) harness.photoPost({ username: 'bob', cooked: '<p>Hi</p>' });
      await harness.after(12 * HOUR);
    }
    await sweeps(harness, 7);
    harness.forum.moveTopic(post.topicId, 'showcase');
    const before = listRequests(harness);
    await sweeps(harness, 24);
    expect(await harness.stateAndReason(post)).toMatch(/^review/);
    expect(listRequests(harness) - before).toBeLessThanOrEqual(3 * 24);
  });
});

describe('a renamed category', () => {
  const rename = ({ forum }, slug) => Object.assign(forum.category(1), { slug, name: slug });

  it('keeps publishing, and needs no attention', async () => {
    const harness = await createHarness();
    rename(harness, 'gallery');
    await harness.after(20 * MINUTE);
    const [post, moved] = [
      harness.photoPost({ category: 'gallery' }),
      harness.photoPost({ category: 'general', username: 'bob' }),
    ];
    await harness.minute();
    harness.forum.moveTopic(moved.topicId, 'gallery');
    await sweeps(harness, 2);
    expect(harness.published()).toEqual(ids(post, moved));
    expect((await readStatus(harness.deps)).attention).toEqual([]);
  });

  it('loses no post and releases none when the rule is corrected, also while the bridge is down', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], exclude: { users: ['bob'] } }] });
    harness.photoPost({ username: 'bob' });
    await sweeps(harness, 2);
    rename(harness, 'gallery');
    const post = harness.photoPost({ category: 'gallery' });
    harness.clock.advance(HOUR);
    harness.deploy({ rules: [{ categories: ['gallery'] }] });
    await sweeps(harness, 3);
    expect(harness.published()).toEqual(ids(post));
  });

  it('keeps the liked posts from before the rule is corrected', async () => {
    const rule = { schedule: { at: '18:00' }, likes: { top: true } };
    const harness = await createHarness({ rules: [{ categories: ['showcase'], ...rule }] });
    await harness.minute(5);
    const best = harness.photoPost({ likes: 7 });
    await harness.after(HOUR);
    rename(harness, 'gallery');
    harness.deploy({ rules: [{ categories: ['gallery'], ...rule }] });
    await sweeps(harness, 2);
    harness.photoPost({ category: 'gallery', likes: 1 });
    await sweeps(harness, 60);
    expect(harness.published()).toEqual(ids(best));
  });
});

it('selects a first post that was hidden when the bridge first saw its topic', async () => {
  const harness = await createHarness();
  const post = harness.photoPost();
  harness.forum.hide(post.id);
  harness.photoPost({ category: 'general' });
  await sweeps(harness, 3);
  harness.forum.unhide(post.id);
  await sweeps(harness, 2);
  expect(harness.published()).toEqual(ids(post));
});

it('selects an old topic that gets its tag while the tag’s list is read for the first time', async () => {
  const harness = await createHarness({ rules: [{ tags }], running: false });
  const post = harness.photoPost();
  for (let each = 0; each < 100; each++) harness.photoPost({ tags, cooked: '<p>Hi</p>' });
  harness.clock.advance(DAY);
  await harness.poll({ requests: 4 });
  harness.clock.advance(MINUTE);
  harness.forum.setTags(post.topicId, tags);
  await sweeps(harness, 12);
  expect(harness.published()).toEqual(ids(post));
});

describe('a skipped post', () => {
  const rules = [{ categories: ['showcase'], delay: '2m' }];

  it('goes out when it is public again after seven skips', async () => {
    const harness = await createHarness({ rules });
    const post = harness.photoPost();
    await harness.minute();
    for (let skips = 0; skips < 7; skips++) {
      harness.forum.hide(post.id);
      await harness.after(2 * MINUTE);
      expect(await harness.stateAndReason(post)).toMatch(/^skipped/);
      harness.forum.unhide(post.id);
      await harness.after(4 * MINUTE);
    }
    await harness.after(2 * MINUTE);
    expect(harness.published()).toEqual(ids(post));
  });

  it('goes to review when it is back after over a week, and is forgotten after a month', async () => {
    const harness = await createHarness({ rules });
    const [back, gone] = [harness.photoPost(), harness.photoPost({ username: 'bob' })];
    await harness.minute();
    for (const { id } of [back, gone]) harness.forum.hide(id);
    for (let day = 0; day < 33; day++) {
      if (day === 10) harness.forum.unhide(back.id);
      await harness.after(DAY);
    }
    expect(await harness.stateAndReason(back)).toMatch(/^review: It could only be selected/);
    expect((await harness.job(gone)).status).toEqual({ state: 'skipped', final: false });
  });

  it('is not released by an edit of the rules, even if its author then edits it', async () => {
    const harness = await createHarness({ rules });
    const post = harness.photoPost();
    await harness.minute();
    harness.deploy({ rules: [{ ...rules[0], exclude: { users: [post.user.username] } }] });
    await harness.after(2 * MINUTE);
    harness.deploy({ rules });
    harness.forum.edit(post.id, { cooked: `<p>New words</p>${post.cooked}` });
    await sweeps(harness, 20);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: The rules exclude the user/);
  });

  it('goes out when its author adds the photo that it lacked', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], withoutPhoto: 'skip' }] });
    const post = harness.photoPost({ cooked: '<p>The photo follows.</p>' });
    await sweeps(harness, 3);
    harness.forum.edit(post.id, { cooked: harness.photo() });
    await sweeps(harness, 4);
    expect(harness.published()).toEqual(ids(post));
  });
});

describe.each([
  ['the whole forum', { wholeForum: true }],
  ['a tag', { tags }],
])('under a rule for %s', (_, rule) => {
  it.each([
    ['leaves an excluded category', { category: 'general', tags }, (forum, id) => forum.moveTopic(id, 'showcase')],
    ['loses an excluded tag', { tags: [...tags, 'private'] }, (forum, id) => forum.setTags(id, tags)],
  ])('a topic that %s gets a job', async (_, options, free) => {
    const harness = await createHarness({
      rules: [{ ...rule, exclude: { categories: ['general'], tags: ['private'] } }],
    });
    const [atOnce, soon, late] = ['bob', 'carol', 'dan'].map((username) => harness.photoPost({ ...options, username }));
    harness.photoPost(options);
    await harness.minute();
    free(harness.forum, atOnce.topicId);
    await sweeps(harness, 3);
    free(harness.forum, soon.topicId);
    await sweeps(harness, 2);
    await harness.after(10 * DAY);
    free(harness.forum, late.topicId);
    await sweeps(harness, 14);
    expect(harness.published()).toEqual(ids(atOnce, soon));
    expect(await harness.stateAndReason(late)).toMatch(/^review/);
  });
});

it('selects an old topic that was tagged while it was excluded, once the exclusion is gone from it', async () => {
  const harness = await createHarness({ rules: [{ tags, exclude: { categories: ['general'] } }], running: false });
  const [post, taggedLongAgo] = [
    harness.photoPost({ category: 'general' }),
    harness.photoPost({ category: 'general', tags }),
  ];
  await harness.after(30 * DAY);
  harness.forum.setTags(post.topicId, tags);
  await sweeps(harness, 2);
  for (const { topicId } of [post, taggedLongAgo]) harness.forum.moveTopic(topicId, 'showcase');
  await sweeps(harness, 2);
  expect(harness.published()).toEqual(ids(post));
});

it('picks the most-liked post, and not a globally pinned one', async () => {
  const harness = await createHarness({
    rules: [{ categories: ['showcase'], schedule: { at: '18:00' }, likes: { top: true } }],
  });
  harness.photoPost({ likes: 2, pinned: true });
  const best = harness.photoPost({ likes: 50 });
  for (let hours = 0; hours < 7; hours++) await harness.after(HOUR);
  expect(harness.published()).toEqual(ids(best));
});

it('fails a post whose file Instagram never fetches, although the test picture fails too', async () => {
  const harness = await createHarness();
  const bad = harness.photoPost();
  harness.instagram.switches.fetchFails = (_url, { parameters }) => !parameters.caption?.includes('bob');
  await sweeps(harness, 12);
  const good = harness.photoPost({ username: 'bob' });
  await sweeps(harness, 48);
  expect(harness.published()).toEqual(ids(good));
  expect(await harness.stateAndReason(bad)).toMatch(/^failed: Gave up.*could not fetch/);
  expect((await harness.deps.ledger.account(harness.account().id)).stop).toBeUndefined();
});

it('publishes a post that looked broken while the forum was failing', async () => {
  const harness = await createHarness();
  const post = harness.photoPost();
  harness.forum.brokenPosts.push(post.id);
  await harness.minute(4);
  expect(await harness.stateAndReason(post)).toMatch(/^waiting/);
  harness.forum.brokenPosts = [];
  await sweeps(harness, 4);
  expect(harness.published()).toEqual(ids(post));
});

it('writes nothing in a public topic that has got a thread’s id during a response', async () => {
  const { harness, forum, write } = await createModeratedForum();
  const post = harness.photoPost();
  const backup = forum.backUp();
  await harness.minute();
  const [thread] = forum.posts.all().filter(({ topic }) => !topic.category);
  write('mia', thread.topicId, 'reject this');
  const put = harness.table.put.bind(harness.table);
  let publicTopic: Topic | undefined;
  harness.table.put = (item) => {
    if (item.body.status?.state === 'skipped' && !publicTopic) {
      forum.restore(backup);
      publicTopic = forum.createTopic({ title: 'A public chat', category: 'general', cooked: '<p>Hi</p>' }).topic;
    }
    return put(item);
  };
  await harness.minute(3);
  expect([publicTopic.id, publicTopic.posts.length]).toEqual([thread.topicId, 1]);
  expect(await harness.stateAndReason(post)).toMatch(/^skipped: Rejected/);
});
