import { describe, expect, test, vi } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../../lambdas/domain/time.ts';
import { approve, retry } from '../../../../lambdas/features/operate/decisions.ts';
import { editJob } from '../../../../lambdas/features/operate/edit-job.ts';
import { pause, resume } from '../../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../../lambdas/features/operate/request-post.ts';
import { readStatus } from '../../../../lambdas/features/operate/status.ts';
import { ACTOR, ids } from '../../../harness.ts';
import { createConsentForum } from './consent-forum.ts';

const WITH_PROFILE = { forum: { userFields: { consent: 'Share' } } };

describe('an author', () => {
  test('gets one message with the preview, and the link after a yes', async () => {
    const { harness, messagesTo, toldTo, say, newPost } = await createConsentForum();
    const post = await newPost({ title: 'A walnut bowl', cooked: harness.photo() + harness.photo() });
    await harness.after(2 * DAY);
    expect(messagesTo('alice')).toMatchObject([
      { title: 'May we share your post on Instagram? A walnut bowl', posts: [{}] },
    ]);
    expect(messagesTo('alice')[0].posts[0].cooked.match(/<img /g)).toHaveLength(2);
    for (const part of ['> A walnut bowl', 'yes, I agree', 'no, thank you', 'instagram.com/main/'])
      expect(toldTo('alice')[0]).toContain(part);
    expect(await harness.stateAndReason(post)).toBe('waiting: Waiting for alice to answer the request for consent.');

    await say('Yes, I agree!');
    expect(harness.published()).toEqual(ids(post));
    await say('Thank you so much :heart:');
    await harness.after(DAY);
    await harness.after(DAY);
    expect(toldTo('alice').slice(1)).toEqual([
      expect.stringContaining('I will send you the link'),
      expect.stringContaining(harness.feed()[0].permalink),
    ]);
  });

  test('is not asked if the profile says yes, and a later withdrawal there counts', async () => {
    const { harness, forum, messagesTo, newPost } = await createConsentForum({
      ...WITH_PROFILE,
      rule: { onRemoved: 'delete' },
    });
    forum.setUserField('alice', 'Share', 'true');
    const post = await newPost();
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
    forum.setUserField('alice', 'Share', 'false');
    for (const _ of [1, 2]) await harness.after(20 * MINUTE);
    expect(harness.feed().map(({ deleted }) => deleted)).toEqual([true]);
    expect(messagesTo('alice')).toEqual([]);
  });

  test('who agreed in a message keeps the post up, although the profile is empty', async () => {
    const { harness, say, newPost } = await createConsentForum({ ...WITH_PROFILE, rule: { onRemoved: 'delete' } });
    const post = await newPost();
    await say('yes, I agree');
    for (const _ of [1, 2, 3]) await harness.after(HOUR);
    expect(await harness.job(post)).toMatchObject({
      status: { state: 'published' },
      reason: expect.not.stringContaining('withdrawn'),
    });
  });

  test('is asked about one post a day, in any account', async () => {
    const rules = ['main', 'side'].map((account) => ({ account, categories: ['showcase'], askConsent: true }));
    const { harness, messagesTo, newPost } = await createConsentForum({ accounts: { main: {}, side: {} }, rules });
    await newPost();
    const second = await newPost();
    await newPost({ username: 'bob' });
    expect(await harness.stateAndReason(second)).toContain('at most once a day');
    expect(messagesTo('bob')).toHaveLength(1);
    for (let step = 0; step < 13; step++) await harness.after(8 * HOUR);
    const times = messagesTo('alice').map(({ posts }) => posts[0].createdAt);
    expect(times).toHaveLength(4);
    for (const [index, time] of times.slice(1).entries()) expect(time - times[index]).toBeGreaterThanOrEqual(DAY);
  });

  test('gets a day after a question that the forum took minutes late', async () => {
    const { harness, messagesTo, newPost } = await createConsentForum();
    const { http } = harness.deps;
    harness.deps.http = (request) => {
      if (request.method === 'POST' && request.url.endsWith('/posts.json')) harness.clock.advance(10 * MINUTE);
      return http(request);
    };
    await newPost();
    harness.deps.http = http;
    await newPost();
    await harness.after(DAY - 10 * MINUTE);
    await harness.minute(20);
    const [first, second] = messagesTo('alice').map(({ posts }) => posts[0].createdAt);
    expect(second - first).toBeGreaterThanOrEqual(DAY);
  });

  test('is asked once the key is replaced, if the forum began to refuse it just before the question', async () => {
    const { harness, forum, key, questionsTo, newPost } = await createConsentForum();
    const { http } = harness.deps;
    harness.deps.http = (request) => {
      if (request.method === 'POST' && request.url.endsWith('/posts.json')) forum.revokeKey(key);
      return http(request);
    };
    const post = await newPost();
    expect([key.revoked, questionsTo('alice')]).toEqual([true, []]);
    harness.useKey({ username: 'bridge', scopes: key.scopes });
    for (const _ of [1, 2, 3]) await harness.after(HOUR);
    expect(questionsTo('alice')).toHaveLength(1);
    expect(await harness.stateAndReason(post)).toMatch(/^waiting: Waiting for alice to answer/);
  });

  test('is not asked again too early because a slow worker has dated the last question back', async () => {
    const { harness, newPost } = await createConsentForum();
    const { ledger } = harness.deps;
    const changeMember = ledger.changeMember.bind(ledger);
    const newer = { id: 'of another worker', at: 0 };
    vi.spyOn(ledger, 'changeMember').mockImplementationOnce(async (id, change) => {
      harness.clock.advance(10 * MINUTE);
      newer.at = harness.clock.now();
      await changeMember(id, (member) => ({ ...member, lastQuestion: newer }));
      return changeMember(id, change);
    });
    const { consent } = await harness.job(await newPost());
    expect(consent.retryAt).toBeGreaterThanOrEqual(newer.at + DAY);
  });

  test('is asked while the account is paused, and before a chosen time', async () => {
    const { harness, questionsTo, say, newPost } = await createConsentForum();
    await pause(harness.deps, harness.account(), ACTOR);
    await newPost();
    const post = harness.photoPost({ category: 'general', username: 'bob' });
    await requestPost(harness.deps, harness.account(), post.id, ACTOR, { at: harness.clock.now() + DAY });
    await harness.minute();
    expect([questionsTo('alice').length, questionsTo('bob').length]).toEqual([1, 1]);

    await resume(harness.deps, harness.account(), ACTOR);
    await say('yes, I agree', 'bob');
    expect(harness.feed().length).toBe(0);
    await harness.after(DAY);
    expect(harness.published()).toEqual(ids(post));
  });

  test('is asked in the forum’s own words, and answers in them', async () => {
    const consentMessage = { question: 'Dürfen wir das **teilen**?', yes: 'Ja, sehr gerne', no: 'Nein, lieber nicht' };
    const { harness, toldTo, say, newPost } = await createConsentForum({ consentMessage });
    const post = await newPost();
    expect(toldTo('alice')[0]).toMatch(/Dürfen wir das \*\*teilen\*\*\?[\s\S]*Ja, sehr gerne[\s\S]*Nein, lieber nicht/);
    expect(toldTo('alice')[0]).not.toContain('I agree');
    await say('ja sehr gerne!');
    expect(harness.published()).toEqual(ids(post));
  });
});

