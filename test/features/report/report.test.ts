import { expect, test } from 'vitest';
import { ENGLISH_WORDING, Wording } from '../../../lambdas/domain/language/reason.ts';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { editJob } from '../../../lambdas/features/operate/edit-job.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { unpublish } from '../../../lambdas/features/operate/unpublish.ts';
import { readReport } from '../../../lambdas/features/report/read-report.ts';
import { writeReportMessage } from '../../../lambdas/features/report/report-message.ts';
import { selectFrom } from '../../../sandbox/forum/cook.ts';
import { ACTOR, ids } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

/** 09:00 in Berlin. */
const JULY_FIRST = '2026-07-01T07:00Z';

async function createBridge(options = {}) {
  const { harness, forum, messages } = await createModeratedForum({
    rules: [{ categories: ['showcase'] }],
    ...options,
  });
  const publish = async (post = {}, insights = {}) => {
    const created = harness.photoPost(post);
    await harness.minute();
    harness.instagram.setInsights(harness.feed().at(-1).id, insights);
    return created;
  };
  return {
    harness,
    forum,
    publish,
    runAt: (iso) => harness.after(Date.parse(iso) - harness.clock.now()),
    read: (month?) => readReport(harness.deps, harness.account(), month),
    sent: () => messages().filter(({ title }) => title.startsWith('Instagram report')),
  };
}

const postIds = (posts) => posts.map(({ postId }) => postId);

test('a report has what went out, the totals, the five best posts and the members', async () => {
  const { harness, publish, read } = await createBridge();
  const early = await publish({ username: 'zoe' }, { likes: 3, reach: 10 });
  const late = await publish({ username: 'zoe' }, { likes: 3, reach: 10 });
  const wider = await publish({ username: 'bob' }, { likes: 3, reach: 11 });
  const saved = await publish({ username: 'zoe' }, { likes: 1, saved: 4, shares: 4, comments: 1 });
  const liked = await publish({}, { likes: 9 });
  const viewed = await publish({}, { views: 5000 });
  const removed = await publish({}, { likes: 100 });
  const unknown = await publish({ username: 'zoe' });
  await harness.after(HOUR);
  await unpublish(harness.deps, harness.account(), await harness.job(removed), ACTOR);
  await harness.minute();

  const report = await read();
  expect(postIds(report.posts)).toEqual(ids(early, late, wider, saved, liked, viewed, removed, unknown));
  expect(postIds(report.best)).toEqual(ids(saved, liked, wider, early, late));
  const insights = { views: 5000, reach: 31, likes: 119, comments: 1, saves: 4, shares: 4 };
  expect(report.totals).toMatchObject({ posts: 8, removed: 1, members: 3, linkPageViews: null });
  expect(report.totals.insights).toEqual(insights);
  expect(report.members.map(Object.values).join(' ')).toBe('zoe,4 alice,3 bob,1');
  expect(report.notes.join(' ')).toMatch(/not over yet.*unavailable for 1 of the 8 posts.*7 posts went out less than/);
});

test('without the permission for insights, the report says so and invents no figure', async () => {
  const { harness, publish, read } = await createBridge();
  const account = harness.instagram.account(harness.account().id);
  account.permissions = account.permissions.filter((name) => name !== 'instagram_manage_insights');
  await publish({}, { likes: 4 });
  await harness.after(HOUR);
  const report = await read();
  expect(report).toMatchObject({ totals: { posts: 1, insights: null }, best: [] });
  expect(report.notes.join(' ')).toMatch(/Insights are unavailable.*lacks the permission/);
});

test('a month follows the time zone, and keeps a post that is published again later', async () => {
  const { harness, publish, read, runAt } = await createBridge({ at: '2026-06-30T21:50Z' });
  const june = await publish();
  await runAt('2026-06-30T22:00Z');
  const july = await publish();
  await editJob(harness.deps, await harness.job(june), { caption: 'New words' }, ACTOR);
  await requestPost(harness.deps, harness.account(), june.id, ACTOR, { again: true });
  const months = async () => [postIds((await read('2026-06')).posts), postIds((await read('2026-07')).posts)];
  expect(await months()).toEqual([ids(june), ids(july)]);
  await harness.minute();
  expect(await months()).toEqual([ids(june), ids(july, june)]);
});

test('the moderators get one message a month, from the month of the first post on', async () => {
  const { harness, forum, publish, runAt, sent } = await createBridge();
  await publish({ title: 'A walnut bowl' }, { likes: 1200 });
  await harness.after(HOUR);
  await runAt('2026-07-01T06:59Z');
  expect(sent()).toEqual([]);
  await runAt(JULY_FIRST);
  expect(sent()).toMatchObject([{ title: 'Instagram report for June 2026', recipients: ['feed'] }]);
  expect(sent()[0].posts[0].raw).toMatch(
    /1 post by 1 member.*Likes \| 1,200.*1\. \[A walnut bowl\].*alice.*1,200 likes.*1 Jun: /s,
  );

  forum.requests.length = 0;
  await harness.after(DAY);
  expect(forum.requests.filter(({ path }) => path.includes('external_id'))).toEqual([]);
  await runAt('2026-08-20T00:00Z');
  expect(sent().map(({ posts }) => posts[0].raw.includes('Nothing went out'))).toEqual([false, true]);
});

