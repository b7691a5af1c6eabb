import { describe, expect, test } from 'vitest';
import { approve, reject } from '../../../lambdas/features/operate/decisions.ts';
import { editJob } from '../../../lambdas/features/operate/edit-job.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { ACTOR, createHarness, type HarnessOptions, ids, type TestHarness } from '../../harness.ts';
import { createConsentForum } from '../conversations/authors/consent-forum.ts';
import { expectedTimes, runAt } from '../publish/timeline.ts';

const top = (rule = {}) => ({
  rules: [{ categories: ['showcase'], schedule: { days: ['wed', 'fri'], at: '18:00' }, likes: { top: true }, ...rule }],
});

/** The time slots are on 3, 5 and 10 June. */
async function withPosts(likes: number[], options: HarnessOptions = top()) {
  const harness = await createHarness(options);
  const posts = likes.map((count) => harness.photoPost({ likes: count }));
  await harness.minute();
  return { harness, posts };
}

async function approvePost(harness: TestHarness, post: { id: number }): Promise<void> {
  const job = await harness.job(post);
  await approve(harness.deps, job, job.content, ACTOR);
  await harness.drain();
}

const statesOf = (harness: TestHarness, posts: { id: number }[]) =>
  Promise.all(posts.map(async (post) => ((await harness.hasJob(post)) ? (await harness.job(post)).status.state : '')));

describe('each time slot gets the most-liked post', () => {
  test.each<[string, HarnessOptions['sandboxForum'], boolean?]>([
    ['on a forum with a filter page', {}],
    ['on a forum without', { hasFilterPage: false }],
    ['in a muted category', {}, true],
  ])('%s, by its own likes, and the older one in a tie', async (_, sandboxForum, isMuted) => {
    const harness = await createHarness({ ...top(), sandboxForum, running: false });
    if (isMuted) harness.forum.muteCategory('showcase');
    await harness.after(0);
    const posts = [1, 5, 5, 2].map((likes) => harness.photoPost({ likes }));
    harness.photoReply(posts[0], { likes: 40 });
    await runAt(harness, '01T13:00', '03T17:59');
    harness.forum.setLikes(posts[3].id, 6);
    expect(harness.published()).toEqual([]);
    await runAt(harness, '03T18:00', '03T18:01', '03T18:10', '05T18:00', '05T18:01');
    expect(harness.published()).toEqual(ids(posts[3], posts[1]));
  });

  test('also behind many topics whose replies have more likes, with few requests in a run', async () => {
    const options = { ...top(), forum: { requestsPerMinute: 15 }, sandboxForum: { hasFilterPage: false } };
    const { harness, posts } = await withPosts([...Array(25).fill(1), 2], options);
    for (const post of posts.slice(0, -1)) harness.photoReply(post, { likes: 10 });
    await harness.minute(10);
    await runAt(harness, '03T18:00');
    await harness.minute(4);
    expect(harness.published()).toEqual(ids(posts[25]));
  });

  test('that is eligible: new, public, not excluded, past its delay and not published', async () => {
    const harness = await createHarness({ ...top({ delay: '1h', exclude: { users: 'bob' } }), running: false });
    harness.photoPost({ likes: 99 });
    await runAt(harness, '01T13:00');
    harness.photoPost({ likes: 98, category: 'staff' });
    harness.photoPost({ likes: 97, username: 'bob' });
    harness.forum.hide(harness.photoPost({ likes: 96 }).id);
    const [requested, best] = [95, 1].map((likes) => harness.photoPost({ likes }));
    await requestPost(harness.deps, harness.account(), requested.id, ACTOR);
    await runAt(harness, '01T13:05', '03T17:00');
    harness.photoPost({ likes: 94 });
    await runAt(harness, '03T17:30', '03T18:00', '03T18:01');
    expect(harness.published()).toEqual(ids(requested, best));
  });

  test.each([
    [1, 0],
    [999, 1],
  ])('that can be read: after %i errors for the best topic, it is post %i', async (times, winner) => {
    const { harness, posts } = await withPosts([9, 8]);
    await runAt(harness, '03T17:59');
    harness.forum.inject('server-500', { path: `/t/${posts[0].topicId}.json`, times });
    await runAt(harness, '03T18:00', '03T18:01', '03T18:16');
    expect(harness.published()).toEqual(ids(posts[winner]));
  });

  test('and stays empty if none has enough likes in time', async () => {
    const { harness, posts } = await withPosts([2], top({ likes: { top: true, min: 3 } }));
    await runAt(harness, '03T18:00');
    harness.forum.setLikes(posts[0].id, 3);
    await runAt(harness, '03T18:10', '03T19:00');
    expect(harness.published()).toEqual([]);
    await runAt(harness, '05T18:00');
    expect(harness.published()).toEqual(ids(...posts));
  });

  test('and only the last one is made up after an outage', async () => {
    const { harness, posts } = await withPosts([1, 3, 2]);
    await runAt(harness, '05T20:00', '05T20:01', '05T21:00');
    expect(await statesOf(harness, posts)).toEqual(['', 'published', '']);
  });

  test('while the posts of other rules keep minGap clear', async () => {
    const rules = [...top().rules, { categories: ['general'] }];
    const { harness, posts } = await withPosts([1], { rules, accounts: { main: { minGap: '30m' } } });
    await runAt(harness, '03T17:45');
    const other = harness.photoPost({ category: 'general' });
    await runAt(harness, '03T17:50', '03T18:00', '03T18:01', '03T18:32');
    expect(harness.published()).toEqual(ids(posts[0], other));
  });
});

