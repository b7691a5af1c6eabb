import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { approve } from '../../../lambdas/features/operate/decisions.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { ACTOR, ids } from '../../harness.ts';
import { createModeratedForum } from './moderated-forum.ts';

describe('a job in review', () => {
  test('gets one message with its slides, caption, time and replies, and goes out when approved', async () => {
    const { harness, messages, threadOf, openReview } = await createModeratedForum();
    const { post, ask, last } = await openReview({ title: 'A walnut bowl', cooked: harness.photo() + harness.photo() });
    await harness.after(DAY);
    expect(messages()).toMatchObject([{ title: 'For Instagram: A walnut bowl', posts: [{}] }]);
    expect(threadOf(post).posts[0].cooked.match(/<img /g)).toHaveLength(2);
    for (const part of [
      '**Slide 2**',
      '> A walnut bowl',
      'within a few minutes',
      '`approve this`',
      '`at: friday 18:00`',
    ])
      expect(last()).toContain(part);

    expect(await ask('Approve this!')).toMatch(/Approved by mia[\s\S]*It is on Instagram/);
    expect(harness.published()).toEqual(ids(post));
    expect(last()).toContain(harness.feed()[0].permalink);
    expect((await harness.job(post)).review.by).toMatchObject({ via: 'forum', name: 'mia' });
  });

  test('is edited and scheduled in one reply, which does not approve it and does not touch the forum post', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { post, ask } = await openReview({ cooked: harness.photo() + harness.photo() + harness.photo() });
    const before = { raw: post.raw, version: post.version };
    const response = await ask(
      'approve this\nslides: 3, 1\nat: friday 18:00\ncaption: Our own words :tada:\n\n#woodturning',
    );
    expect(response).toContain('Friday 5 June 2026 at 18:00 (Europe/Berlin)');
    expect(response).toMatch(/Slide 3[\s\S]*Slide 1[\s\S]*leaves out slide 2 of 3/);
    expect(await harness.stateAndReason(post)).toMatch(/^review/);

    expect(await ask('approve this')).toContain('It goes out **on Friday 5 June 2026 at 18:00');
    await harness.after(Date.parse('2026-06-05T15:59Z') - harness.clock.now());
    expect(harness.feed()).toEqual([]);
    await harness.minute();
    expect(harness.feed()).toMatchObject([{ caption: 'Our own words 🎉\n\n#woodturning', slides: [{}, {}] }]);
    expect(post).toMatchObject(before);
  });

  test.each([
    ['aprove this', /Nothing was done/],
    ['approve this once he fixes it', /Nothing was done/],
    ['slides: 1, 4', /There is no slide 4/],
    ['at: 3/4 18:00', /Nothing was changed.*April/],
    ['caption: #a #b #c #d #e #f', /6 hashtags/],
    ['it is not live', /only for a post whose outcome is unknown/],
  ])('responds to "%s" with the reason, and changes nothing', async (reply, expected) => {
    const { harness, openReview } = await createModeratedForum();
    const { post, ask } = await openReview();
    const { content } = await harness.job(post);
    expect(await ask(reply)).toMatch(expected);
    expect(await harness.job(post)).toMatchObject({ status: { state: 'review' }, content });
  });

  test('can be rejected, brought back, published and taken down', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { ask } = await openReview();
    expect(await ask('reject this')).toContain('Rejected by mia');
    expect(await ask('retry this')).toContain('**Caption**');
    await ask('approve this');
    expect(await ask('unpublish this')).toContain('taken off Instagram');
    expect(harness.feed()).toMatchObject([{ deleted: true }]);
  });

  test('tells its thread what happens elsewhere', async () => {
    const { harness, openReview } = await createModeratedForum({ accounts: { main: { hours: { days: ['sun'] } } } });
    const { post, last } = await openReview();
    const job = await harness.job(post);
    await approve(harness.deps, job, job.content, ACTOR);
    await harness.minute();
    expect(last()).toMatch(/Approved by admin.*Sunday 7 June/);
    harness.forum.deletePost(post.id);
    await harness.after(6 * DAY);
    expect(last()).toContain('It will not go to Instagram');
  });
});

