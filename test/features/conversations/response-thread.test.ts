import { expect, test } from 'vitest';
import { hashOf } from '../../../lambdas/domain/hash.ts';
import { ResponseThread } from '../../../lambdas/features/conversations/mentions/response-thread.ts';
import { THREAD_TOPIC_ITEM } from '../../../lambdas/features/conversations/thread-item.ts';
import { Forum } from '../../../lambdas/services/discourse/forum.ts';
import { messageGroup } from '../../../lambdas/services/discourse/writes.ts';
import { ids } from '../../harness.ts';
import { createModeratedForum } from './moderated-forum.ts';

const POSTING = { method: 'POST', path: /posts\.json/ };

/** A forum whose running thread has one response. */
async function createThread() {
  const moderated = await createModeratedForum({ rules: [{ categories: ['showcase'] }] });
  const { harness, write, responses } = moderated;
  const chat = harness.photoPost({ category: 'general' });
  const mention = async (command = 'show the queue', topicId = chat.topicId) => {
    const post = write('mia', topicId, `@bridge ${command}`);
    await harness.minute();
    return post;
  };
  const firstMention = await mention();
  const topicIds = () => responses().map(({ topicId }) => topicId);
  return { ...moderated, chat, mention, firstMention, topicIds, thread: responses()[0].topic };
}

test('mentions share one thread, in which commands work and plain talk stops nothing', async () => {
  const { harness, mention, write, thread, topicIds, responses } = await createThread();
  await mention('pause publishing');
  const post = harness.photoPost();
  await harness.minute();
  write('noor', thread.id, 'No, wait, I am not sure about this.');
  await mention('what was that?', thread.id);
  expect(responses().at(-1).raw).toContain('I did not understand');
  await mention('resume publishing', thread.id);
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
  expect(topicIds()).toEqual(Array(4).fill(thread.id));
});

test.each(['lost-answer', 'dropped', 'server-500'])('a mention gets one response after the fault %s', async (fault) => {
  const { harness, forum, mention, thread, topicIds } = await createThread();
  forum.inject(fault, POSTING);
  await mention();
  await harness.minute(3);
  expect(topicIds()).toEqual([thread.id, thread.id]);
});

test.each([
  ['deleted', ({ forum, thread }) => forum.deletePost(thread.posts[0].id)],
  ['made public', ({ forum, thread }) => forum.convertToTopic(thread.id, 'general')],
  [
    'full',
    ({ write, thread }) => Array.from({ length: 99 }, (_, n) => write('bridge', thread.id, `Some words, ${n}.`)),
  ],
])('a thread that is %s is replaced once, also if the forum’s response is lost', async (_, spoil) => {
  const context = await createThread();
  const { harness, forum, mention, thread, topicIds } = context;
  spoil(context);
  await harness.minute(2);
  forum.inject('lost-answer', POSTING);
  await mention();
  await harness.minute(3);
  await mention();
  const later = topicIds().filter((id) => id !== thread.id);
  expect(later).toEqual([later[0], later[0]]);
  expect(thread.posts.filter(({ raw }) => raw.includes('This responds to'))).toHaveLength(1);
});

test('a response in a thread that was replaced still counts', async () => {
  const { harness, forum, mention, firstMention, thread } = await createThread();
  forum.convertToTopic(thread.id, 'general');
  await mention();
  const responses = new ResponseThread(harness.deps, 'feed', thread.user.id);
  expect(await responses.hasResponseTo(await new Forum(harness.deps).post(firstMention.id, 'bridge'))).toBe(true);
});

test('a response that the forum refuses does not end the thread', async () => {
  const { harness, forum, mention, thread, topicIds } = await createThread();
  forum.blockedWords = ['paused'];
  await mention('pause publishing');
  await mention('resume publishing');
  await harness.minute();
  expect(topicIds()).toEqual([thread.id, thread.id]);
});

test('a command in the thread does not reach a job whose thread had the same topic id before a restore', async () => {
  const { harness, mention, thread, responses } = await createThread();
  const post = harness.photoPost();
  await harness.minute();
  const { ledger } = harness.deps;
  const { id: jobId, accountId } = await ledger.newestJob(harness.account().id, post.id);
  await ledger.store(THREAD_TOPIC_ITEM).save({ version: 0, topicId: thread.id, accountId, jobId });
  await mention('unpublish this post', thread.id);
  expect(responses().at(-1).raw).toContain('I have not published');
  expect(harness.feed()).toMatchObject([{ deleted: false }]);
});

test('a mention that release 0.2 responded to is not run again', async () => {
  const { harness, chat, write, responses } = await createThread();
  const { deps } = harness;
  const old = write('mia', chat.topicId, '@bridge pause publishing');
  const id = hashOf('mention', deps.settings.name, String(old.id));
  await messageGroup(new Forum(deps), { id, group: 'feed', title: 'Paused', raw: 'Publishing is paused.' });
  await harness.minute(2);
  expect(responses()).toHaveLength(1);
  expect((await deps.ledger.account(harness.account().id)).pausedAt).toBeUndefined();
});
