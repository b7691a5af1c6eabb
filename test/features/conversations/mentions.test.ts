import { expect, test } from 'vitest';
import { MINUTE } from '../../../lambdas/domain/time.ts';
import { resume } from '../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { handleMessage } from '../../../lambdas/handle-message.ts';
import { ids } from '../../harness.ts';
import { createModeratedForum } from './moderated-forum.ts';

const rules = [{ categories: ['showcase'], exclude: { users: ['carol'] } }];

async function createForum(options = {}) {
  const moderated = await createModeratedForum({ rules, ...options });
  const { harness, write, messages, responses } = moderated;
  /** Returns the text of the responses, and of the messages that the bot opens, within one poll. */
  const mention = async (post, command, { by = 'mia', ...more } = {}) => {
    const { id } = write(by, post.topicId, `@bridge ${command}`, more);
    await harness.minute();
    return [...new Set([...messages().map(({ posts }) => posts[0]), ...responses()])]
      .filter((each) => each.id > id)
      .map(({ raw }) => raw)
      .join('\n');
  };
  return { ...moderated, mention };
}

test.each([{}, { whisper: true }])('a mention %j opens a thread for a post that no rule selects', async (how) => {
  const { harness, mention, threadOf, write } = await createForum();
  const post = harness.photoPost({ category: 'general' });
  expect(await mention(post, 'publish this post', how)).toMatch(/A moderator suggested it[\s\S]*\*\*Caption/);
  expect(harness.feed()).toEqual([]);
  expect(await mention(post, 'publish this post')).toContain(`/t/${threadOf(post).id}`);

  write('noor', threadOf(post).id, 'approve this');
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
  expect(await mention(post, 'publish this post')).toContain('It is on Instagram');
  expect(await mention(post, 'unpublish this post')).toContain('taken off Instagram');
  expect(harness.feed()).toMatchObject([{ deleted: true }]);
});

test('a request that a second worker repeats changes the job once', async () => {
  const { harness } = await createForum();
  const post = harness.photoPost({ category: 'general' });
  const [account] = harness.deps.settings.accounts;
  const actor = { via: 'forum', name: 'mia', commandId: '7' };
  const request = () => requestPost(harness.deps, account, post.id, actor, { isSuggestion: true });
  const first = await request();
  expect(await request()).toMatchObject({ version: first.version, history: first.history });
});

test('a mention means the post that it answers', async () => {
  const { harness, mention } = await createForum();
  const first = harness.photoPost({ category: 'general' });
  const reply = harness.photoReply(first, { username: 'bob' });
  await mention(first, 'publish this post', { replyTo: reply.number });
  expect([await harness.hasJob(first), await harness.hasJob(reply)]).toEqual([false, true]);
});

test.each([
  ['is unlisted', { category: 'general', unlisted: true }, /topic is unlisted/],
  ['is excluded', { category: 'general', username: 'carol' }, /exclude the user carol/],
])('a mention of a post that %s gets the reason, in a message to the moderators alone', async (_, options, reason) => {
  const { harness, mention } = await createForum();
  const post = harness.photoPost(options);
  expect(await mention(post, 'publish this post')).toMatch(reason);
  expect([await harness.hasJob(post), post.topic.posts.length]).toEqual([false, 2]);
});

test('a member’s mention gets nothing, and a moderator’s mistyped one gets help', async () => {
  const { harness, mention } = await createForum();
  const post = harness.photoPost({ category: 'general' });
  expect(await mention(post, 'publish this post', { by: 'bob' })).toBe('');
  expect(await mention(post, 'pubilsh this post')).toContain('`@bridge publish this post`');
  expect(await harness.hasJob(post)).toBe(false);
});

test('moderators pause publishing, see the queue and resume', async () => {
  const { harness, mention } = await createForum({ accounts: { main: { minGap: '2h' } } });
  const chat = harness.photoPost({ category: 'general' });
  expect(await mention(chat, 'pause publishing')).toContain('Publishing is paused');
  const posts = ['First bowl', 'Second bowl'].map((title) => harness.photoPost({ title }));
  await harness.minute();
  expect(await mention(chat, 'show the queue')).toMatch(
    /paused[\s\S]*First bowl.*if publishing is resumed[\s\S]*Second bowl.*Monday 1 June 2026 at 16:0/,
  );
  expect(harness.feed()).toEqual([]);
  await mention(chat, 'resume publishing');
  expect(harness.published()).toEqual(ids(posts[0]));
});

test('a mention in a draft does not act again when the draft is published', async () => {
  const { harness, mention, responses } = await createForum();
  for (const user of harness.forum.users.values()) user.canReadRestricted = true;
  const draft = harness.photoPost({ category: 'staff' });
  await mention(draft, 'pause publishing');
  await mention(harness.photoPost({ category: 'general' }), 'resume publishing');
  harness.forum.publishDraft(draft.topicId, 'general');
  await harness.minute(2);
  expect(responses()).toHaveLength(2);
  expect((await harness.deps.ledger.account(harness.account().id)).pausedAt).toBeUndefined();
});