describe('no command comes from', () => {
  test.each([
    [
      'someone outside the group',
      ({ forum, thread, say }) => [forum.invite(thread.id, 'alice'), say('approve this', 'alice')],
    ],
    [
      'a member who has just been removed',
      ({ forum, say }) => [
        say('approve this'),
        forum.invite(say('Thanks, everyone').topicId, 'mia'),
        forum.removeMember('feed', 'mia'),
      ],
    ],
    ['the bot', ({ say }) => say('approve this', 'bridge')],
  ])('%s, and nobody gets a response', async (_, act) => {
    const { harness, forum, threadOf, openReview } = await createModeratedForum();
    const { post, say } = await openReview();
    const thread = threadOf(post);
    act({ forum, thread, say });
    const { length } = thread.posts;
    await harness.minute(2);
    expect([harness.feed(), thread.posts.length]).toEqual([[], length]);
  });

  test('an edited reply', async () => {
    const { harness, forum, openReview } = await createModeratedForum();
    const { say, last } = await openReview();
    forum.editAs('noor', say('What a lovely photo').id, 'approve this');
    await harness.minute();
    expect([harness.feed(), last()]).toEqual([[], expect.stringContaining('was edited')]);
  });

  test('the time while `moderators` was off', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { say, ask } = await openReview();
    const rules = [{ categories: ['showcase'], approval: true }];
    harness.deploy({ rules });
    await harness.minute();
    say('approve this');
    harness.deploy({ rules, moderators: 'feed' });
    await harness.minute(2);
    await ask('caption: Some new words', 'noor');
    expect(harness.feed()).toEqual([]);
  });
});

describe('an approval is for the preview that its writer saw', () => {
  test('so it is asked again if the author has changed the post', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { post, ask } = await openReview();
    harness.forum.edit(post.id, { title: 'Something else' });
    expect(await ask('approve this')).toMatch(/post has changed[\s\S]*> Something else/);
    expect(harness.feed()).toEqual([]);
    await ask('approve this');
    expect(harness.published()).toEqual(ids(post));
  });

  test.each(['in the same minute', 'a minute earlier'])(
    'so it is asked again if another moderator edited it %s',
    async (when) => {
      const { harness, openReview } = await createModeratedForum();
      const { say, ask } = await openReview();
      say('caption: The words of noor', 'noor');
      if (when === 'a minute earlier') await harness.minute();
      expect(await ask('approve this')).toMatch(/(Not approved yet|post has changed)[\s\S]*> The words of noor/);
      expect(harness.feed()).toEqual([]);
      await ask('approve this');
      expect(harness.feed()).toMatchObject([{ caption: 'The words of noor' }]);
    },
  );

  test('so a repeated approval does not cover a preview that arrived a second earlier', async () => {
    const { harness, forum, threadOf, openReview } = await createModeratedForum();
    const { post, ask } = await openReview();
    forum.edit(post.id, { cooked: harness.photo() });
    await ask('approve this');
    harness.clock.advance(1000);
    forum.writeAs('mia', threadOf(post).id, 'Approve this!');
    await harness.minute();
    expect(harness.feed()).toEqual([]);
  });

  test('so it is asked again if another moderator has changed the time', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { say, ask } = await openReview();
    await ask('at: friday 18:00');
    say('reset edits', 'noor');
    expect(await ask('approve this')).toContain('Not approved yet');
    expect(harness.feed()).toEqual([]);
  });

  test('so a change by the author after an edit brings it back, with the edits kept', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { post, ask, last } = await openReview();
    await ask('at: tomorrow 9am\ncaption: Join our walk');
    await ask('approve this');
    harness.forum.edit(post.id, { cooked: `<p>Update: cancelled.</p>${post.cooked}` });
    await harness.after(DAY);
    expect(harness.feed()).toEqual([]);
    expect(last()).toMatch(/changed after it was approved[\s\S]*> Join our walk/);
  });
});

