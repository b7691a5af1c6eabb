import { expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { createHarness, ids } from '../../harness.ts';
import { inWords } from '../../in-words.ts';

async function writingBack(writeBack: string, key: object | undefined) {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], posts: 'all', writeBack }] });
  if (key) harness.useKey(key);
  const post = harness.photoPost();
  const replies = () => post.topic.posts.filter(({ raw }) => raw.includes(harness.feed()[0].permalink));
  return { harness, post, replies };
}

it.each([
  ['reply', []],
  ['reply', ['lost-answer']],
  ['whisper', ['lost-answer']],
  ['reply', ['dropped', 'lost-answer']],
  ['reply', ['plain-503']],
])('a %s with the link is written once and never selected, after %j', async (mode, faults) => {
  const { harness, post, replies } = await writingBack(mode, { access: 'write' });
  for (const fault of faults) harness.forum.inject(fault, { method: 'POST' });
  for (const minutes of [1, 1, 4, 8]) await harness.after(minutes * MINUTE);

  expect(replies().map(({ type }) => type)).toEqual([mode === 'reply' ? 'regular' : 'whisper']);
  expect((await harness.job(post)).status).toMatchObject({ followUps: [] });
  expect(await harness.hasJob(replies()[0])).toBe(false);
  expect(harness.published()).toEqual(ids(post));
});

it('no reply goes to another post that got the id when the forum was restored', async () => {
  const harness = await createHarness({ rules: [{ categories: ['showcase'], writeBack: 'reply' }] });
  harness.useKey({ access: 'write' });
  const backup = harness.forum.backUp();
  const lost = harness.photoPost();
  harness.forum.inject('plain-503', { method: 'POST' });
  await harness.minute();
  harness.forum.restore(backup);
  harness.clock.advance(MINUTE);
  const other = harness.photoPost({ category: 'general', username: 'bob', title: 'Written after the restore' });
  for (const minutes of [1, 4, 8]) await harness.after(minutes * MINUTE);

  expect(other.id).toBe(lost.id);
  expect(harness.feed()).toHaveLength(1);
  expect(other.topic.posts).toEqual([other]);
});

it('a reply whose response was lost is found in a topic that has grown since', async () => {
  const { harness, post, replies } = await writingBack('reply', { access: 'write' });
  const chat = () =>
    Array.from({ length: 25 }, () => harness.photoReply(post, { type: 'whisper', cooked: '<p>Hm</p>' }));
  harness.forum.inject('dropped', { method: 'POST' });
  harness.forum.inject('lost-answer', { method: 'POST' });
  for (let run = 0; run < 3; run++) {
    await harness.after(2 ** run * HOUR);
    chat();
  }
  expect(replies()).toHaveLength(1);
  expect((await harness.job(post)).status).toMatchObject({ followUps: [] });
});

it.each([
  ['there is no key', 'reply', undefined],
  ['the key may only read', 'reply', { access: 'read' }],
  ['its user may not whisper', 'whisper', { access: 'write', username: 'bot' }],
])('the job gets a note where %s', async (_, mode, key) => {
  const { harness, post, replies } = await writingBack(mode, key);
  await harness.minute();
  expect(replies()).toEqual([]);
  expect(inWords(await harness.job(post))).toMatchObject({
    status: { state: 'published', followUps: [] },
    content: { notes: [expect.stringContaining('The link was not put in the topic')] },
  });
});

it.each([[[]], [['lost-answer']]])(
  'a whisper that the forum makes public is reported once, after %j',
  async (faults) => {
    const harness = await createHarness({
      rules: [{ categories: ['showcase'], writeBack: 'whisper' }],
      alerts: { forumGroup: 'moderators' },
      sandboxForum: { postFlags: 'ignored' },
    });
    harness.useKey({ access: 'write' });
    const post = harness.photoPost();
    for (const fault of faults) harness.forum.inject(fault, { method: 'POST' });
    for (const minutes of [1, 1, 4, 8]) await harness.after(minutes * MINUTE);

    const [, reply, ...others] = post.topic.posts;
    const report = expect.stringContaining(`made it a public reply: ${harness.forum.baseUrl}/p/${reply.id}.`);
    expect(others).toEqual([]);
    expect(inWords(await harness.job(post))).toMatchObject({ status: { followUps: [] }, content: { notes: [report] } });
    expect(
      harness.forum.posts
        .all()
        .filter(({ topic }) => !topic.category)
        .map(({ raw }) => raw),
    ).toEqual([report]);
  },
);