describe('a yes does not count', () => {
  test('from anyone else, nor with a condition, nor when it was edited before the bridge read it', async () => {
    const { harness, forum, messagesTo, toldTo, write, say, newPost } = await createConsentForum();
    const post = await newPost();
    forum.invite(messagesTo('alice')[0].id, 'mia');
    await say('yes, I agree', 'mia', 'alice');
    expect(toldTo('alice').at(-1)).toContain('Only alice can answer');
    await say('yes, I agree, but without the second photo');
    expect(toldTo('alice').at(-1)).toContain('only a plain yes or no');
    forum.editAs('mia', write('let me think about it').id, 'yes, I agree');
    await harness.minute();
    expect(toldTo('alice').at(-1)).toContain('was edited');
    expect(harness.feed().length).toBe(0);
    await say('yes I agree.');
    expect(harness.published()).toEqual(ids(post));
  });

  test.each([
    ['edited', ({ forum }, reply) => forum.editAs('alice', reply.id, 'no, thank you')],
    ['deleted', ({ forum }, reply) => forum.deletePost(reply.id, 'author')],
    ['followed by an edited no', ({ forum, write }) => forum.editAs('mia', write('no, thank yuo').id, 'no, thank you')],
  ])('once it is %s before the post goes out', async (_, change) => {
    const context = await createConsentForum();
    const { harness, forum, messagesTo, toldTo, say, newPost } = context;
    await pause(harness.deps, harness.account(), ACTOR);
    const post = await newPost();
    forum.invite(messagesTo('alice')[0].id, 'mia');
    change(context, await say('yes, I agree'));
    await resume(harness.deps, harness.account(), ACTOR);
    await harness.minute(3);
    expect(harness.feed().length).toBe(0);
    expect(toldTo('alice').at(-1)).toContain('in a new reply');
    expect(await harness.stateAndReason(post)).toContain('Waiting for alice');
  });

  test.each([
    [
      'a moderator edits the caption',
      async (harness, post) => editJob(harness.deps, await harness.job(post), { caption: 'Other words' }, ACTOR),
    ],
    ['the post is changed', (harness, post) => harness.forum.edit(post.id, { title: 'Other words', by: 'mia' })],
  ])('after %s, so the author is asked again the next day', async (_, change) => {
    const { harness, messagesTo, questionsTo, say, newPost } = await createConsentForum();
    await pause(harness.deps, harness.account(), ACTOR);
    const post = await newPost();
    await say('yes, I agree');
    await change(harness, post);
    await resume(harness.deps, harness.account(), ACTOR);
    await harness.minute(2);
    expect(questionsTo('alice')).toHaveLength(1);
    await harness.after(DAY);
    expect(harness.feed().length).toBe(0);
    expect(messagesTo('alice')).toHaveLength(1);
    expect(questionsTo('alice')[1]).toMatch(/has changed[\s\S]*Other words/);
    await say('yes, I agree');
    expect(harness.feed()).toMatchObject([{ caption: expect.stringContaining('Other words') }]);
  });

  test('for a post that changed between the question and the answer', async () => {
    const { harness, forum, say, newPost } = await createConsentForum();
    const post = await newPost();
    forum.edit(post.id, { cooked: harness.photo(), by: 'mia' });
    await say('yes, I agree');
    await harness.minute(2);
    expect(harness.feed().length).toBe(0);
  });
});

