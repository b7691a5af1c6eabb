import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { retry } from '../../../lambdas/features/operate/decisions.ts';
import { pause } from '../../../lambdas/features/operate/pause.ts';
import { ACTOR, ids } from '../../harness.ts';
import { createModeratedForum } from './moderated-forum.ts';

const [YES, NO] = [0, 1];

async function withPolls(options = {}) {
  const world = await createModeratedForum(options);
  const { harness, forum } = world;
  const pollsIn = (topic) => topic.posts.filter(({ raw }) => raw.includes('[poll '));
  const pollsOf = (post) => pollsIn(world.threadOf(post));
  async function tap(poll, option, username = 'mia') {
    forum.voteAs(username, poll.id, option);
    await harness.minute();
  }
  const stateOf = async (post) => (await harness.job(post)).status.state;
  return { ...world, pollsOf, tap, stateOf };
}

describe('a moderator’s tap', () => {
  it.each([
    [YES, 'published', /Approved by mia/],
    [NO, 'skipped', /Rejected by mia/],
  ])('on option %i takes effect within one poll, and gets one response', async (option, state, response) => {
    const { harness, openReview, pollsOf, tap, stateOf, botPosts, threadOf } = await withPolls();
    const { post } = await openReview();
    await tap(pollsOf(post)[0], option);
    expect(await stateOf(post)).toBe(state);
    await harness.minute(3);
    expect(botPosts(threadOf(post)).filter(({ raw }) => response.test(raw))).toHaveLength(1);
  });

  it('on a rejected post does not approve it when someone retries it later', async () => {
    const { harness, openReview, pollsOf, tap, stateOf } = await withPolls();
    const { post } = await openReview();
    await tap(pollsOf(post)[0], NO);
    await tap(pollsOf(post)[0], YES);
    await harness.after(HOUR);
    await retry(harness.deps, await harness.job(post), ACTOR);
    await harness.minute(3);
    expect([await stateOf(post), pollsOf(post).length]).toEqual(['review', 2]);
    await tap(pollsOf(post)[1], YES);
    expect(await stateOf(post)).toBe('published');
  });

  it('counts for nothing from someone outside the group, and a no wins over a yes', async () => {
    const { forum, openReview, pollsOf, tap, stateOf, threadOf } = await withPolls();
    const { post } = await openReview();
    const [poll] = pollsOf(post);
    forum.invite(threadOf(post).id, 'alice');
    await tap(poll, YES, 'alice');
    expect(await stateOf(post)).toBe('review');
    forum.voteAs('noor', poll.id, NO);
    await tap(poll, YES);
    expect(await stateOf(post)).toBe('skipped');
  });

  it.each([
    ['on an older preview', ({ ask }) => ask('caption: Other words')],
    [
      'on a preview that staff have edited',
      (_, { forum }, poll) => forum.editAs('noor', poll.id, poll.raw.replace('Caption', 'Words')),
    ],
    [
      'after the author has changed the post',
      ({ post }, { forum }) => forum.edit(post.id, { cooked: `<p>Sold</p>${post.cooked}` }),
    ],
    ['together with another moderator’s words', ({ say }) => say('Is that not her daughter?', 'noor')],
  ])('%s approves nothing, and the new preview can be approved', async (_, change) => {
    const world = await withPolls();
    const { harness, openReview, pollsOf, tap } = world;
    const review = await openReview();
    const [poll] = pollsOf(review.post);
    await change(review, world, poll);
    await tap(poll, YES);
    await harness.minute(2);
    expect(harness.feed()).toEqual([]);
    await tap(pollsOf(review.post).at(-1), YES);
    expect(harness.feed()).toHaveLength(1);
  });

  it.each([
    ['withdrawn', undefined, 'review'],
    ['changed to no', NO, 'skipped'],
  ])('that is %s just before the post goes out stops it', async (_, option, state) => {
    const { harness, forum, openReview, pollsOf, tap, stateOf } = await withPolls();
    const { post, ask } = await openReview();
    await ask('at: tomorrow 18:00');
    const poll = pollsOf(post).at(-1);
    await tap(poll, YES);
    expect(await stateOf(post)).toBe('waiting');
    harness.clock.advance(48 * HOUR);
    forum.voteAs('mia', poll.id, option);
    // The poller does not see the vote, so only the check before publishing can.
    forum.inject('plain-503', { path: `/posts/${poll.id}.json`, times: 99 });
    await harness.minute(3);
    expect([harness.feed(), await stateOf(post)]).toEqual([[], state]);
  });

  it.each([
    ['withdrawn', undefined, 'review'],
    ['changed to no', NO, 'skipped'],
  ])('that is %s before the forum has taken the response to it stops the post', async (_, option, state) => {
    const { harness, forum, openReview, pollsOf, tap, stateOf } = await withPolls();
    const { post } = await openReview();
    const [poll] = pollsOf(post);
    forum.inject('plain-503', { method: 'POST', path: /posts\.json/, times: 2 });
    await tap(poll, YES);
    expect((await harness.job(post)).review.state).toBe('approved');
    await tap(poll, option);
    await harness.minute(10);
    expect([harness.feed(), await stateOf(post)]).toEqual([[], state]);
  });

  it.each([
    [YES, 'review', ['mia']],
    [NO, 'skipped', ['mia', 'noor']],
  ])('acts once, although option %i gets another vote before the response', async (option, state, rejecters) => {
    const { harness, forum, openReview, pollsOf, tap, stateOf } = await withPolls();
    const { post } = await openReview();
    const [poll] = pollsOf(post);
    forum.inject('plain-503', { method: 'POST', path: /posts\.json/, times: 2 });
    await tap(poll, NO);
    await retry(harness.deps, await harness.job(post), ACTOR);
    await tap(poll, option, 'noor');
    await harness.minute(10);
    const rejections = (await harness.job(post)).history.filter(({ reason }) => reason.code === 'rejected');
    expect([await stateOf(post), rejections.map(({ by }) => by.name)]).toEqual([state, rejecters]);
  });

  it('against a post that may come back is recorded once, under its own name, although another follows before the response', async () => {
    const { harness, forum, openReview, pollsOf, tap } = await withPolls();
    const { post, ask, say } = await openReview();
    const [poll] = pollsOf(post);
    forum.deletePost(post.id);
    await ask('approve this');
    forum.inject('plain-503', { method: 'POST', path: /posts\.json/, times: 2 });
    say('Thank you very much');
    forum.voteAs('noor', poll.id, YES);
    await tap(poll, NO);
    await tap(poll, NO, 'noor');
    await harness.minute(10);
    const doubts = (await harness.job(post)).history.filter(({ reason }) => reason.code === 'voteChanged');
    expect(doubts.map(({ by }) => by.name)).toEqual(['mia', 'noor']);
  });

  it.each([
    ['mia', undefined],
    ['noor', NO],
  ])('by %s against a post whose outcome is unknown stops its next try', async (username, option) => {
    const { harness, openReview, pollsOf, tap, stateOf, threadOf, write } = await withPolls({
      accounts: { main: { onDoubt: 'hold' } },
      sandboxInstagram: { switches: { publishQueue: [{ answer: 'server', posts: false }] } },
    });
    const { post } = await openReview();
    const [poll] = pollsOf(post);
    await tap(poll, YES);
    for (let waits = 0; waits < 9; waits++) await harness.after(5 * MINUTE);
    expect(await stateOf(post)).toBe('held');
    await tap(poll, option, username);
    write('mia', threadOf(post).id, 'Thank you very much');
    await harness.minute(2);
    await tap(pollsOf(post).at(-1), NO);
    await harness.minute(3);
    expect([harness.feed(), await stateOf(post)]).toEqual([[], 'review']);
  });

  it('against a post whose outcome is being found out stops its next try, also if it is first read when the post is held', async () => {
    const { harness, openReview, pollsOf, tap, stateOf } = await withPolls({
      accounts: { main: { onDoubt: 'hold' } },
      sandboxInstagram: { switches: { publishQueue: [{ answer: 'server', posts: false }] } },
    });
    const { post } = await openReview();
    const [poll] = pollsOf(post);
    await tap(poll, YES);
    expect(await stateOf(post)).toBe('publishing');
    await tap(poll, NO, 'noor');
    for (let waits = 0; waits < 9; waits++) await harness.after(5 * MINUTE);
    expect(await stateOf(post)).toBe('held');
    await tap(pollsOf(post).at(-1), NO);
    await harness.minute(3);
    expect([harness.feed(), await stateOf(post)]).toEqual([[], 'review']);
  });

  it('against a post that waits after its hold stops it, also if it comes with a late answer about the hold', async () => {
    const { harness, forum, openReview, pollsOf, tap, stateOf } = await withPolls({
      accounts: { main: { onDoubt: 'hold' } },
      sandboxInstagram: { switches: { publishQueue: [{ answer: 'server', posts: false }] } },
    });
    const { post } = await openReview();
    await tap(pollsOf(post)[0], YES);
    for (let waits = 0; waits < 9; waits++) await harness.after(5 * MINUTE);
    const [preview, hold] = pollsOf(post);
    await pause(harness.deps, harness.account());
    await tap(hold, NO);
    expect(await stateOf(post)).toBe('waiting');
    forum.voteAs('noor', preview.id, NO);
    await tap(hold, NO, 'noor');
    expect(await stateOf(post)).toBe('review');
  });

  it.each([
    [YES, 1],
    [NO, 2],
  ])('on option %i resolves a held post', async (option, calls) => {
    const { harness, pollsOf, tap, stateOf } = await withPolls({
      rules: [{ categories: ['showcase'] }],
      accounts: { main: { onDoubt: 'hold' } },
      sandboxInstagram: { switches: { publishQueue: [{ answer: 'server', posts: false }] } },
    });
    const post = harness.photoPost();
    for (let waits = 0; waits < 9; waits++) await harness.after(5 * MINUTE);
    expect(await stateOf(post)).toBe('held');
    await tap(pollsOf(post).at(-1), option);
    await harness.minute();
    expect(await stateOf(post)).toBe('published');
    expect(harness.instagram.calls.filter(({ path }) => path.endsWith('media_publish'))).toHaveLength(calls);
  });
});