test('a category that was renamed a moment ago still gives the most-liked post', async () => {
  const { harness, posts } = await withPosts([9], top({ categories: ['showcase', 'general'] }));
  harness.photoPost({ category: 'general', likes: 2 });
  await runAt(harness, '03T17:58');
  harness.forum.renameCategory(harness.forum.topics.get(posts[0].topicId).category.id, {
    slug: 'gallery',
    name: 'Gallery',
  });
  await runAt(harness, '03T18:00');
  expect(harness.published()).toEqual(ids(posts[0]));
});

test('likes that arrive during a run do not make a post without likes win', async () => {
  // The second rule makes the run read each new topic before the search.
  const harness = await createHarness({ rules: [...top().rules, { tags: ['gram'] }] });
  harness.photoPost();
  await runAt(harness, '03T17:50');
  const [late, second] = [harness.photoPost(), harness.photoPost({ likes: 4 })];
  const { http } = harness.deps;
  harness.deps.http = (request) => {
    if (request.url.includes('/filter.json')) harness.forum.setLikes(late.id, 6);
    return http(request);
  };
  await runAt(harness, '03T18:00', '05T18:00');
  expect(harness.published()).toEqual(ids(late, second));
});

describe('the next best takes the time slot', () => {
  test('of a pick that is rejected or hidden, in time for its own approval', async () => {
    const { harness, posts } = await withPosts([9, 8, 7, 6], top({ approval: true }));
    await runAt(harness, '02T17:59');
    expect(await statesOf(harness, posts)).toEqual(['', '', '', '']);
    await runAt(harness, '02T18:00');
    await reject(harness.deps, await harness.job(posts[0]), ACTOR);
    await harness.minute();
    await approvePost(harness, posts[1]);
    harness.forum.hide(posts[1].id);
    await runAt(harness, '02T18:10');
    expect(await statesOf(harness, posts)).toEqual(['skipped', 'skipped', 'review', '']);
    await approvePost(harness, posts[2]);
    expect(await expectedTimes(harness, [posts[2]])).toEqual(['03T18:00']);
    await runAt(harness, '03T18:00');
    expect(harness.published()).toEqual(ids(posts[2]));
  });

  test('of a pick that was skipped as private, and stays skipped in a category with allowPrivate', async () => {
    const rule = { categories: ['showcase', 'staff'], allowPrivate: true, approval: true };
    const { harness, posts } = await withPosts([9, 8, 7], top(rule));
    harness.useKey();
    await runAt(harness, '02T18:00');
    harness.forum.addCategory({ slug: 'board', restricted: true });
    harness.forum.moveTopic(posts[0].topicId, 'board');
    await expect(approvePost(harness, posts[0])).rejects.toThrow('not public');
    harness.forum.moveTopic(posts[0].topicId, 'staff');
    await runAt(harness, '02T18:10');
    await approvePost(harness, posts[1]);
    await runAt(harness, '03T18:00', '04T18:00');
    expect(await statesOf(harness, posts)).toEqual(['skipped', 'published', 'review']);
  });

  test('of a pick that is deleted at the last moment, or that Instagram refuses', async () => {
    const { harness, posts } = await withPosts([9, 8, 7], top({ delay: '5m' }));
    await runAt(harness, '03T17:55', '03T17:59');
    harness.forum.deletePost(posts[0].id);
    const { switches } = harness.instagram;
    switches.fault = ({ method, path }) => (method === 'POST' && path.endsWith('/media') ? 'captionLength' : undefined);
    await runAt(harness, '03T18:00', '03T18:01');
    switches.fault = undefined;
    await harness.minute(2);
    expect(await statesOf(harness, posts)).toEqual(['skipped', 'failed', 'published']);
  });

  test('of a pick that is given a time of its own', async () => {
    const { harness, posts } = await withPosts([9, 8], top({ delay: '1h' }));
    await runAt(harness, '03T17:00');
    await editJob(harness.deps, await harness.job(posts[0]), { at: Date.parse('2026-06-04T09:00Z') }, ACTOR);
    await runAt(harness, '03T17:30', '03T18:00', '04T09:00');
    expect(harness.published()).toEqual(ids(posts[1], posts[0]));
  });

  test('of a pick whose author says no, while a silent author keeps it', async () => {
    const { harness, questionsTo, say } = await createConsentForum({ rule: top().rules[0] });
    const authors = ['alice', 'bob', 'carol'];
    const posts = authors.map((username, index) => harness.photoPost({ username, likes: 9 - index }));
    const asked = () => authors.filter((name) => questionsTo(name).length > 0);
    await runAt(harness, '02T17:59');
    expect(asked()).toEqual([]);
    await runAt(harness, '02T18:00', '02T18:01', '03T09:00');
    expect(asked()).toEqual(['alice']);
    await say('No, thank you');
    await harness.minute(2);
    await say('Yes, I agree', 'bob');
    expect(await expectedTimes(harness, [posts[1]])).toEqual(['03T18:00']);
    await runAt(harness, '03T18:00', '04T18:00', '04T18:01');
    expect(harness.published()).toEqual(ids(posts[1]));
    expect(authors.map((name) => questionsTo(name).length)).toEqual([1, 1, 1]);

    await runAt(harness, '05T18:00', '05T19:00');
    await say('Yes, I agree', 'carol');
    expect(await expectedTimes(harness, [posts[2]])).toEqual(['10T18:00']);
  });

  test('of a pick whose author has not agreed in their profile', async () => {
    const options = { ...top({ needsConsent: true }), forum: { userFields: { consent: 'Instagram' } } };
    const { harness, posts } = await withPosts([9], options);
    harness.forum.addUserField({ name: 'Instagram', public: true });
    harness.forum.addUser({ username: 'carol', fields: { Instagram: 'true' } });
    const agreed = harness.photoPost({ likes: 1, username: 'carol' });
    await runAt(harness, '02T18:00', '02T18:01', '02T18:02', '03T18:00');
    expect(await harness.stateAndReason(posts[0])).toMatch(/^skipped: The author has not agreed/);
    expect(harness.published()).toEqual(ids(agreed));
  });
});

describe('a pick that is approved too late', () => {
  test('takes the next time slot, for which no other post is picked', async () => {
    const { harness, posts } = await withPosts([9, 8], top({ approval: true }));
    await runAt(harness, '02T18:00', '03T18:00', '03T18:10');
    await approvePost(harness, posts[0]);
    await runAt(harness, '03T18:11', '04T18:00', '05T17:59');
    expect(await statesOf(harness, posts)).toEqual(['waiting', '']);
    await runAt(harness, '05T18:00');
    expect(harness.published()).toEqual(ids(posts[0]));
  });

  test('moves the next pick on by one time slot', async () => {
    const { harness, posts } = await withPosts([9, 8, 7], top({ approval: true, likes: { top: true, within: '30d' } }));
    await runAt(harness, '02T18:00', '04T18:00');
    await approvePost(harness, posts[1]);
    await approvePost(harness, posts[0]);
    await runAt(harness, '05T18:00', '05T18:01', '09T18:00', '10T18:00');
    expect(harness.published()).toEqual(ids(posts[0], posts[1]));
    expect(await harness.hasJob(posts[2])).toBe(false);
  });
});