describe('a no', () => {
  test('beats the profile, a retry and `publish`, in every account, and the author is not asked again', async () => {
    const rules = ['main', 'side'].map((account) => ({ account, categories: ['showcase'], askConsent: true }));
    const { harness, forum, questionsTo, toldTo, say, newPost } = await createConsentForum({
      ...WITH_PROFILE,
      accounts: { main: {}, side: {} },
      rules,
    });
    const post = await newPost();
    await say('No, thank you.');
    expect(toldTo('alice').at(-1)).toContain('stays off Instagram');
    forum.setUserField('alice', 'Share', 'true');
    await retry(harness.deps, await harness.job(post), ACTOR);
    await expect(requestPost(harness.deps, harness.account(), post.id, ACTOR)).rejects.toThrow('alice does not want');
    for (const _ of [1, 2, 3]) await harness.after(DAY);
    for (const account of ['main', 'side']) {
      expect(await harness.stateAndReason(post, account)).toBe('skipped: alice does not want this post on Instagram.');
      expect(harness.feed(account).length).toBe(0);
    }
    expect(questionsTo('alice')).toHaveLength(1);
  });

  describe('still holds for another account after a yes in its place, which is then deleted', () => {
    /** The account `main` asks first. A paused account keeps its post waiting. */
    async function createTwoAccounts() {
      const rules = ['main', 'side'].map((account) => ({ account, categories: ['showcase'], askConsent: true }));
      const bridge = await createConsentForum({ accounts: { main: {}, side: {} }, rules });
      const { harness, forum, say } = bridge;
      await pause(harness.deps, harness.account(), ACTOR);
      const post = await bridge.newPost();
      async function changeMind() {
        await say('no, thank you');
        forum.deletePost((await say('yes, I agree')).id);
      }
      return { ...bridge, post, changeMind };
    }

    test('so that account does not ask', async () => {
      const { harness, messagesTo, post, changeMind } = await createTwoAccounts();
      await changeMind();
      for (const _ of [1, 2]) await harness.after(DAY);
      expect(await harness.stateAndReason(post, 'side')).toBe('skipped: alice does not want this post on Instagram.');
      expect(messagesTo('alice')).toHaveLength(1);
    });

    test('so that account does not publish on a yes from before the no', async () => {
      const { harness, messagesTo, say, post, changeMind } = await createTwoAccounts();
      await say('yes, I agree');
      await pause(harness.deps, harness.account('side'), ACTOR);
      await harness.after(DAY + HOUR);
      expect(messagesTo('alice')).toHaveLength(2);
      await changeMind();
      await resume(harness.deps, harness.account(), ACTOR);
      await harness.minute(3);
      expect(harness.feed().length).toBe(0);
      expect(await harness.stateAndReason(post)).toBe('skipped: alice does not want this post on Instagram.');
    });
  });

  test('ends another account’s review for good, when someone approves it', async () => {
    const rules = [
      { account: 'main', categories: ['showcase'], askConsent: true },
      { account: 'side', categories: ['showcase'], approval: true },
    ];
    const { harness, say, newPost } = await createConsentForum({ accounts: { main: {}, side: {} }, rules });
    const post = await newPost();
    const before = await harness.job(post, 'side');
    await say('No, thank you.');
    // A crash can leave the other account's job in review.
    const { version } = await harness.job(post, 'side');
    const inReview = await harness.deps.ledger.jobs.save({ ...before, version });
    await expect(approve(harness.deps, inReview, inReview.content, ACTOR)).rejects.toThrow('alice does not want');
    expect((await harness.job(post, 'side')).status).toMatchObject({
      state: 'skipped',
      final: true,
      consent: 'refused',
    });
  });

  test('becomes the reason of a skipped job once its post is public again', async () => {
    const { harness, forum, say, newPost } = await createConsentForum();
    const post = await newPost();
    forum.hide(post.id);
    await say('Yes, I agree');
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: The post is not public/);
    await say('No, thank you.');
    forum.unhide(post.id);
    await harness.after(DAY);
    expect(await harness.stateAndReason(post)).toBe('skipped: alice does not want this post on Instagram.');
  });

  test('is not lifted by an earlier yes that a stalled worker has read', async () => {
    const { harness, write, say, newPost } = await createConsentForum();
    const post = await newPost();
    const { ledger } = harness.deps;
    const changeMember = ledger.changeMember.bind(ledger);
    vi.spyOn(ledger, 'changeMember').mockImplementationOnce(async (id, change) => {
      harness.clock.advance(10 * MINUTE);
      await say('no, thank you');
      return changeMember(id, change);
    });
    write('yes, I agree');
    await harness.minute(3);
    expect(await harness.stateAndReason(post)).toBe('skipped: alice does not want this post on Instagram.');
    await expect(requestPost(harness.deps, harness.account(), post.id, ACTOR)).rejects.toThrow('alice does not want');
  });

  test('stops a post even if the inbox cannot be read, and an unreadable thread holds the post back', async () => {
    const { harness, forum, write, say, newPost } = await createConsentForum();
    await pause(harness.deps, harness.account(), ACTOR);
    const post = await newPost();
    await say('yes, I agree');
    forum.inject('server-500', { path: '/private-posts', times: Number.POSITIVE_INFINITY });
    forum.inject('server-500', { path: '/t/external_id', times: 2 });
    write('no, thank you');
    await resume(harness.deps, harness.account(), ACTOR);
    await harness.minute();
    expect((await readStatus(harness.deps)).attention.join('\n')).toMatch(/Replies to the bridge cannot be read/);
    await harness.minute(15);
    expect(await harness.stateAndReason(post)).toMatch(/^skipped: alice does not want/);
    expect(harness.feed().length).toBe(0);
  });

  test('months after publication takes the post down under `onRemoved: delete`, whatever the profile says', async () => {
    const { harness, forum, toldTo, say, newPost } = await createConsentForum({
      ...WITH_PROFILE,
      rule: { onRemoved: 'delete' },
    });
    await newPost();
    await say('yes, I agree');
    forum.setUserField('alice', 'Share', 'true');
    await harness.after(90 * DAY);
    await say('Please take it down');
    await harness.after(11 * MINUTE);
    expect(harness.feed().map(({ deleted }) => deleted)).toEqual([true]);
    expect(toldTo('alice').slice(-2)).toEqual([
      expect.stringContaining('I will have it taken down'),
      expect.stringContaining('has been taken off'),
    ]);
  });

  test.each([
    ['notify', /asking the people who run the account/, 1],
    ['ignore', /cannot take it down myself/, 0],
  ])('after publication promises only what `onRemoved: %s` does', async (onRemoved, response, alerts) => {
    const { harness, toldTo, say, newPost } = await createConsentForum({
      alerts: { forumGroup: 'feed' },
      rule: { onRemoved },
    });
    await newPost();
    await say('yes, I agree');
    await say('no, thank you');
    await harness.after(11 * MINUTE);
    expect(harness.feed().map(({ deleted }) => deleted)).toEqual([false]);
    expect(toldTo('alice').at(-1)).toMatch(response);
    expect(toldTo('feed').filter((raw) => raw.includes('withdrawn their consent'))).toHaveLength(alerts);
  });

  test('is lifted only by the author’s own later yes', async () => {
    const { harness, say, newPost } = await createConsentForum();
    const post = await newPost();
    await say('no, thank you');
    await say('yes, I agree');
    expect(harness.published()).toEqual(ids(post));
  });
});