it('reads at most five polls a minute, each in its turn, and none when none is open', async () => {
  const { harness, forum, pollsOf, stateOf } = await withPolls();
  const posts = Array.from({ length: 9 }, (_, index) => harness.photoPost({ username: `member${index}` }));
  await harness.minute(2);
  async function pollReadsInAMinute() {
    const before = forum.requests.length;
    await harness.minute();
    return forum.requests.slice(before).filter(({ path }) => /^\/posts\/\d+\.json/.test(path)).length;
  }
  expect(await pollReadsInAMinute()).toBe(5);
  for (const post of posts) forum.voteAs('mia', pollsOf(post)[0].id, NO);
  await harness.minute(2);
  expect(await Promise.all(posts.map(stateOf))).toEqual(posts.map(() => 'skipped'));
  expect(await pollReadsInAMinute()).toBe(0);
});

it('teaches the typed replies on a forum without polls', async () => {
  const { harness, openReview } = await withPolls({ sandboxForum: { pollsEnabled: false } });
  const { post, last, ask } = await openReview();
  expect(last()).toMatch(/Reply to this message with one of these.*`approve this`/s);
  expect(last()).not.toMatch(/\[poll|\[details/);
  await ask('approve this');
  expect(harness.published()).toEqual(ids(post));
});

describe('an author’s tap', () => {
  async function asked(account = {}) {
    const world = await withPolls({
      rules: [{ categories: ['showcase'], askConsent: true }],
      accounts: { main: account },
    });
    const post = world.harness.photoPost();
    await world.harness.minute();
    return { ...world, post, poll: world.pollsOf(post)[0] };
  }

  it.each([
    [YES, 'alice', 'published'],
    [NO, 'alice', 'skipped'],
    [YES, 'mia', 'waiting'],
  ])('on option %i by %s leaves the post %s', async (option, username, state) => {
    const { harness, forum, post, poll, tap, stateOf } = await asked();
    forum.invite(poll.topicId, 'mia');
    await tap(poll, option, username);
    await harness.minute();
    expect(await stateOf(post)).toBe(state);
  });

  it.each([
    ['withdrawn', ({ forum, poll }) => forum.voteAs('alice', poll.id, undefined)],
    ['changed to no', ({ forum, poll }) => forum.voteAs('alice', poll.id, NO)],
    ['followed by words', ({ write, poll }) => write('alice', poll.topicId, 'Bitte doch lieber nicht')],
  ])('that is %s no longer counts', async (_, change) => {
    const world = await asked({ hours: { from: '20:00', to: '21:00' } });
    const { harness, post, poll, tap } = world;
    await tap(poll, YES, 'alice');
    expect((await harness.job(post)).consent.answer.agrees).toBe(true);
    change(world);
    for (let waits = 0; waits < 30; waits++) await harness.after(HOUR / 2);
    expect(harness.feed()).toEqual([]);
  });

  it('that is withdrawn before the forum has taken the response to it no longer counts', async () => {
    const { harness, forum, post, poll, tap } = await asked();
    forum.inject('plain-503', { method: 'POST', path: /posts\.json/, times: 99 });
    await tap(poll, YES, 'alice');
    expect((await harness.job(post)).consent.answer.agrees).toBe(true);
    await tap(poll, undefined, 'alice');
    await harness.minute(10);
    expect(harness.feed()).toEqual([]);
  });
});
