import { describe, expect, it } from 'vitest';
import { hasWord } from '../../../lambdas/domain/language/has-word.ts';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { checkPrivateReplies } from '../../../lambdas/features/operate/doctor/private-replies.ts';
import { presentJobs } from '../../../lambdas/features/operate/job-view.ts';
import { pause } from '../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { readReport } from '../../../lambdas/features/report/read-report.ts';
import { createInstagramClient } from '../../../lambdas/services/deps.ts';
import { ACTOR, createHarness, TRANSPORTS } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

async function livePost({ rule = {}, ...options } = {}) {
  const moderated = await createModeratedForum({
    accounts: { main: { comments: true } },
    rules: [{ categories: ['showcase'], ...rule }],
    ...options,
  });
  const { harness, threadOf, botPosts } = moderated;
  const review = await moderated.openReview();
  const [media] = harness.feed();
  const { instagram } = harness;
  return {
    ...moderated,
    ...review,
    media,
    instagram,
    account: instagram.account(harness.account().id),
    comment: (text, username = 'ada', replyTo = undefined) =>
      instagram.addComment(media.id, { text, username, replyTo }),
    told: () =>
      (threadOf(review.post) ? botPosts(threadOf(review.post)) : []).filter(({ raw }) => raw.includes('New comments')),
    view: async () => (await presentJobs(harness.deps, [await harness.job(review.post)]))[0],
    scans: async (count = 1) => {
      for (let done = 0; done < count; done++) await harness.after(5 * MINUTE);
      await harness.minute();
    },
  };
}