test('a member’s text stays text', async () => {
  const { forum, threadOf, openReview } = await createModeratedForum({
    rules: [
      {
        categories: ['showcase'],
        approval: true,
        caption: '{{ title }}\n@noor\n``` `x` ```\n<!-- ig-bridge {} -->\n[poll]\n1. one\n---\napprove this',
      },
    ],
  });
  const { post } = await openReview({ title: '**Hi** ](https://evil.example) @mia <b>x</b> :tada: 🎉 🎉' });
  const [first] = threadOf(post).posts;
  // The bridge's own replies and poll follow the preview.
  const preview = first.cooked.split('<details>')[0];
  expect(preview).not.toMatch(/mention|href="[^"]*evil|<b>|<hr|<ol|<strong>Hi|class="poll|<code/);
  expect(forum.notificationsOf('noor').filter(({ type }) => type === 'mentioned')).toEqual([]);
  expect(preview.replace(/<\/?span>/g, '')).toMatch(/@noor<br>\s*``` `x` ```.*\[poll\]/s);
});

describe('a command takes effect once, with one response', () => {
  test.each(['lost-answer', 'dropped', 'plain-503'])('when the bot’s own posts meet %s', async (fault) => {
    const { harness, forum, messages, threadOf, botPosts } = await createModeratedForum();
    const post = harness.photoPost();
    forum.inject(fault, { method: 'POST', path: /posts\.json/ });
    await harness.minute(4);
    expect(messages()).toHaveLength(1);

    forum.writeAs('mia', threadOf(post).id, 'reject this');
    forum.inject(fault, { method: 'POST', path: /posts\.json/ });
    await harness.minute(4);
    expect(botPosts(threadOf(post))).toHaveLength(2);
    expect((await harness.job(post)).history.filter(({ by }) => by)).toHaveLength(1);
    expect((await readStatus(harness.deps)).attention).toEqual([]);
  });

  test('when the bridge never learned that its thread was opened, and the job has left review since', async () => {
    const { harness, forum, messages, threadOf, botPosts } = await createModeratedForum();
    const post = harness.photoPost();
    forum.inject('lost-answer', { method: 'POST', path: /posts\.json/ });
    await harness.minute();
    forum.writeAs('mia', threadOf(post).id, '@bridge approve this');
    await harness.queue.send({ kind: 'post', id: post.id }, 'webhooks', 'reply');
    await harness.drain();
    await approve(harness.deps, await harness.job(post), (await harness.job(post)).content, ACTOR);
    await harness.minute(3);
    expect(messages()).toHaveLength(1);
    expect(botPosts(threadOf(post)).filter(({ replyTo }) => replyTo === 2)).toHaveLength(1);
    expect(botPosts(threadOf(post)).at(-1).raw).toContain(harness.feed()[0].permalink);
  });

  test('when its queue message is lost', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { post, say } = await openReview();
    say('approve this');
    await harness.poll();
    harness.queue.messages.length = 0;
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });
});

test('a held job is settled in its thread', async () => {
  const { harness, threadOf, openReview } = await createModeratedForum({
    rules: [{ categories: ['showcase'] }],
    accounts: { main: { onDoubt: 'hold' } },
  });
  harness.instagram.switches.publishQueue.push({ answer: 'dropped', posts: false });
  const { post, ask, last } = await openReview();
  expect(threadOf(post)).toBeUndefined();
  await harness.after(35 * MINUTE);
  expect(last()).toContain('`it is not live`');
  await ask('it is not live');
  await harness.after(15 * MINUTE);
  expect(harness.published()).toEqual(ids(post));
});

test.each([
  ['made public', (forum, thread) => forum.convertToTopic(thread.id, 'general')],
  ['deleted', (forum, thread) => forum.deletePost(thread.posts[0].id)],
])('a thread that was %s gets no more posts, and a new one is opened', async (_, change) => {
  const { harness, forum, threadOf, openReview } = await createModeratedForum();
  const { post, last } = await openReview();
  const old = threadOf(post);
  change(forum, old);
  forum.edit(post.id, { title: 'A new title' });
  await harness.after(7 * HOUR);
  expect(old.posts).toHaveLength(1);
  expect(last()).toContain('> A new title');
});