describe('without an answer', () => {
  test('the post is skipped after maxWait, which `alerts.forumGroup` and `status` learn, and a late yes still counts', async () => {
    const { harness, toldTo, say, newPost } = await createConsentForum({
      alerts: { forumGroup: 'feed' },
      rule: { maxWait: '3d' },
    });
    const post = await newPost();
    await harness.after(3 * DAY - HOUR);
    expect(await harness.stateAndReason(post)).toMatch(/^waiting/);
    for (const _ of [1, 2, 3]) await harness.after(2 * HOUR);
    expect(await harness.stateAndReason(post)).toBe('skipped: alice did not answer the request for consent.');
    expect(toldTo('feed')).toEqual([expect.stringContaining('alice did not answer')]);
    expect(toldTo('alice')).toHaveLength(1);
    expect((await readStatus(harness.deps)).attention).toEqual([expect.stringContaining('alice did not answer')]);
    await say('yes, I agree');
    expect(harness.published()).toEqual(ids(post));
  });

  test.each([[{ allowsMessages: false }], [{ suspended: true }]])(
    'because the member has %o, the group is told at once',
    async (member) => {
      const { harness, forum, toldTo, newPost } = await createConsentForum({
        alerts: { forumGroup: 'feed' },
        bot: { trustLevel: 2 },
      });
      forum.addUser({ username: 'alice', ...member });
      const post = await newPost();
      await harness.after(DAY);
      expect(await harness.stateAndReason(post)).toBe(
        'skipped: alice could not be asked for consent. You cannot send a personal message to alice',
      );
      expect(toldTo('feed')).toEqual([expect.stringContaining('could not be asked')]);
    },
  );

  test('a quiet minute costs three forum requests, and one for each open poll', async () => {
    const { harness, forum, newPost } = await createConsentForum({ moderators: 'feed' });
    for (const username of ['ann', 'ben', 'cat']) await newPost({ username });
    await harness.minute(3);
    const counts = [];
    for (let minute = 0; minute < 10; minute++) {
      forum.requests.length = 0;
      await harness.minute();
      const hasSweep = forum.requests.some(({ path }) => path.startsWith('/c/showcase'));
      // A sweep also reads the categories again once they are old.
      counts.push(forum.requests.filter(({ path }) => !hasSweep || !path.startsWith('/site.json')).length);
    }
    // Every fifth minute has a sweep.
    expect(counts.toSorted()).toEqual([6, 6, 6, 6, 6, 6, 6, 6, 7, 7]);
  });
});