test.each([
  ['Pacific/Pago_Pago', '2026-07-01T10:50Z', '2026-07-01T20:00Z'],
  ['Pacific/Kiritimati', '2026-06-30T09:50Z', '2026-06-30T19:00Z'],
])('a first post in the last minutes of a month in %s is reported', async (timeZone, at, sendAt) => {
  const { publish, runAt, sent } = await createBridge({ timeZone, at });
  await publish();
  await runAt(sendAt);
  expect(sent()).toMatchObject([{ title: 'Instagram report for June 2026' }]);
});

const failNextAccountWrite = ({ table }) => {
  const { put } = table;
  table.put = async (item) => {
    if (!(item.body.reportDueAt > Date.parse(JULY_FIRST))) return put(item);
    table.put = put;
    throw new Error('The process ended.');
  };
};

test.each([
  ['a lost response', ({ forum }) => forum.inject('lost-answer', { method: 'POST', path: '/posts.json' }), 1],
  ['an outage', ({ forum }) => forum.inject('server-500', { method: 'POST', path: '/posts.json' }), 2],
  ['a crash after sending', failNextAccountWrite, 1],
])('the message is sent once through %s', async (_, injectFault, attempts) => {
  const { harness, forum, publish, runAt, sent } = await createBridge();
  await publish();
  await harness.minute();
  injectFault(harness);
  await runAt(JULY_FIRST).catch((error) => expect(error.message).toBe('The process ended.'));
  const dueAt = async () => (await harness.deps.ledger.account(harness.account().id)).reportDueAt;
  expect(await dueAt()).toBeLessThan(Date.parse(JULY_FIRST) + HOUR);
  await harness.after(20 * MINUTE);
  expect([sent().length, await dueAt()]).toEqual([1, Date.parse('2026-08-01T07:00Z')]);
  expect(forum.requests.filter(({ method, path }) => method === 'POST' && path === '/posts.json')).toHaveLength(
    attempts,
  );
});

test('an account that was stored without a due time neither loses nor repeats a message', async () => {
  const { harness, publish, runAt, sent } = await createBridge();
  await publish();
  await harness.minute();
  for (const time of [JULY_FIRST, '2026-07-05T00:00Z']) {
    await harness.deps.ledger.changeAccount(harness.account().id, (state) => ({ ...state, reportDueAt: undefined }));
    await runAt(time);
    expect(sent()).toHaveLength(1);
  }
});

test('members’ text stays text in the message', async () => {
  const { harness, forum, publish, runAt, sent } = await createBridge();
  const title = '@mia **big** <b>bowl</b> ](/x) `a` #showcase [quote]\n# :tada:';
  const post = await publish({ title, username: '_bo.b_' }, { likes: 1 });
  await harness.after(HOUR);
  await runAt(JULY_FIRST);
  const [{ cooked }] = sent()[0].posts;
  expect(selectFrom(cooked, '.mention, b, li strong, em, aside, h1, img:not(.emoji)')).toEqual([]);
  const address = `${forum.baseUrl}/p/${post.id}`;
  expect(selectFrom(cooked, 'a').map(({ attribs }) => attribs.href)).toEqual([
    address,
    address,
    harness.feed()[0].permalink,
  ]);
  expect(cooked.replace(/<\/?span>/g, '')).toMatch(/@mia.*&lt;b&gt;bowl.*_bo\.b_/);
});

test('the message has the dates of its language, in the Gregorian calendar', async () => {
  const { harness, publish, read } = await createBridge();
  await publish();
  const report = await read();
  const write = (wording) => writeReportMessage(harness.deps, report, wording, { hasMembersText: true });
  expect(write(new Wording('de', { reportHeading: 'Instagram im {month}' }))).toMatch(/im Juni 2026.*- 1\. Juni/s);
  expect(write(new Wording('fa'))).toContain('ژوئن ۲۰۲۶');
});

test('a blocked word costs only the titles and names', async () => {
  const { forum, publish, runAt, sent } = await createBridge();
  const post = await publish({ title: 'A walnut bowl' });
  forum.blockedWords = ['walnut'];
  await runAt(JULY_FIRST);
  expect(sent().map(({ posts }) => posts[0].raw)).toEqual([expect.stringContaining(`[Post P${post.id}]`)]);
});

test('a month of 3,000 posts fits in a message, which says how many it leaves out', async () => {
  const { harness, forum, publish, read } = await createBridge();
  await publish({ title: '` '.repeat(120) });
  const report = await read();
  const posts = Array.from({ length: 3000 }, (_, index) => ({ ...report.posts[0], username: `member.${index}` }));
  const members = posts.map(({ username }) => ({ username, posts: 1 }));
  const large = { ...report, posts, members, best: posts.slice(0, 5) };
  const raw = writeReportMessage(harness.deps, large, ENGLISH_WORDING, { hasMembersText: true });
  const { cooked } = forum.messageAs('bridge', { to: ['feed'], title: 'A large report', raw });
  const listed = selectFrom(cooked, 'ul > li').length - 1;
  expect(raw.endsWith(`- and ${(3000 - listed).toLocaleString('en')} more`)).toBe(true);
});

test('each account has its own message, and a group that only gets alerts has none', async () => {
  const accounts = { main: {}, shop: {} };
  const rules = ['main', 'shop'].map((account) => ({ account, categories: ['showcase'] }));
  const { harness, publish, runAt, sent } = await createBridge({ accounts, rules });
  await publish();
  await runAt(JULY_FIRST);
  harness.deploy({ accounts, rules, alerts: { forumGroup: 'feed' } });
  await runAt('2026-08-02T00:00Z');
  expect(sent().map(({ title }) => title.slice(-16))).toEqual(['June 2026 (main)', 'June 2026 (shop)']);
});