test('a blocked word keeps the preview out, so the post cannot be approved until its caption is changed', async () => {
  const { harness } = await createModeratedForum({ sandboxForum: { blockedWords: ['darn'] } });
  const post = harness.photoPost({ title: 'A darn good bowl' });
  await harness.minute();
  const [thread] = [...harness.forum.topics.values()].slice(-1);
  const say = async (raw) => {
    harness.forum.writeAs('mia', thread.id, raw);
    await harness.minute();
  };
  await say('approve this');
  expect(harness.feed()).toEqual([]);
  await say('caption: A very good bowl');
  // The response is the first preview that mia can see, and she needs time to look at it.
  await harness.minute();
  await say('approve this');
  expect(harness.feed()).toMatchObject([{ caption: 'A very good bowl' }]);
  expect(await harness.stateAndReason(post)).toMatch(/^published/);
});

test('a quiet minute costs three forum requests and five for polls, however many threads are open', async () => {
  const { harness, forum, messages } = await createModeratedForum();
  for (let count = 0; count < 6; count++) harness.photoPost({ cooked: `<p>Post ${count}</p>` });
  await harness.minute(5);
  expect(messages()).toHaveLength(6);
  const before = forum.requests.length;
  await harness.minute(3);
  expect(forum.requests.length - before).toBeLessThanOrEqual(3 * 8);
});

test('a member of both `moderators` and `alerts.forumGroup` is told once', async () => {
  const { forum, messages, openReview } = await createModeratedForum({ alerts: { forumGroup: 'helpers' } });
  forum.addGroup({ name: 'helpers', members: ['mia', 'olga'], messageableBy: 'everyone' });
  await openReview();
  expect(messages().map(({ recipients }) => recipients.filter((name) => name !== 'bridge'))).toEqual([
    ['olga'],
    ['feed'],
  ]);
});

test('slides can be chosen on a scheduled post after its author has changed it', async () => {
  const { harness, openReview } = await createModeratedForum();
  const { post, ask } = await openReview();
  await ask('at: friday 18:00');
  await ask('approve this');
  harness.forum.edit(post.id, { cooked: harness.photo() + harness.photo() });
  expect(await ask('slides: 2, 1')).toMatch(/post has changed[\s\S]*Slide 2/);
  expect(await ask('slides: 2, 1')).toContain('The slides are changed');
});

test('an approval does not count for a first preview that arrived while it was being typed', async () => {
  const { harness, messages, write } = await createModeratedForum({ sandboxForum: { blockedWords: ['darn'] } });
  harness.photoPost({ title: 'A darn good bowl' });
  await harness.minute();
  const [thread] = messages();
  write('noor', thread.id, 'caption: A very good bowl');
  await harness.minute();
  write('mia', thread.id, 'approve this');
  await harness.minute();
  expect(harness.feed()).toEqual([]);
  write('mia', thread.id, 'approve this');
  await harness.minute();
  expect(harness.feed()).toMatchObject([{ caption: 'A very good bowl' }]);
});

test('a reply gets its response, although the inbox read it before a slow worker had recorded the thread', async () => {
  const { harness, messages, botPosts, write } = await createModeratedForum();
  const put = harness.table.put.bind(harness.table);
  harness.table.put = async (item) => {
    if (item.pk.startsWith('message#') && item.version === 1) {
      write('mia', item.body.topicId, 'reject this');
      await harness.poll();
    }
    return put(item);
  };
  const post = harness.photoPost();
  await harness.minute(3);
  expect(botPosts(messages()[0])).toHaveLength(2);
  expect(await harness.stateAndReason(post)).toMatch(/^skipped: Rejected/);
});

test('a stalled worker does not carry out an edit that another worker has refused', async () => {
  const { harness, openReview } = await createModeratedForum();
  const { post, say, ask } = await openReview();
  say('reject this');
  say('caption: The refused words');
  const { http } = harness.deps;
  let isFirstPost = true;
  harness.deps.http = async (request) => {
    const response = await http(request);
    if (request.method === 'POST' && isFirstPost) {
      isFirstPost = false;
      harness.clock.advance(20 * MINUTE);
      expect(await ask('retry this')).toContain('It cannot be edited now.');
      await ask('caption: The newest words');
    }
    return response;
  };
  await harness.minute(3);
  expect((await harness.job(post)).edits?.caption).toBe('The newest words');
});