describe('with moderators', () => {
  test('the author is asked only after the approval, about the edited caption, and the thread follows', async () => {
    const { harness, toldTo, say, newPost } = await createConsentForum({
      moderators: 'feed',
      rule: { approval: true },
    });
    await newPost();
    await say('caption: Our own words', 'mia', 'feed');
    expect(toldTo('feed').at(-1)).toContain('it goes out once alice has agreed');
    expect(toldTo('alice')).toEqual([]);
    await say('approve this', 'mia', 'feed');
    expect(toldTo('alice')).toEqual([expect.stringContaining('> Our own words')]);
    await say('yes, I agree');
    expect(harness.feed()).toMatchObject([{ caption: 'Our own words' }]);
    expect(toldTo('feed').at(-1)).toContain('It is on Instagram');
  });

  test('a moderator’s doubt after the author’s no still stops the post if the author then agrees', async () => {
    const { harness, say, newPost } = await createConsentForum({ moderators: 'feed', rule: { approval: true } });
    const post = await newPost();
    await say('approve this', 'mia', 'feed');
    await say('no, thank you');
    await say('Just as well, there is a child in the photo', 'mia', 'feed');
    await say('yes, I agree');
    await harness.minute(3);
    expect(await harness.stateAndReason(post)).toMatch(/^review: mia wrote something/);
    await say('approve this', 'mia', 'feed');
    expect(harness.published()).toEqual([post.id]);
  });

  test('a mention opens one thread, and a no is told there', async () => {
    const { harness, forum, messagesTo, toldTo, say } = await createConsentForum({ moderators: 'feed' });
    const post = harness.photoPost({ category: 'general' });
    harness.clock.advance(MINUTE);
    forum.writeAs('mia', post.topicId, '@bridge publish this post');
    await harness.minute();
    await say('approve this', 'mia', 'feed');
    await say('no, thank you');
    await harness.minute();
    expect(messagesTo('feed')).toHaveLength(1);
    expect(toldTo('feed').at(-1)).toMatch(/alice does not want this post on Instagram\.$/);
  });

  test('silence opens a thread, where `retry this` asks once more', async () => {
    const { harness, questionsTo, toldTo, say, newPost } = await createConsentForum({ moderators: 'feed' });
    await newPost();
    await harness.after(8 * DAY);
    expect(toldTo('feed')).toEqual([expect.stringMatching(/alice did not answer[\s\S]*To ask again/)]);
    await say('retry this', 'mia', 'feed');
    await harness.minute();
    expect(questionsTo('alice')).toEqual([expect.anything(), expect.stringContaining('still love')]);
  });

  test('`retry` asks at once, also if the post’s time slot is days away', async () => {
    const rule = { schedule: { days: ['sun'], at: '18:00' } };
    const { harness, questionsTo, newPost } = await createConsentForum({ moderators: 'feed', rule });
    const post = await newPost();
    await harness.after(8 * DAY);
    await retry(harness.deps, await harness.job(post), ACTOR);
    await harness.minute(2);
    expect(questionsTo('alice')).toHaveLength(2);
  });
});

