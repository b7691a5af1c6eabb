import { expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../lambdas/job/clock.ts';
import { ids, openStage } from '../stage.ts';

async function writingBack(writeBack: string, key: object | undefined) {
  const stage = await openStage({ rules: [{ categories: ['showcase'], posts: 'all', writeBack }] });
  if (key) stage.useKey(key);
  const post = stage.photoPost();
  const replies = () => post.topic.posts.filter(({ raw }) => raw.includes(stage.feed()[0].permalink));
  return { stage, post, replies };
}

it.each([
  ['reply', []],
  ['reply', ['lost-answer']],
  ['whisper', ['lost-answer']],
  ['reply', ['dropped', 'lost-answer']],
  ['reply', ['plain-503']],
])('a %s with the link is written once and never selected, after %j', async (mode, faults) => {
  const { stage, post, replies } = await writingBack(mode, { access: 'write' });
  for (const fault of faults) stage.forum.inject(fault, { method: 'POST' });
  for (const minutes of [1, 1, 4, 8]) await stage.after(minutes * MINUTE);

  expect(replies().map(({ type }) => type)).toEqual([mode === 'reply' ? 'regular' : 'whisper']);
  expect((await stage.job(post)).status).toMatchObject({ followUps: [] });
  expect(await stage.hasJob(replies()[0])).toBe(false);
  expect(stage.published()).toEqual(ids(post));
});

it('a reply whose answer was lost is found in a topic that has grown since', async () => {
  const { stage, post, replies } = await writingBack('reply', { access: 'write' });
  const chat = () => Array.from({ length: 25 }, () => stage.photoReply(post, { type: 'whisper', cooked: '<p>Hm</p>' }));
  stage.forum.inject('dropped', { method: 'POST' });
  stage.forum.inject('lost-answer', { method: 'POST' });
  for (let run = 0; run < 3; run++) {
    await stage.after(2 ** run * HOUR);
    chat();
  }
  expect(replies()).toHaveLength(1);
  expect((await stage.job(post)).status).toMatchObject({ followUps: [] });
});

it.each([
  ['there is no key', 'reply', undefined],
  ['the key may only read', 'reply', { access: 'read' }],
  ['its user may not whisper', 'whisper', { access: 'write', username: 'bot' }],
])('the job gets a note where %s', async (_, mode, key) => {
  const { stage, post, replies } = await writingBack(mode, key);
  await stage.minute();
  expect(replies()).toEqual([]);
  expect(await stage.job(post)).toMatchObject({
    status: { state: 'published', followUps: [] },
    content: { notes: [expect.stringContaining('The link was not put in the topic')] },
  });
});
