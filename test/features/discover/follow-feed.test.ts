import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { createHarness, ids, type TestHarness } from '../../harness.ts';

const ERAS = ['A', 'B1', 'B2', 'C'] as const;

function addOtherPosts(harness: TestHarness, count: number): void {
  const { topicId } = harness.forum.createTopic({ title: 'Chat', category: 'general', cooked: '<p>Hi</p>' });
  for (let done = 1; done < count; done++) harness.forum.reply(topicId, { cooked: '<p>Hi</p>' });
}

// Replies, because the sweeps would find a first post that the feed had missed.
const REPLIES = { rules: [{ categories: ['showcase'], posts: 'all' as const }] };

async function withOldTopic(era: (typeof ERAS)[number]) {
  const harness = await createHarness({ ...REPLIES, sandboxForum: { era }, running: false });
  const topic = harness.photoPost();
  await harness.after(DAY);
  return { harness, topic };
}

describe.each(ERAS)('the feed, where `before` is as in era %s', (era) => {
  it('finds each post at the edges of its pages, oldest first', async () => {
    const { harness, topic } = await withOldTopic(era);
    const posts = [47, 1, 46, 60].flatMap((between) => {
      harness.clock.advance(10);
      const post = harness.photoReply(topic);
      addOtherPosts(harness, between);
      return post;
    });
    await harness.minute();
    expect(harness.published()).toEqual(ids(...posts));
  });

  it('is followed over thousands of invisible ids', async () => {
    const { harness, topic } = await withOldTopic(era);
    const posts = [3000, 2000].map((gap) => {
      harness.forum.skipIds(gap);
      return harness.photoReply(topic);
    });
    addOtherPosts(harness, 60);
    await harness.minute(era === 'A' ? 3 : 1);
    expect(harness.published()).toEqual(ids(...posts));
  });

  it.each(era === 'C' ? [1, 120] : [120])('finds a post that commits late, behind %i newer ones', async (newer) => {
    const { harness, topic } = await withOldTopic(era);
    const late = harness.photoReply(topic, { uncommitted: true });
    addOtherPosts(harness, newer);
    await harness.minute(2);
    harness.forum.commit(late.id);
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(late));
  });

  it.each(era === 'C' ? [0, 3, 120] : [120])('costs one request in a quiet minute, with %i posts', async (count) => {
    const harness = await createHarness({ sandboxForum: { era }, running: false });
    if (count > 0) addOtherPosts(harness, count);
    await harness.after(DAY);
    harness.forum.requests.length = 0;
    await harness.minute();
    expect(harness.forum.requests.map(({ path }) => path.split('?')[0])).toEqual(['/posts.json']);
  });
});

describe('the cursor', () => {
  it('keeps its position when the feed returns an empty page', async () => {
    const { harness, topic } = await withOldTopic('A');
    const post = harness.photoReply(topic);
    for (let done = 0; done < 60; done++) harness.forum.sendMessage({ title: 'Psst', cooked: '<p>Psst</p>' });
    await harness.minute(2);
    addOtherPosts(harness, 1);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('publishes no old post when the very first page of the feed was empty', async () => {
    const harness = await createHarness({ sandboxForum: { era: 'A' }, running: false });
    harness.photoPost();
    for (let done = 0; done < 60; done++) harness.forum.sendMessage({ title: 'Psst', cooked: '<p>Psst</p>' });
    await harness.after(DAY);
    const post = harness.photoPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('finds posts that were written while the forum could not be read at the start', async () => {
    const harness = await createHarness({ ...REPLIES, running: false });
    const topic = harness.photoPost();
    addOtherPosts(harness, 200);
    harness.forum.inject('plain-503');
    await harness.after(DAY);
    const post = harness.photoReply(topic);
    addOtherPosts(harness, 100);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it.each([
    ['its requests', { requests: 5 }],
    ['its time', { timeLeft: 25_000 }],
  ])('stops when a run has used %s, and goes on in the next', async (_, budget) => {
    const { harness, topic } = await withOldTopic('C');
    const { http } = harness.deps;
    harness.deps.http = (request) => {
      harness.clock.advance(1100);
      return http(request);
    };
    addOtherPosts(harness, 500);
    const post = harness.photoReply(topic);
    for (let run = 0; run < 4; run++) {
      harness.clock.advance(MINUTE);
      expect(await harness.poll(budget)).toBeLessThanOrEqual(5);
    }
    await harness.drain();
    expect(harness.published()).toEqual(ids(post));
  });

  it('does not pass a post whose job could not be recorded', async () => {
    const { harness, topic } = await withOldTopic('C');
    const post = harness.photoReply(topic);
    harness.deps.ledger.jobs.save = () => Promise.reject(new Error('Throttled'));
    for (let run = 0; run < 2; run++) await expect(harness.after(4 * MINUTE)).rejects.toThrow('Throttled');
    harness.deploy(REPLIES);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('may be moved by two pollers at once', async () => {
    const harness = await createHarness();
    const posts = [harness.photoPost(), harness.photoPost()];
    harness.clock.advance(MINUTE);
    await Promise.all([harness.poll(), harness.poll()]);
    await harness.minute();
    expect(harness.published()).toEqual(ids(...posts));
  });

  it('is not stalled by a topic that cannot be read', async () => {
    const harness = await createHarness({ rules: [{ tags: ['instagram'] }] });
    const [broken, readable] = [harness.photoPost({ tags: ['instagram'] }), harness.photoPost({ tags: ['instagram'] })];
    harness.forum.inject({ status: 500, headers: {}, body: '' }, { path: `/t/${broken.topicId}.json`, times: 99 });
    await harness.minute();
    expect(harness.published()).toEqual(ids(readable));
    expect(await harness.stateAndReason(broken)).toMatch(/^waiting: .*HTTP 500/);
  });

  it('gives an unreadable row a job that reads the post again, and goes on', async () => {
    const harness = await createHarness();
    harness.forum.skipIds(1);
    harness.forum.inject({ status: 200, headers: {}, body: '{"latest_posts":[{"id":1}]}' });
    await harness.minute();
    const post = harness.photoPost();
    await harness.minute(2);
    expect(await harness.stateAndReason({ id: 1 })).toMatch(/^skipped: The post is not public/);
    expect(harness.published()).toEqual(ids(post));
  });

  it('reads the feed only as often as pollEvery says', async () => {
    const harness = await createHarness({ forum: { pollEvery: '10m' } });
    const post = harness.photoPost();
    await harness.after(9 * MINUTE);
    expect(harness.published()).toEqual([]);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });
});
