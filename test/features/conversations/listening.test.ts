import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { DAY, HOUR, MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import { THREAD_TOPIC_ITEM } from '../../../lambdas/features/conversations/thread-item.ts';
import { pause, resume } from '../../../lambdas/features/operate/pause.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { createHarness, ids } from '../../harness.ts';
import { inWords } from '../../in-words.ts';
import { createConsentForum } from './authors/consent-forum.ts';
import { createModeratedForum } from './moderated-forum.ts';

const REPLIES = parse(readFileSync('test/fixtures/replies.yaml', 'utf8'));
const attention = async ({ deps }) => (await readStatus(deps)).attention.join('\n');

/** An approved post whose turn comes in `minutes`, after a post that has just gone out. */
async function approvedAndWaiting(minutes = 5, options = {}) {
  const bridge = await createModeratedForum({ accounts: { main: { minGap: `${minutes}m` } }, ...options });
  const [first, waiting] = [await bridge.openReview(), await bridge.openReview()];
  first.say('approve this');
  await waiting.ask('approve this');
  const { harness } = bridge;
  expect(harness.published()).toEqual(ids(first.post));
  const isPublished = () => harness.published().includes(waiting.post.id);
  return { ...bridge, ...waiting, live: first, isPublished };
}

describe('a no that the inbox has not passed on', () => {
  const failInbox = (forum, fault, path) =>
    forum.inject(fault === 'plain-502' ? { status: 502, headers: {}, body: 'Bad Gateway' } : fault, { path });

  it.each([
    ['plain-502', /private-posts/],
    ['ip-429', /private-posts/],
    ['plain-502', /notifications/],
  ])('stops a post although the inbox gets a %s for %s', async (fault, path) => {
    for (const how of ['reply', 'pause']) {
      const { harness, forum, say, write, live, isPublished } = await approvedAndWaiting(2);
      harness.clock.advance(2 * MINUTE);
      if (how === 'reply') say('reject this');
      else write('mia', live.post.topicId, '@bridge pause publishing');
      failInbox(forum, fault, path);
      await harness.after(0);
      expect(isPublished()).toBe(false);
      expect(await attention(harness)).toMatch(/Replies to the bridge cannot be read/);
      await harness.minute(10);
      expect(isPublished()).toBe(false);
    }
  });

  it('lets the post go out once the inbox can be read, and holds no no', async () => {
    const { harness, forum, isPublished } = await approvedAndWaiting(2);
    harness.clock.advance(2 * MINUTE);
    failInbox(forum, 'plain-502', /private-posts/);
    await harness.after(0);
    await harness.minute();
    expect(isPublished()).toBe(true);
    expect(await attention(harness)).toBe('');
  });

  it('stops each of 24 posts that were rejected while the bridge was down', async () => {
    const { harness, threadOf, write } = await createModeratedForum();
    const posts = Array.from({ length: 24 }, () => harness.photoPost());
    await harness.minute(4);
    await pause(harness.deps, harness.account());
    for (const post of posts) write('mia', threadOf(post).id, 'approve this');
    await harness.minute(3);
    await resume(harness.deps, harness.account());
    for (const post of posts) write('noor', threadOf(post).id, 'reject this');
    await harness.drain();
    await harness.minute(5);
    expect(harness.published()).toEqual([]);
    for (const post of posts) expect(await harness.stateAndReason(post)).toBe('skipped: Rejected by a person.');
  });

  it('is heard behind a flood of outsiders’ mentions, which hold up nothing by themselves', async () => {
    const { harness, forum, write, live, isPublished, openReview } = await approvedAndWaiting(5);
    const flood = (count) => {
      for (let index = 0; index < count; index++)
        forum.reply(live.post.topicId, {
          username: `guest${index % 90}`,
          cooked: '<p><a class="mention">@bridge</a> publish</p>',
        });
    };
    flood(200);
    await harness.after(5 * MINUTE);
    expect(isPublished()).toBe(true);

    const next = await openReview();
    await next.ask('approve this');
    write('mia', live.post.topicId, '@bridge pause publishing');
    flood(700);
    await harness.minute(6);
    expect(harness.published()).not.toContain(next.post.id);
    expect((await readStatus(harness.deps)).accounts[0].state).toBe('paused');
  });

  it.each([
    ['edited', (forum, reply) => forum.editAs('mia', reply.id, 'Wait, do not post it')],
    ['deleted', (forum, reply) => forum.deletePost(reply.id)],
  ])('stops a post whose approval was %s', async (_, change) => {
    const { harness, forum, threadOf, post, last, isPublished } = await approvedAndWaiting();
    change(
      forum,
      threadOf(post).posts.find(({ raw }) => raw === 'approve this'),
    );
    await harness.minute(8);
    expect(isPublished()).toBe(false);
    expect(last()).toContain('A reply by mia about it was edited or deleted.');
  });
});

describe('a harmless reply that only the last check finds', () => {
  /** Two approved posts whose turn has come. The first has a reply that no poll has seen. */
  async function withUnreadReply(words, options) {
    const bridge = await createModeratedForum(options);
    const { harness, openReview } = bridge;
    await pause(harness.deps, harness.account());
    const [first, second] = [await openReview(), await openReview()];
    await first.ask('approve this');
    await second.ask('approve this');
    await harness.after(DAY);
    await resume(harness.deps, harness.account());
    first.say(words, 'noor');
    return { ...bridge, first, second };
  }

  it.each([
    ['the last post of the day', { accounts: { main: { dailyLimit: 1 } } }],
    ['its time slot', { rules: [{ categories: ['showcase'], approval: true, schedule: { at: '13:00' } }] }],
  ])('does not cost its post %s', async (_, options) => {
    const { harness, first } = await withUnreadReply('Thank you very much!', options);
    await harness.drain();
    expect(await harness.stateAndReason(first.post)).toMatch(/first reads the new replies/);
    await harness.after(5 * SECOND);
    await harness.minute(3);
    expect(harness.published()).toEqual(ids(first.post));
  });

  it('lets the next post go ahead if the bridge cannot answer it within five minutes', async () => {
    const { harness, forum, second } = await withUnreadReply('approve this');
    forum.inject(
      { status: 502, headers: {}, body: 'Bad Gateway' },
      { path: /^\/posts\.json/, method: 'POST', times: 1000 },
    );
    await harness.drain();
    await harness.minute(2);
    expect(harness.published()).toEqual([]);
    await harness.minute(4);
    expect(harness.published()).toEqual(ids(second.post));
  });
});

describe('a moderator’s own words', () => {
  it.each([...REPLIES.moderatorsObject, 'rejetc this', 'at: Freitag', 'at: friday 18:00\n\nOr rather not at all'])(
    '%j stop a waiting post, until it is approved again',
    async (words) => {
      const { harness, ask, isPublished } = await approvedAndWaiting();
      const response = await ask(words, 'noor');
      expect(response).toContain('I have stopped the post');
      expect(response).toContain('**Caption**');
      await harness.after(7 * DAY);
      expect(isPublished()).toBe(false);
      await ask('reset edits');
      await ask('approve this');
      await harness.minute(4);
      expect(isPublished()).toBe(true);
    },
  );

  it('stop a waiting post also as a mention under it', async () => {
    const { harness, post, write, messages, isPublished } = await approvedAndWaiting();
    write('noor', post.topicId, '@bridge bitte nicht auf Instagram');
    await harness.minute(8);
    expect(isPublished()).toBe(false);
    expect(messages().at(-1).posts[0].raw).toContain('I have stopped');
  });

  it('are not overtaken by an approval that was typed at the same time', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { say, ask } = await openReview();
    say('Please do not publish this one', 'noor');
    expect(await ask('approve this')).toContain('noor wrote here just before you');
    expect(harness.published()).toEqual([]);
    await ask('approve this');
    expect(harness.published()).toHaveLength(1);
  });

  it('keep a post whose outcome is unknown from being tried again', async () => {
    const { harness, openReview } = await createModeratedForum();
    harness.instagram.switches.publishQueue = [{ answer: 'server' }];
    const { post, ask } = await openReview();
    await ask('approve this');
    await ask('reject this');
    for (let run = 0; run < 8; run++) await harness.after(10 * MINUTE);
    expect([harness.published(), (await harness.job(post)).status.state]).toEqual([[], 'review']);
  });

  it.each(REPLIES.needAHint)('%j get a hint in review and for a live post', async (words) => {
    const { live, openReview } = await approvedAndWaiting();
    expect(await live.ask(words)).toContain('`unpublish this`');
    expect(await (await openReview()).ask(words)).toContain('`approve this`');
  });

  it('get one hint an hour, so that people can talk, and thanks get none', async () => {
    const { harness, openReview } = await createModeratedForum();
    const { ask } = await openReview();
    expect(await ask('Thank you very much!')).toBe('');
    expect(await ask('Is the light good enough?')).not.toBe('');
    expect(await ask('I think that it is', 'noor')).toBe('');
    harness.clock.advance(HOUR);
    expect(await ask('Shall we decide, then?')).not.toBe('');
  });
});

