import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { readCursor } from '../../../lambdas/features/discover/cursor/cursor-item.ts';
import { planBackfill } from '../../../lambdas/features/operate/backfill.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { createHarness, type HarnessOptions, ids, type TestHarness } from '../../harness.ts';

const tags = ['instagram'];
const replies = { categories: ['showcase'], posts: 'all' as const };

function addOtherPosts(harness: TestHarness, count: number): void {
  const { topicId } = harness.forum.createTopic({ title: 'Chat', category: 'general', cooked: '<p>Hi</p>' });
  for (let done = 1; done < count; done++) harness.forum.reply(topicId, { cooked: '<p>Hi</p>' });
}

async function runRounds(harness: TestHarness, count: number): Promise<void> {
  for (let done = 0; done < count; done++) await harness.after(5 * MINUTE);
}

async function withOldTopic(options: HarnessOptions = {}) {
  const harness = await createHarness({ rules: [replies], ...options, running: false });
  const topic = harness.photoPost();
  await harness.after(30 * DAY);
  return { harness, topic };
}

describe('after the bridge was down for 12 days', () => {
  it.each([0, 130])('a topic that was moved in on the first day gets a job, behind %i newer topics', async (newer) => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], exclude: { users: ['bob'] } }] });
    const post = harness.photoPost({ category: 'general' });
    await runRounds(harness, 2);
    harness.forum.moveTopic(post.topicId, 'showcase');
    harness.clock.advance(DAY);
    for (let done = 0; done < newer; done++) harness.photoPost({ username: 'bob', cooked: '<p>Hi</p>' });
    harness.clock.advance(11 * DAY);
    for (let run = 0; run < 5; run++) {
      harness.clock.advance(MINUTE);
      await harness.poll({ requests: 5 });
    }
    expect(await harness.hasJob(post)).toBe(true);
  });
});

it('finds a late tag while the feed is too busy to catch up with', async () => {
  const { harness, topic } = await withOldTopic({
    rules: [{ categories: ['showcase'], tags }],
    forum: { requestsPerMinute: 10 },
  });
  harness.forum.setTags(topic.topicId, tags);
  for (let run = 0; run < 11; run++) {
    addOtherPosts(harness, 550);
    await harness.minute();
  }
  const { feed } = (await readCursor(harness.deps.ledger)) ?? {};
  expect(feed?.scannedTo).toBeLessThan(feed?.head ?? 0);
  expect(await harness.hasJob(topic)).toBe(true);
});

describe('a post that makes the feed’s pages answer 500', () => {
  it.each([
    ['A', 70],
    ['C', 70],
    ['C', 0],
  ] as const)('fails alone (era %s, %i newer posts)', async (era, newer) => {
    const { harness, topic } = await withOldTopic({ sandboxForum: { era } });
    const before = harness.photoReply(topic);
    const bad = harness.photoPost();
    const after = harness.photoReply(topic);
    harness.forum.brokenPosts.push(bad.id);
    if (newer > 0) addOtherPosts(harness, newer);
    await harness.minute(8);
    expect(harness.published()).toEqual(ids(before, after));
    if (newer > 0) expect((await readCursor(harness.deps.ledger))?.feed.position).toBe(after.id + newer);
    await runRounds(harness, 30);
    expect(await harness.stateAndReason(bad)).toMatch(/^failed: .*HTTP 500/);
  });

  it('does not stop the sweeps while it is on the newest page', async () => {
    const { harness, topic } = await withOldTopic({ rules: [{ tags }] });
    harness.forum.brokenPosts.push(harness.photoPost().id);
    harness.forum.setTags(topic.topicId, tags);
    await runRounds(harness, 2);
    expect(await harness.hasJob(topic)).toBe(true);
    expect((await readStatus(harness.deps)).attention).toContainEqual(
      expect.stringMatching(/posts.json with HTTP 500/),
    );
  });

  it('does not stop a backfill', async () => {
    const harness = await createHarness({ running: false });
    const posts = [harness.photoPost(), harness.photoPost(), harness.photoPost()];
    addOtherPosts(harness, 60);
    harness.forum.brokenPosts.push(2);
    const plan = await planBackfill(harness.deps, { fromId: 1 });
    expect(plan.posts.map(({ postId }) => postId)).toEqual(ids(...posts));
  });

  it('is not assumed when the forum fails on every post', async () => {
    const { harness, topic } = await withOldTopic();
    const reply = harness.photoReply(topic);
    harness.forum.brokenPosts.push(topic.id, reply.id);
    await runRounds(harness, 3);
    expect(await harness.hasJob(reply)).toBe(false);
    harness.forum.brokenPosts = [];
    await harness.after(10 * MINUTE);
    expect(harness.published()).toEqual(ids(reply));
  });
});