describe('one message, never two', () => {
  test.each(['lost-answer', 'dropped', 'server-500'])('when each post meets the fault %s', async (fault) => {
    const { harness, forum, toldTo, say, newPost } = await createConsentForum();
    const inject = () => forum.inject(fault, { method: 'POST', path: '/posts.json' });
    inject();
    const post = await newPost();
    await harness.minute(3);
    inject();
    await say('yes, I agree');
    await harness.minute(3);
    expect(harness.published()).toEqual(ids(post));
    expect(toldTo('alice')).toEqual([
      expect.stringContaining('May we?'),
      expect.stringContaining('Thank you!'),
      expect.stringContaining('See it on Instagram'),
    ]);
  });

  test('when every write of the ledger fails from any point on', { timeout: 60_000 }, async () => {
    const { harness, toldTo, write } = await createConsentForum({ accounts: { main: { dailyLimit: 100 } } });
    const { table } = harness;
    const { put } = table;
    /** Runs a minute whose worker stops at its nth write. Returns whether it got that far. */
    async function crashAt(nth) {
      harness.clock.advance(MINUTE);
      await harness.poll();
      let writes = 0;
      table.put = (item) => (++writes >= nth ? Promise.reject(new Error('The worker crashed.')) : put(item));
      await harness.drain().catch(() => {});
      table.put = put;
      for (const _ of [1, 2, 3]) await harness.after(16 * MINUTE);
      return writes >= nth;
    }
    for (let nth = 1, crashes = true; crashes; nth++) {
      const username = `member${nth}`;
      const post = harness.photoPost({ username });
      crashes = await crashAt(nth);
      expect(toldTo(username), `asking, write ${nth}`).toHaveLength(1);
      write('yes, I agree', username);
      crashes = (await crashAt(nth)) || crashes;
      expect(toldTo(username), `answering, write ${nth}`).toHaveLength(3);
      expect(harness.published().filter((id) => id === post.id)).toHaveLength(1);
    }
  });

  test('unless staff delete the message, when the author is asked again the next day', async () => {
    const { harness, forum, messagesTo, newPost } = await createConsentForum();
    await newPost();
    forum.deletePost(messagesTo('alice')[0].posts[0].id);
    await harness.after(7 * HOUR);
    expect(messagesTo('alice')).toHaveLength(1);
    await harness.after(DAY);
    expect(messagesTo('alice')).toHaveLength(2);
  });
});

test('an author’s words stop a story that has not followed its post yet, and reach the moderators', async () => {
  const { harness, say, newPost, toldTo } = await createConsentForum({ rule: { story: true }, moderators: 'feed' });
  const { instagram } = harness;
  instagram.switches.fetchFails = (_url, { parameters }) => parameters.media_type === 'STORIES';
  const post = await newPost();
  await say('Yes, I agree');
  expect((await harness.job(post)).status.publication.story.state).toBe('pending');
  await say('Sorry, I changed my mind');
  instagram.switches.fetchFails = undefined;
  await harness.after(2 * HOUR);
  expect(instagram.stories(harness.account().id)).toEqual([]);
  expect(toldTo('feed').join()).toContain('Sorry, I changed my mind');
});