describe('a command', () => {
  it.each([...REPLIES.conditional.filter((words) => words.startsWith('approve')), '> approve this\n\nAre you sure?'])(
    '%j is no approval',
    async (words) => {
      const { harness, openReview } = await createModeratedForum();
      expect(await (await openReview()).ask(words)).toMatch(/Nothing was done.*`approve this`/s);
      expect(harness.published()).toEqual([]);
    },
  );

  it.each(REPLIES.plain)('%j is carried out', async (words) => {
    const { harness, forum, openReview } = await createModeratedForum();
    forum.users.get('mia').name = 'Sam Sample';
    const { post, ask } = await openReview({ cooked: harness.photo() + harness.photo() });
    await ask(words);
    expect(inWords((await harness.job(post)).history.filter(({ by }) => by?.name === 'mia'))).toMatchObject([
      { reason: expect.stringMatching(/^(?:Approved|A person withdrew|Changed the slides)/) },
    ]);
  });

  it('can name the post, for a member who is not staff and approves twice in five minutes', async () => {
    const { harness, forum, openReview } = await createModeratedForum();
    forum.users.get('mia').moderator = false;
    const [first, second] = [await openReview(), await openReview()];
    first.say('approve this');
    expect(() => second.say('approve this')).toThrow('too similar');
    expect(second.last()).toContain(`\`approve P${second.post.id}\``);
    await second.ask(`approve P${second.post.id}`);
    expect(harness.published()).toEqual(ids(first.post, second.post));
  });

  it.each([10 * SECOND, 20 * MINUTE])('counts by e-mail, after %i ms on its way', async (delayMs) => {
    const { harness, forum, threadOf, openReview } = await createModeratedForum();
    const { post } = await openReview();
    await harness.minute(25);
    await (await openReview()).ask('What do you think?');
    forum.mailAs('mia', threadOf(post).id, 'approve this', { delayMs, trimmed: 'Mia, +1 555 0100' });
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it.each(REPLIES.captions)('$want is the caption as it was typed', async ({ raw, want }) => {
    const { harness, openReview } = await createModeratedForum();
    const { ask } = await openReview();
    await ask(raw);
    await ask('approve this');
    expect(harness.feed().map(({ caption }) => caption)).toEqual([want]);
  });

  it('that quotes one post and answers another asks which is meant', async () => {
    const { harness, live, write, messages } = await approvedAndWaiting();
    const { number, topicId } = harness.photoReply(live.post);
    write(
      'mia',
      topicId,
      `[quote="alice, post:${number}, topic:${topicId}"]\nA photo\n[/quote]\n\n@bridge unpublish this post`,
    );
    await harness.minute();
    expect(harness.feed().map(({ deleted }) => deleted)).toEqual([false]);
    expect(messages().at(-1).posts[0].raw).toContain('Which post do you mean?');
  });
});

describe('an author who was asked', () => {
  async function agreedAndWaiting(options = {}) {
    const bridge = await createConsentForum({ moderators: 'feed', rule: { delay: '0s' }, ...options });
    const post = await bridge.newPost();
    await pause(bridge.harness.deps, bridge.harness.account());
    return { ...bridge, post, resume: () => resume(bridge.harness.deps, bridge.harness.account()) };
  }

  it.each(REPLIES.authorsObject)('stops the post with %j, and the moderators read it', async (words) => {
    const { harness, say, toldTo, resume, post } = await agreedAndWaiting();
    await say('yes, I agree');
    await say(words.length < 10 ? words.repeat(10) : words);
    await resume();
    await harness.minute(5);
    expect(harness.published()).toEqual([]);
    expect(toldTo('alice').at(-1)).toMatch(/passed your words on.*will not go out/);
    expect(toldTo('feed').join()).toContain(words);

    await say('yes, I agree');
    expect(harness.published()).toEqual(ids(post));
  });

  it.each(REPLIES.conditional.filter((words) => !words.startsWith('approve')))(
    'has not agreed with %j',
    async (words) => {
      const { harness, say, toldTo, resume } = await agreedAndWaiting();
      await resume();
      await say(words);
      await harness.minute(3);
      expect(harness.published()).toEqual([]);
      expect(toldTo('feed').join()).toContain(words.split('\n').at(-1));
    },
  );

  it('has not agreed with a condition and a yes in two replies', async () => {
    const { harness, write, say, resume } = await agreedAndWaiting();
    await resume();
    write('Only without my name, please');
    await say('yes, I agree');
    expect(harness.published()).toEqual([]);
  });

  it('stops the post although the profile says yes later', async () => {
    const { harness, forum, say, resume } = await agreedAndWaiting({ forum: { userFields: { consent: 'Share' } } });
    await say('Not this one, it shows my house');
    forum.setUserField('alice', 'Share', 'yes');
    await resume();
    await harness.after(HOUR);
    await harness.minute(2);
    expect(harness.published()).toEqual([]);
  });

  it('says no by e-mail', async () => {
    const { harness, forum, messagesTo, say, resume, post } = await agreedAndWaiting();
    await say('yes, I agree');
    forum.mailAs('alice', messagesTo('alice')[0].id, 'no, thank you', { trimmed: 'Sent from my phone' });
    await resume();
    await harness.minute(2);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: alice does not want/);
  });

  it.each(REPLIES.authorsWantItDown)('is heard about a live post: %j', async (words) => {
    for (const options of [{}, { moderators: undefined, alerts: { forumGroup: 'feed' } }]) {
      const { harness, say, toldTo, resume } = await agreedAndWaiting(options);
      await resume();
      await say('yes, I agree');
      await say(words);
      expect(toldTo('feed').at(-1)).toContain(words);
      expect(toldTo('alice').at(-1)).toContain('passed your words on');
      expect(await attention(harness)).toContain(words);
      await harness.after(5 * MINUTE);
      expect(harness.metrics.HeldOrFailed.at(-1)).toBe(1);
    }
  });
});

describe('an author who was not asked', () => {
  const WORDS = 'Please don’t post it, my daughter is in the picture';
  const WAYS = {
    'a mention': (forum, post) => forum.writeAs('alice', post.topicId, `@bridge ${WORDS}`),
    'a message': (forum) => forum.messageAs('alice', { to: ['bridge'], title: 'Instagram', raw: WORDS }),
  };
  const createBridge = (options = { moderators: 'feed' }) =>
    createConsentForum({ rule: { askConsent: false, delay: '30m' }, ...options });

  it.each(Object.keys(WAYS))('stops the post by %s, until a moderator has read it', async (way) => {
    const { harness, forum, newPost, toldTo, say } = await createBridge();
    const [post, others] = [await newPost(), await newPost({ username: 'bob' })];
    WAYS[way](forum, post);
    await harness.minute();
    expect(toldTo('feed').join()).toContain(WORDS);
    expect(toldTo('alice')).toEqual([expect.stringContaining('stay off Instagram')]);
    await harness.after(HOUR);
    expect(harness.published()).toEqual(ids(others));

    await say('approve this', 'mia', 'feed');
    expect(harness.published()).toEqual(ids(others, post));
  });

  it.each(Object.keys(WAYS))('stops the post by %s where the bridge only sends alerts', async (way) => {
    const { harness, forum, newPost, toldTo } = await createBridge({ alerts: { forumGroup: 'feed' } });
    const post = await newPost();
    harness.clock.advance(HOUR);
    WAYS[way](forum, post);
    await harness.minute(3);
    expect([harness.published(), (await harness.job(post)).status.state]).toEqual([[], 'review']);
    expect(toldTo('feed').join()).toContain(WORDS);
  });

  it('stops a post that has no job yet', async () => {
    const { harness, forum } = await createBridge({ moderators: 'feed', rules: [{ tags: ['instagram'] }] });
    const post = harness.photoPost();
    harness.clock.advance(MINUTE);
    WAYS['a mention'](forum, post);
    await harness.minute(11);
    forum.setTags(post.topicId, ['instagram']);
    await harness.minute(7);
    expect([harness.published(), (await harness.job(post)).status.state]).toEqual([[], 'review']);
  });

  it('is heard in a message whose topic id belonged to a thread before a restore of the forum', async () => {
    const { harness, forum, newPost, toldTo } = await createBridge();
    await newPost();
    const others = await newPost({ username: 'bob' });
    const { ledger } = harness.deps;
    const { id: jobId, accountId } = await ledger.newestJob(harness.account().id, others.id);
    const { topicId } = forum.messageAs('alice', { to: ['bridge'], title: 'Instagram', raw: WORDS });
    await ledger.store(THREAD_TOPIC_ITEM).save({ version: 0, topicId, accountId, jobId });
    await harness.minute();
    forum.writeAs('alice', topicId, 'And her name is in the title, too');
    await harness.minute();
    await harness.after(HOUR);
    expect(toldTo('feed').join()).toMatch(new RegExp(`${WORDS}.*her name is in the title`, 's'));
    expect(harness.published()).toEqual(ids(others));
  });

  it('is heard about a live post', async () => {
    const { harness, forum, newPost, toldTo } = await createBridge();
    await newPost();
    await harness.after(HOUR);
    WAYS['a message'](forum);
    await harness.minute();
    expect(toldTo('feed').join()).toMatch(new RegExp(`${WORDS}.*unpublish this`, 's'));
  });

  it('gets no response without a job, and a message to other people is not read', async () => {
    const { harness, forum, newPost, toldTo } = await createBridge();
    const post = await newPost();
    forum.messageAs('carol', { to: ['bridge'], title: 'Hello', raw: WORDS });
    forum.sendMessage({ username: 'alice', to: ['feed'], title: 'A private matter', cooked: `<p>${WORDS}</p>` });
    await harness.minute();
    await harness.after(HOUR);
    expect([harness.published(), toldTo('carol'), toldTo('feed')]).toEqual([ids(post), [], []]);
  });

  it('is not overheard through an admin’s own key', async () => {
    const harness = await createHarness({ alerts: { forumGroup: 'staff' } });
    harness.forum.addUser({ username: 'root', admin: true });
    harness.useKey({ username: 'root', access: 'write' });
    const post = harness.photoPost();
    harness.forum.sendMessage({
      username: 'alice',
      to: ['root'],
      title: 'Between us',
      cooked: '<p>A private matter</p>',
    });
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(post));
    expect(harness.forum.requests.filter(({ path }) => path.includes('private-posts'))).toEqual([]);
  });
});

it('a key that the forum refuses for a moment does not replace a thread', async () => {
  const { forum, harness, openReview, messages } = await createModeratedForum();
  const { post, say } = await openReview();
  const body = JSON.stringify({ errors: ['Not permitted.'], error_type: 'invalid_access' });
  forum.inject({ status: 403, headers: { 'content-type': 'application/json' }, body }, { path: /external_id/ });
  say('approve this');
  await harness.minute(3);
  expect([messages().length, harness.published()]).toEqual([1, ids(post)]);
});
