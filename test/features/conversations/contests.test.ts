import { expect, test } from 'vitest';
import { handleMessage } from '../../../lambdas/handle-message.ts';
import { videoPlaceholder } from '../../../sandbox/forum/forum.ts';
import { ids } from '../../harness.ts';
import { createModeratedForum } from './moderated-forum.ts';

const rules = [{ categories: ['showcase'], exclude: { users: ['carol'], tags: ['no-instagram'] } }];

async function createContest({ topic = {}, ...options } = {}) {
  const moderated = await createModeratedForum({ rules, ...options });
  const { harness, write } = moderated;
  const first = harness.photoPost({ category: 'general', title: 'The *June* contest @noor', likes: 99, ...topic });
  const enter = (username, likes, more = {}) => harness.photoReply(first, { username, likes, ...more });
  const command = (text = 'publish the top 3') => write('mia', first.topicId, `@bridge ${text}`);
  const queued = async () => {
    const postIds = [];
    for await (const job of harness.deps.ledger.jobs.all()) postIds.push(job.postId);
    return postIds.sort((a, b) => a - b);
  };
  return { ...moderated, first, enter, command, queued };
}

test('the most-liked replies with a picture go to review, and each is credited to its author', async () => {
  const { harness, forum, enter, command, responses, queued, threadOf, write } = await createContest();
  const third = enter('dave', 5);
  const tied = enter('erin', 5);
  const winner = enter('bob', 9);
  const second = enter('frank', 7);
  enter('gina', 50, { cooked: '<p>What a lovely idea this contest is.</p>' });
  enter('gina', 50, { cooked: `<aside class="quote"><blockquote>${winner.cooked}</blockquote></aside><p>Wow</p>` });
  enter('carol', 50);
  enter('mia', 50, { type: 'whisper' });
  forum.hide(enter('hank', 50).id);
  forum.deletePost(enter('ivy', 50).id);
  command();
  await harness.minute();

  expect(await queued()).toEqual(ids(third, winner, second));
  expect(responses()).toHaveLength(1);
  const [{ raw, cooked }] = responses();
  expect(raw).toMatch(/1\. \[Reply 4 by bob.*9 likes.*\n2\. .*frank.*7 likes.*\n3\. .*dave.*5 likes/);
  expect(raw).toContain(`Reply ${tied.number} by erin also has 5 likes`);
  expect(cooked).not.toMatch(/class="mention|<em>/);
  expect(threadOf(second).posts[0].raw).toContain('number 2 among');
  expect(harness.feed()).toEqual([]);

  for (const post of [winner, second]) write('noor', threadOf(post).id, 'approve this');
  await harness.minute(2);
  expect(harness.feed().map(({ caption }) => /bob|frank/.exec(caption)?.[0])).toEqual(['bob', 'frank']);
});

test('a reply with a video is an entry', async () => {
  const { harness, forum, enter, command, queued } = await createContest();
  const upload = forum.addUpload({ bytes: Buffer.from('a video'), extension: 'mp4' });
  const video = enter('bob', 1, { cooked: videoPlaceholder(upload) });
  command();
  await harness.minute();
  expect(await queued()).toEqual(ids(video));
});

test('a repeated command reopens no rejected entry, and adds only the places that are new', async () => {
  const { harness, enter, command, responses, queued, threadOf, write } = await createContest();
  const entries = [enter('bob', 3), enter('dave', 2), enter('erin', 1), enter('frank', 0)];
  command('publish the top 2');
  await harness.minute();
  write('mia', threadOf(entries[0]).id, 'approve this');
  write('mia', threadOf(entries[1]).id, 'reject this');
  await harness.minute();
  command('publish the top 3');
  await harness.minute();

  expect(await queued()).toEqual(ids(...entries.slice(0, 3)));
  expect(await harness.stateAndReason(entries[1])).toMatch(/^skipped/);
  expect(responses()[1].raw).toMatch(/1\. .*It is on Instagram/);
  expect(harness.published()).toEqual(ids(entries[0]));
});

test('a crash at any write adds no winner and no message, although the likes change meanwhile', async () => {
  for (let crashAt = 1, hasCrashed = true; hasCrashed; crashAt++) {
    const { harness, forum, enter, command, responses, queued } = await createContest();
    const [, , late] = [enter('bob', 3), enter('dave', 2), enter('erin', 1)];
    command('publish the top 2');
    await harness.poll();
    const { put } = harness.table;
    let writes = 0;
    harness.table.put = async (item) => {
      const isWritten = writes < crashAt && (await put(item));
      if (++writes >= crashAt) throw new Error('The function crashed.');
      return isWritten;
    };
    await handleMessage(harness.deps, { kind: 'mentions' }).catch(() => {});
    hasCrashed = writes >= crashAt;
    harness.table.put = put;
    forum.setLikes(late.id, 100);
    // A crashed worker keeps its lease on the thread of responses for three minutes.
    await harness.minute(4);
    expect([(await queued()).length, responses().length], `write ${crashAt}`).toEqual([2, 1]);
  }
});

test('a lost response to the ranking does not repeat it', async () => {
  const { harness, forum, enter, command, responses } = await createContest();
  enter('bob', 3);
  command();
  forum.inject('lost-answer', { method: 'POST', path: '/posts.json' });
  await harness.minute(4);
  expect(responses().map(({ raw }) => raw)).toEqual([expect.stringContaining('Only 1 of the 3 places')]);
});

test.each([
  ['returns all that it is asked for', { rateLimit: 60 }, 1],
  ['returns 20 posts at a time', { rateLimit: 60, maxPostsByIds: 20 }, 5],
  ['allows 15 requests a minute', { rateLimit: 15 }, 6],
])('2,000 replies are counted on a forum that %s', async (_, switches, minutes) => {
  const { harness, forum, enter, command, responses, queued } = await createContest();
  const cooked = harness.photo();
  const replies = Array.from({ length: 2000 }, (_, index) => enter(`member${index % 50}`, index % 7, { cooked }));
  const winners = [replies[0], replies[1100], replies[1999]];
  for (const { id } of winners) forum.setLikes(id, 40);
  // The poller reads the new replies first.
  await harness.minute(8);
  Object.assign(forum, switches);
  command();
  await harness.minute(minutes);

  expect(await queued()).toEqual(ids(...winners));
  expect(responses()).toHaveLength(1);
  if (switches.rateLimit === 60) expect(harness.logs.filter(({ status }) => status === 429)).toEqual([]);
});

test('a long count does not hold up a later pause', async () => {
  const { harness, enter, command, responses } = await createContest({ sandboxForum: { maxPostsByIds: 1 } });
  for (let count = 0; count < 30; count++) enter('bob', 0, { cooked: '<p>No picture</p>' });
  command();
  command('pause publishing');
  await harness.minute();
  expect(responses()).toMatchObject([{ raw: expect.stringContaining('Publishing is paused') }]);
  expect((await harness.deps.ledger.account(harness.account().id)).pausedAt).toBeDefined();
  await harness.minute();
  expect(responses()[1].raw).toContain('No reply has a photo or video.');
});

test.each([
  ['an unlisted topic', { unlisted: true }, 'publish the top 3', /topic is unlisted/],
  ['an excluded topic', { tags: ['no-instagram'] }, 'publish the top 3', /Every entry is excluded.*no-instagram/],
  ['too many entries', {}, 'publish the top 500', /from 1 to 20/],
  ['no entries', {}, 'publish the top 0', /from 1 to 20/],
])('a command for %s is refused with the reason', async (_, topic, text, reason) => {
  const { harness, enter, command, responses, queued } = await createContest({ topic });
  enter('bob', 3);
  command(text);
  await harness.minute();
  expect(responses()[0].raw).toMatch(reason);
  expect(await queued()).toEqual([]);
});