test('a mention acts once, although a pending mention had its id before a restore of the forum', async () => {
  const { harness, forum, write } = await createForum();
  const [first, second] = [harness.photoPost({ category: 'general' }), harness.photoPost({ category: 'general' })];
  await harness.minute();
  const backup = forum.backUp();
  const lost = write('mia', first.topicId, '@bridge show the queue');
  forum.inject('server-500', { path: `/posts/${lost.id}.json`, times: Number.POSITIVE_INFINITY });
  await harness.minute();
  forum.restore(backup);
  forum.clearFaults();
  harness.clock.advance(60_000);
  expect(write('mia', second.topicId, '@bridge publish this post').id).toBe(lost.id);
  await handleMessage(harness.deps, { kind: 'mentions' });
  await harness.minute(8);
  expect((await harness.job(second)).commandIds).toEqual([`${lost.id}@${forum.posts.get(lost.id).createdAt}`]);
});

test('a pause whose response is lost is not applied again after a resume elsewhere', async () => {
  const { harness, forum, mention, responses } = await createForum();
  forum.inject('dropped', { method: 'POST', path: /posts\.json/ });
  await mention(harness.photoPost({ category: 'general' }), 'pause publishing');
  const { ledger } = harness.deps;
  await ledger.changeAccount(harness.account().id, (state) => ({ ...state, pausedAt: undefined }));
  await harness.minute(2);
  expect(responses()).toHaveLength(1);
  expect((await ledger.account(harness.account().id)).pausedAt).toBeUndefined();
});

test('a stalled worker does not carry out a mention that another worker has answered', async () => {
  const { harness, mention } = await createForum();
  const post = harness.photoPost({ category: 'general' });
  const { http } = harness.deps;
  let hasStalled = false;
  harness.deps.http = async (request) => {
    if (request.url.includes('/by_number/') && !hasStalled) {
      hasStalled = true;
      harness.clock.advance(10 * MINUTE);
      await harness.minute();
      await mention(post, 'publish this post');
    }
    return http(request);
  };
  await mention(post, 'unpublish this post');
  expect(await harness.stateAndReason(post)).toMatch(/^review: /);
});

test('a rule for replies selects neither a command nor the bot’s own post', async () => {
  const { harness, write } = await createForum({ rules: [{ categories: ['showcase'], posts: 'all' }] });
  const post = harness.photoPost();
  await harness.minute();
  const others = [
    write('bob', post.topicId, '@bridge publish this post'),
    write('mia', post.topicId, '@bridge pubish this post'),
    write('mia', post.topicId, 'Hey @bridge pause publishing'),
    write('bridge', post.topicId, 'Some words from the bot itself.'),
  ];
  await harness.minute(2);
  expect(harness.published()).toEqual(ids(post));
  for (const other of others) expect(await harness.hasJob(other)).toBe(false);
});

test('a webhook makes a command take effect before the next poll', async () => {
  const { harness, write, responses } = await createForum();
  const command = write('mia', harness.photoPost({ category: 'general' }).topicId, '@bridge show the queue');
  await handleMessage(harness.deps, { kind: 'post', id: command.id });
  await harness.drain();
  expect(responses()).toMatchObject([{ raw: expect.stringContaining('No post is waiting') }]);
});

test('a mention works in the bot’s own message, where Discourse sends no notification', async () => {
  const { harness, mention, messages } = await createForum();
  await mention(harness.photoPost({ category: 'general' }), 'pause publishing');
  expect(await mention(messages()[0].posts[0], 'resume publishing')).toContain('Publishing is resumed');
});

test('a post that was approved, rejected and retried needs a new approval, also under a rule without `approval`', async () => {
  const { harness, mention, threadOf, write } = await createForum();
  const post = harness.photoPost({ category: 'general' });
  await mention(post, 'publish this post');
  for (const reply of ['at: friday 18:00', 'approve this', 'reject this', 'retry this']) {
    write('mia', threadOf(post).id, reply);
    await harness.minute();
  }
  expect(await harness.stateAndReason(post)).toMatch(/^review: Its earlier approval/);
});

test('a mention whose worker crashed does not act again after its draft has got a new date', async () => {
  const { harness, write } = await createForum();
  for (const user of harness.forum.users.values()) user.canReadRestricted = true;
  const draft = harness.photoPost({ category: 'staff' });
  write('mia', draft.topicId, '@bridge pause publishing');
  harness.forum.inject('server-500', { method: 'POST', path: '/posts', times: Number.POSITIVE_INFINITY });
  await harness.minute();
  expect((await harness.deps.ledger.account(harness.account().id)).pausedAt).toBeDefined();
  await resume(harness.deps, harness.account());
  harness.forum.publishDraft(draft.topicId, 'general');
  harness.forum.clearFaults();
  await harness.minute(2);
  expect((await harness.deps.ledger.account(harness.account().id)).pausedAt).toBeUndefined();
});

test('unclear words whose response is lost do not stop a post again after their draft has got a new date', async () => {
  const { harness, forum, write } = await createForum({ rules: [{ tags: ['instagram'], delay: '1h' }] });
  for (const user of forum.users.values()) user.canReadRestricted = true;
  const draft = harness.photoPost({ category: 'staff', tags: ['instagram'] });
  await harness.minute();
  write('mia', draft.topicId, '@bridge pubish this post');
  forum.inject('server-500', { method: 'POST', path: '/posts', times: Number.POSITIVE_INFINITY });
  await harness.minute();
  forum.publishDraft(draft.topicId, 'general');
  forum.clearFaults();
  await harness.minute(8);
  const { history } = await harness.job(draft);
  expect(history.filter(({ by }) => by?.name === 'mia')).toHaveLength(1);
});