describe('a reply that a flag hides for half an hour', () => {
  it.each([
    ['before the bridge has seen it', 0],
    ['during its delay', 1],
  ])('goes out when it was hidden %s', async (_, minutes) => {
    const { harness, topic } = await withOldTopic({ rules: [{ ...replies, delay: '2m' }] });
    const reply = harness.photoReply(topic);
    await harness.minute(minutes);
    harness.forum.hide(reply.id);
    addOtherPosts(harness, 60);
    await runRounds(harness, 6);
    expect(harness.published()).toEqual([]);
    harness.forum.unhide(reply.id);
    await runRounds(harness, 10);
    expect(harness.published()).toEqual(ids(reply));
  });

  it('does not release its neighbours under an edited rule', async () => {
    const { harness, topic } = await withOldTopic({ rules: [{ ...replies, exclude: { users: ['bob'] } }] });
    const hidden = harness.photoReply(topic);
    harness.photoReply(topic, { username: 'bob' });
    harness.forum.hide(hidden.id);
    await runRounds(harness, 2);
    harness.deploy({ rules: [replies] });
    harness.forum.unhide(hidden.id);
    await runRounds(harness, 2);
    expect(harness.published()).toEqual(ids(hidden));
  });

  it('is no longer looked for after about a week', async () => {
    const { harness, topic } = await withOldTopic();
    harness.forum.hide(harness.photoReply(topic).id);
    addOtherPosts(harness, 1);
    await runRounds(harness, 2);
    const gaps = async () => (await readCursor(harness.deps.ledger))?.missingReplies?.gaps;
    expect(await gaps()).toHaveLength(1);
    for (let day = 0; day < 15; day++) await harness.after(DAY);
    expect(await gaps()).toEqual([]);
  });
});

describe('a post behind a full backlog', () => {
  it.each(['topic', 'reply'])(
    'is found if the %s is hidden when the backlog has space, and comes back',
    async (kind) => {
      const { harness, topic } = await withOldTopic({ maxBacklog: 1, accounts: { main: { minGap: '1h' } } });
      const posts = [];
      for (let left = 3; left > 0; left--) {
        posts.push(kind === 'topic' ? harness.photoPost() : harness.photoReply(topic));
        await runRounds(harness, 3);
      }
      harness.forum.hide(posts[2].id);
      await runRounds(harness, 12);
      expect(harness.published()).toEqual(ids(posts[0], posts[1]));
      harness.forum.unhide(posts[2].id);
      await runRounds(harness, 24);
      expect(harness.published()).toEqual(ids(...posts));
    },
  );
});

describe('a category that is renamed', () => {
  const rename = (harness: TestHarness, slug: string) => Object.assign(harness.forum.category(1), { slug, name: slug });

  it('loses no post that was waiting at the rename, in the queue or behind a full backlog', async () => {
    const settings = { maxBacklog: 1, accounts: { main: { minGap: '2h' } } };
    const { harness, topic } = await withOldTopic({ ...settings, rules: [replies] });
    const posts = [];
    for (let left = 4; left > 0; left--) {
      posts.push(harness.photoReply(topic));
      await harness.after(10 * MINUTE);
    }
    rename(harness, 'gallery');
    for (let hours = 0; hours < 6; hours++) await harness.after(HOUR);
    harness.deploy({ ...settings, rules: [{ ...replies, categories: ['gallery'] }] });
    for (let hours = 0; hours < 12; hours++) await harness.after(HOUR);
    expect(harness.published().toSorted()).toEqual(ids(...posts));
  });

  it('finds a reply that is recovered before the rule is corrected', async () => {
    const { harness, topic } = await withOldTopic();
    const reply = harness.photoReply(topic);
    harness.forum.deletePost(reply.id);
    harness.photoPost({ category: 'general' });
    await runRounds(harness, 4);
    rename(harness, 'gallery');
    await harness.after(20 * MINUTE);
    harness.forum.recover(reply.id);
    for (let hours = 0; hours < 6; hours++) await harness.after(HOUR);
    harness.deploy({ rules: [{ ...replies, categories: ['gallery'] }] });
    await runRounds(harness, 3);
    expect(harness.published()).toEqual(ids(reply));
  });

  it('releases no history of another category that takes its place in the rule', async () => {
    const { harness } = await withOldTopic();
    rename(harness, 'gallery');
    await harness.after(20 * MINUTE);
    harness.photoReply(harness.photoPost({ category: 'general' }));
    await harness.after(HOUR);
    harness.deploy({ rules: [{ ...replies, categories: ['general'] }] });
    await runRounds(harness, 2);
    expect(harness.published()).toEqual([]);
  });
});
