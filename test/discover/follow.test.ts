import { describe, expect, it } from 'vitest';
import { DAY, MINUTE } from '../../lambdas/job/clock.ts';
import { ids, openStage, type Stage } from '../stage.ts';

const ERAS = ['A', 'B1', 'B2', 'C'] as const;

function chatter(stage: Stage, count: number): void {
  const { topicId } = stage.forum.createTopic({ title: 'Chat', category: 'general', cooked: '<p>Hi</p>' });
  for (let done = 1; done < count; done++) stage.forum.reply(topicId, { cooked: '<p>Hi</p>' });
}

// Replies, because the sweeps would find a first post that the feed had missed.
const REPLIES = { rules: [{ categories: ['showcase'], posts: 'all' as const }] };

async function withOldTopic(era: (typeof ERAS)[number]) {
  const stage = await openStage({ ...REPLIES, sandboxForum: { era }, running: false });
  const topic = stage.photoPost();
  await stage.after(DAY);
  return { stage, topic };
}

describe.each(ERAS)('the feed, where `before` is as in era %s', (era) => {
  it('gives each post on the edges of its windows, oldest first', async () => {
    const { stage, topic } = await withOldTopic(era);
    const posts = [47, 1, 46, 60].flatMap((between) => {
      stage.clock.advance(10);
      const post = stage.photoReply(topic);
      chatter(stage, between);
      return post;
    });
    await stage.minute();
    expect(stage.published()).toEqual(ids(...posts));
  });

  it('is followed over thousands of invisible ids', async () => {
    const { stage, topic } = await withOldTopic(era);
    const posts = [3000, 2000].map((gap) => {
      stage.forum.skipIds(gap);
      return stage.photoReply(topic);
    });
    chatter(stage, 60);
    await stage.minute(era === 'A' ? 3 : 1);
    expect(stage.published()).toEqual(ids(...posts));
  });

  it.each(era === 'C' ? [1, 120] : [120])('gives a post that commits late, under %i newer ones', async (newer) => {
    const { stage, topic } = await withOldTopic(era);
    const late = stage.photoReply(topic, { uncommitted: true });
    chatter(stage, newer);
    await stage.minute(2);
    stage.forum.commit(late.id);
    await stage.minute(2);
    expect(stage.published()).toEqual(ids(late));
  });

  it.each(era === 'C' ? [0, 3, 120] : [120])('costs one request in a quiet minute, with %i posts', async (count) => {
    const stage = await openStage({ sandboxForum: { era }, running: false });
    if (count > 0) chatter(stage, count);
    await stage.after(DAY);
    stage.forum.requests.length = 0;
    await stage.minute();
    expect(stage.forum.requests.map(({ path }) => path.split('?')[0])).toEqual(['/posts.json']);
  });
});

describe('the cursor', () => {
  it('outlasts an empty probe', async () => {
    const { stage, topic } = await withOldTopic('A');
    const post = stage.photoReply(topic);
    for (let done = 0; done < 60; done++) stage.forum.sendMessage({ title: 'Psst', cooked: '<p>Psst</p>' });
    await stage.minute(2);
    chatter(stage, 1);
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
  });

  it('releases no history when the very first probe was empty', async () => {
    const stage = await openStage({ sandboxForum: { era: 'A' }, running: false });
    stage.photoPost();
    for (let done = 0; done < 60; done++) stage.forum.sendMessage({ title: 'Psst', cooked: '<p>Psst</p>' });
    await stage.after(DAY);
    const post = stage.photoPost();
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
  });

  it('keeps what was written while the forum could not be read at the start', async () => {
    const stage = await openStage({ ...REPLIES, running: false });
    const topic = stage.photoPost();
    chatter(stage, 200);
    stage.forum.inject('plain-503');
    await stage.after(DAY);
    const post = stage.photoReply(topic);
    chatter(stage, 100);
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
  });

  it.each([
    ['its requests', { requests: 5 }],
    ['its time', { timeLeft: 25_000 }],
  ])('stops when a run has used %s, and goes on in the next', async (_, allowance) => {
    const { stage, topic } = await withOldTopic('C');
    const { http } = stage.workshop;
    stage.workshop.http = (request) => {
      stage.clock.advance(1100);
      return http(request);
    };
    chatter(stage, 500);
    const post = stage.photoReply(topic);
    for (let run = 0; run < 4; run++) {
      stage.clock.advance(MINUTE);
      expect(await stage.poll(allowance)).toBeLessThanOrEqual(5);
    }
    await stage.drain();
    expect(stage.published()).toEqual(ids(post));
  });

  it('does not pass a post whose job could not be recorded', async () => {
    const { stage, topic } = await withOldTopic('C');
    const post = stage.photoReply(topic);
    stage.workshop.ledger.jobs.save = () => Promise.reject(new Error('Throttled'));
    for (let run = 0; run < 2; run++) await expect(stage.after(4 * MINUTE)).rejects.toThrow('Throttled');
    stage.deploy(REPLIES);
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
  });

  it('may be moved by two pollers at once', async () => {
    const stage = await openStage();
    const posts = [stage.photoPost(), stage.photoPost()];
    stage.clock.advance(MINUTE);
    await Promise.all([stage.poll(), stage.poll()]);
    await stage.minute();
    expect(stage.published()).toEqual(ids(...posts));
  });

  it('is not stalled by a topic that cannot be read', async () => {
    const stage = await openStage({ rules: [{ tags: ['instagram'] }] });
    const [broken, sound] = [stage.photoPost({ tags: ['instagram'] }), stage.photoPost({ tags: ['instagram'] })];
    stage.forum.inject({ status: 500, headers: {}, body: '' }, { path: `/t/${broken.topicId}.json`, times: 99 });
    await stage.minute();
    expect(stage.published()).toEqual(ids(sound));
    expect(await stage.fate(broken)).toMatch(/^waiting: .*HTTP 500/);
  });

  it('keeps a row that cannot be read in view, and goes on', async () => {
    const stage = await openStage();
    stage.forum.skipIds(1);
    stage.forum.inject({ status: 200, headers: {}, body: '{"latest_posts":[{"id":1}]}' });
    await stage.minute();
    const post = stage.photoPost();
    await stage.minute();
    expect(await stage.fate({ id: 1 })).toMatch(/^failed: .*could not be read/);
    expect(stage.published()).toEqual(ids(post));
  });

  it('probes only as often as pollEvery says', async () => {
    const stage = await openStage({ forum: { pollEvery: '10m' } });
    const post = stage.photoPost();
    await stage.after(9 * MINUTE);
    expect(stage.published()).toEqual([]);
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
  });
});