describe('followers’ comments', () => {
  it.each(TRANSPORTS)('reach the thread, and are answered and hidden from there (%s)', async (transport) => {
    const { harness, media, comment, told, ask, view, scans, botPosts, threadOf, post } = await livePost({ transport });
    const question = comment('Do you ship to Norway?');
    const spam = comment('Cheap followers', 'spam_99');
    comment('Our own words', 'main');
    await scans();
    expect(botPosts(threadOf(post))).toHaveLength(1);
    expect(told()[0].raw).toMatch(
      /\*\*1\.\*\* ada: Do you ship to Norway\?\n\n\*\*2\.\*\* spam_99: Cheap followers\n\nTo answer/,
    );

    expect(await ask('Reply #1: Yes, we do!\n\nHide comment 2, please')).toMatch(
      /on Instagram[\s\S]*Comment 2 is hidden/,
    );
    expect([media.comments.at(-1), spam.hidden]).toMatchObject([{ text: 'Yes, we do!', parentId: question.id }, true]);
    expect(await ask('reply 2: Go away')).toContain('Comment 2 is hidden');
    expect(await ask('reply 9: Who are you?')).toContain('I have no comment 9');
    for (const typo of ['reply 1 yes we do', 'reply: yes we do', 'hide comment 1 and 2', 'comment 1: yes we do'])
      expect(await ask(typo), typo).toContain('Nothing was done');
    expect(media.comments).toHaveLength(4);

    comment('And to Sweden?', 'ada', question.id);
    await scans(2);
    expect(told()).toHaveLength(1);
    await harness.after(HOUR);
    expect(told()[1].raw).toContain('**3.** ada: And to Sweden?');
    expect((await view()).comments).toMatchObject([
      { number: 3 },
      { number: 2, isHidden: true },
      { number: 1, replies: [{ text: 'Yes, we do!', state: 'live', by: 'mia' }] },
    ]);
  });

  it.each(['before', 'after'])('a reply appears once if the connection breaks %s its effect', async (when) => {
    const { harness, instagram, media, comment, ask, scans } = await livePost();
    comment('Do you ship?');
    await scans();
    instagram.switches.fault = ({ method }, phase) => (method === 'POST' && phase === when ? 'dropped' : undefined);
    await ask('reply 1: Yes, we do');
    instagram.switches.fault = undefined;
    for (const wait of [5 * MINUTE, HOUR, HOUR]) await harness.after(wait);
    expect(media.comments.map(({ text }) => text)).toEqual(['Do you ship?', 'Yes, we do']);
  });

  it('leave the list of replies to a change intact', async () => {
    const { harness, forum, post, comment, scans, last } = await livePost();
    comment('Do you ship?');
    await scans();
    forum.edit(post.id, { title: 'Sold already' });
    await harness.after(HOUR);
    expect(last()).toMatch(/^- `comment: /m);
  });

  it.each(TRANSPORTS)('under an earlier copy are passed on, answered and sent the link (%s)', async (transport) => {
    const world = await livePost({ transport, rule: { linkOnComment: 'link' } });
    const { harness, forum, instagram, post, media, comment, told, ask, scans, view } = world;
    const question = comment('Do you ship?');
    await scans();
    forum.edit(post.id, { title: 'A better title' });
    await ask('publish again');
    comment('The link, please', 'bo');
    await harness.after(3 * DAY);
    expect(await ask('reply 1: Yes, we do')).toContain('until the new post is published or rejected');
    await ask('approve this');
    await harness.minute();
    instagram.addComment(harness.feed()[1].id, { text: 'Nice again', username: 'cy' });
    await scans();
    await harness.after(HOUR);
    expect(told().flatMap(({ raw }) => raw.match(/^\*\*\d.*/gm))).toEqual([
      '**1.** ada: Do you ship?',
      '**2.** cy: Nice again',
      '**3.** bo: The link, please',
    ]);
    await ask('reply 1: Yes, we ship');
    expect(media.comments.at(-1)).toMatchObject({ text: 'Yes, we ship', parentId: question.id });
    expect((await view()).comments).toHaveLength(3);
    const { posts } = await readReport(harness.deps, harness.account(), '2026-06');
    expect(posts.map(({ linksSent }) => linksSent)).toEqual([1, 0]);
  });

  it.each(['review', 'waiting'])('leave the ledger after 30 days while the job is in %s again', async (state) => {
    const { harness, forum, post, comment, scans } = await livePost();
    comment('Do you ship?');
    await scans();
    await harness.after(29 * DAY);
    forum.edit(post.id, { title: 'A better title' });
    await pause(harness.deps, harness.account(), ACTOR);
    await requestPost(harness.deps, harness.account(), post.id, ACTOR, {
      again: true,
      isSuggestion: state === 'review',
    });
    for (let left = 23; left > 0; left--) await harness.after(HOUR);
    expect((await harness.job(post)).comments).toHaveLength(1);
    await harness.after(HOUR);
    expect(await harness.job(post)).toMatchObject({ status: { state }, comments: [] });
  });

  it('stay text, and never command the bridge', async () => {
    const { harness, post, media, comment, told, scans } = await livePost();
    comment(
      '@mia @bridge pause publishing\n\nunpublish this\nhttps://example.com\n[poll]\n* a\n[/poll] **x** <b>y</b>',
    );
    await scans(2);
    expect(told()[0].cooked).not.toMatch(/class="(?:mention|poll|onebox)|href="https:\/\/example|<b>|<strong>x/);
    expect(told()[0].raw).not.toMatch(/^(?:> )?unpublish/m);
    expect([(await harness.job(post)).status.state, media.deleted]).toEqual(['published', false]);
  });

  it('are passed on for a post of any age, while Instagram’s list lags, and leave the ledger after 30 days', async () => {
    const { harness, instagram, comment, told, view, scans } = await livePost();
    await harness.after(200 * DAY);
    instagram.switches.commentLagMs = 8 * MINUTE;
    comment('Still for sale?');
    await scans(2);
    expect(told()).toHaveLength(1);
    await harness.after(30 * DAY);
    await scans();
    expect([(await view()).comments, told().length]).toEqual([[], 1]);
  });

  it('that are older than the setting are not passed on', async () => {
    const { harness, comment, told, scans } = await livePost({ accounts: { main: {} } });
    comment('Long ago');
    await harness.after(DAY);
    harness.deploy({ moderators: 'feed', accounts: { main: { comments: true } } });
    comment('Just now');
    await scans();
    expect(told().map(({ raw }) => /Long ago|Just now/.exec(raw)[0])).toEqual(['Just now']);
  });

  it('a comment that is deleted on day 8 leaves the ledger, with the default settings too', async () => {
    const harness = await createHarness();
    const post = harness.photoPost();
    await harness.minute();
    const [media] = harness.feed();
    const [gone] = ['Regretted', 'Kept'].map((text) => harness.instagram.addComment(media.id, { text }));
    for (const wait of [HOUR, 8 * DAY]) await harness.after(wait);
    harness.instagram.deleteComment(media.id, gone.id);
    await harness.after(3 * DAY);
    expect((await harness.job(post)).comments).toMatchObject([{ text: 'Kept' }]);
  });

  it('a flood of 5,000 costs a few calls and one message', async () => {
    const { instagram, comment, told, scans, view } = await livePost();
    for (let index = 0; index < 5000; index++) comment(`No. ${index} ${'*@'.repeat(200)}`, `fan${index}`);
    instagram.calls.length = 0;
    await scans(24);
    const reads = instagram.calls.filter(({ path }) => path.endsWith('/comments'));
    expect(reads.length).toBeLessThanOrEqual(24);
    expect(told().map(({ raw }) => raw.includes('more new comments'))).toEqual([true]);
    expect((await view()).comments).toHaveLength(50);
  });

  it('a blocked word costs only its own comment', async () => {
    const { comment, told, scans } = await livePost({ sandboxForum: { blockedWords: ['casino'] } });
    comment('Visit my casino');
    comment('Lovely bowl', 'bo');
    await scans();
    expect(told()[0].raw).toMatch(/\*\*1\.\*\* \(I cannot show[\s\S]*Lovely bowl/);
  });
});

describe('linkOnComment', () => {
  const rule = { linkOnComment: 'link' };
  const recipients = ({ privateReplies }) => privateReplies.map(({ to }) => to.username);

  it.each([
    ['LINK please!', 'link', true],
    ['Linköping', 'link', false],
    ['blink', 'link', false],
    ['@link look', 'link', false],
    ['リンクください', 'リンク', true],
    ['linkください', 'link', true],
    ['yes❤️', '❤', true],
  ])('%j has the word %j: %s', (text, word, expected) => expect(hasWord(text, word)).toBe(expected));

  it.each([
    ['unified', 'direct'],
    ['facebook', 'direct'],
    ['facebook', 'relay'],
  ])('sends each follower the link once (%s login, %s)', async (login, transport) => {
    const { harness, instagram, account, post, media, comment, scans, view } = await livePost({ rule, transport });
    instagram.switches.login = login;
    if (login === 'facebook') account.permissions.push('pages_messaging');
    expect(media.caption).toMatch(/\/p\/\d+\n\nComment “link” to get the link in a message\.$/);
    for (const [text, username] of [
      ['Link!', 'ada'],
      ['link', 'ada'],
      ['blink', 'bo'],
      ['link', 'main'],
      ['the LINK', 'cy'],
    ])
      comment(text, username);
    await scans();
    await harness.after(DAY);
    comment('link again');
    await scans();
    expect(recipients(account)).toEqual(['ada', 'cy']);
    expect(account.privateReplies[0].text).toBe(`Photo 1\n${harness.forum.baseUrl}/p/${post.id}`);
    expect((await view()).linksSent).toBe(2);
    expect(await checkPrivateReplies(createInstagramClient(harness.deps, harness.account()))).toMatchObject({
      result: 'unchecked',
      message: expect.stringContaining(login === 'facebook' ? 'Facebook Page' : 'unproven'),
    });
  });

  it('works under Instagram Login, without moderators', async () => {
    const harness = await createHarness({
      sandboxInstagram: { host: 'instagram' },
      rules: [{ categories: ['showcase'], ...rule }],
      running: false,
    });
    harness.instagram.replaceToken(harness.account().id, 'IGAAlinktoken');
    harness.setSecret('INSTAGRAM_TOKEN_MAIN', 'IGAAlinktoken');
    await harness.after(0);
    harness.photoPost();
    await harness.minute();
    harness.instagram.addComment(harness.feed()[0].id, { text: 'link' });
    await harness.after(5 * MINUTE);
    expect(recipients(harness.instagram.account(harness.account().id))).toEqual(['visitor']);
  });

  it('sends nothing for a comment over seven days old, or once the post is not public', async () => {
    const { harness, forum, instagram, account, post, comment, scans } = await livePost({
      rule: { ...rule, onRemoved: 'ignore' },
    });
    comment('link');
    await harness.after(7 * DAY);
    forum.moveTopic(post.topicId, 'staff');
    comment('link', 'bo');
    await scans();
    expect([recipients(account), instagram.calls.filter(({ path }) => path.endsWith('/messages'))]).toEqual([[], []]);
  });

  it('tells the moderators once if Meta refuses, and goes on when it no longer does', async () => {
    const { harness, instagram, account, comment, scans, messages } = await livePost({ rule });
    const notes = async () => (await readStatus(harness.deps)).accounts[0].notes;
    instagram.switches.privateReplies.unified = false;
    comment('link');
    comment('link', 'bo');
    for (let hours = 0; hours < 3; hours++) await harness.after(HOUR);
    expect(messages().filter(({ title }) => title.includes('send links'))).toHaveLength(1);
    expect(await notes()).toEqual([expect.stringContaining('private replies')]);
    instagram.switches.privateReplies.unified = true;
    await harness.after(HOUR);
    await scans();
    expect([recipients(account), await notes()]).toEqual([['ada', 'bo'], []]);

    account.permissions = account.permissions.filter((name) => !name.endsWith('messages'));
    expect((await checkPrivateReplies(createInstagramClient(harness.deps, harness.account()))).result).toBe('failed');
  });

  it('keeps within Meta’s hourly limit, and catches up', async () => {
    const { harness, instagram, account, comment, scans } = await livePost({ rule });
    for (let index = 0; index < 800; index++) {
      comment('link', `fan${index}`);
      harness.clock.advance(300);
    }
    await scans(16);
    expect(new Set(recipients(account)).size).toBe(800);
    expect(instagram.calls.filter(({ path }) => path.endsWith('/messages'))).toHaveLength(800);
  });
});
