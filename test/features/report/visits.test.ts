import sharp from 'sharp';
import { expect, test } from 'vitest';
import { DAY, HOUR } from '../../../lambdas/domain/time.ts';
import { unpublish } from '../../../lambdas/features/operate/unpublish.ts';
import { readReport } from '../../../lambdas/features/report/read-report.ts';
import { selectFrom } from '../../../sandbox/forum/cook.ts';
import { ACTOR } from '../../harness.ts';
import { createModeratedForum } from '../conversations/moderated-forum.ts';

const SCOPES = ['global:read', 'topics:write', 'uploads:create', 'posts:edit', 'revisions:modify'];

async function createBridge(options = {}) {
  const settings = { rules: [{ categories: ['showcase'] }], ...options };
  const bridge = await createModeratedForum(settings);
  const { harness, forum } = bridge;
  const accounts = { main: { linkInBio: { category: 'general' } } };
  harness.deploy({ moderators: 'feed', timeZone: 'Europe/Berlin', ...settings, accounts });
  harness.useKey({ username: 'bridge', scopes: SCOPES });
  const post = harness.photoPost({ title: 'A walnut bowl' });
  await harness.minute(3);
  await harness.after(HOUR);
  const [page] = [...forum.topics.values()].find(({ unlisted }) => unlisted).posts;
  return {
    ...bridge,
    post,
    page,
    visit: (views, taps = 0) => {
      forum.visit(page.topicId, views);
      if (taps > 0) forum.clickLink(page.id, `${forum.baseUrl}/p/${post.id}`, taps);
    },
    setFollowers: (followers) => Object.assign(harness.instagram.account(harness.account().id), { followers }),
    runAt: (iso) => harness.after(Date.parse(iso) - harness.clock.now()),
    read: (month?) => readReport(harness.deps, harness.account(), month),
  };
}

test('each month has its own views, taps and followers, beside those of the month before', async () => {
  const { messages, visit, setFollowers, runAt, read } = await createBridge();
  setFollowers(100);
  await runAt('2026-06-02T22:00Z');
  visit(40, 7);
  setFollowers(130);
  await runAt('2026-06-30T22:00Z');
  visit(1200, 2);
  setFollowers(125);
  await runAt('2026-07-31T22:00Z');
  await runAt('2026-08-01T07:00Z');
  expect(await read('2026-07')).toMatchObject({
    totals: { posts: 0, linkPageViews: 1200, linkPageTaps: 2, followersAtStart: 130, followersAtEnd: 125 },
    previous: {
      month: '2026-06',
      totals: { posts: 1, linkPageViews: 40, linkPageTaps: 7, followersAtStart: null, followersAtEnd: 130 },
    },
    notes: [],
  });
  const [{ raw, cooked }] = messages().at(-1).posts;
  expect(raw).toMatch(/July 2026 \| June 2026.*Views of the link page \| 1,200 \| 40 .*once a day for each link/s);
  expect(selectFrom(cooked, 'table')).toHaveLength(1);
});

test('a link counts in the month in which it was sent, also under a post from months before', async () => {
  const { harness, post, runAt, read } = await createBridge();
  expect((await read()).totals.linksSent).toBeNull();
  const linksSent = { '2026-06': 5, '2026-09': 2, '2026-10': 3 };
  await harness.deps.ledger.jobs.change(await harness.job(post), (job) => ({
    ...job,
    status: { ...job.status, publication: { ...job.status.publication, linksSent } },
  }));
  await runAt('2026-10-20T00:00Z');
  expect(await read()).toMatchObject({ totals: { linksSent: 3 }, previous: { totals: { linksSent: 2 } }, posts: [] });
  expect((await read('2026-06')).posts).toMatchObject([{ linksSent: 10 }]);
});

test('the taps on a link count after the link has left the page', async () => {
  const { harness, post, page, visit, read } = await createBridge();
  visit(5, 3);
  await unpublish(harness.deps, harness.account(), await harness.job(post), ACTOR);
  for (const wait of [HOUR, HOUR, DAY]) await harness.after(wait);
  expect(page.clicks).toEqual({});
  expect((await read()).totals).toMatchObject({ linkPageViews: 5, linkPageTaps: 3 });
});

test('what happened during an outage over the end of a month counts for neither month', async () => {
  const { visit, setFollowers, runAt, read } = await createBridge();
  visit(10);
  await runAt('2026-06-19T22:00Z');
  visit(500);
  setFollowers(90);
  await runAt('2026-07-09T22:00Z');
  visit(4);
  await runAt('2026-07-10T22:00Z');
  const { totals, previous, notes } = await read();
  expect(totals).toMatchObject({ linkPageViews: 4, followersAtStart: null, followersAtEnd: 90 });
  expect(previous.totals).toMatchObject({ linkPageViews: 10, followersAtEnd: null });
  expect(notes.join(' ')).toMatch(/only from Friday 10 July.*only from Monday 1 June.*to Saturday 20 June/);
});

test('a total that goes down, as after a restore of the forum, takes nothing away', async () => {
  const { harness, page, visit, read } = await createBridge();
  visit(10);
  await harness.after(DAY);
  page.topic.views = 2;
  await harness.after(DAY);
  visit(3);
  await harness.after(DAY);
  expect((await read()).totals.linkPageViews).toBe(13);
});

test('the link page’s thumbnails are 320 pixels wide, for a photo and for a card', async () => {
  const { harness, forum, page } = await createBridge({ rules: [{ categories: ['showcase'], story: true }] });
  const before = new Set(forum.uploads.values());
  harness.photoPost({ cooked: '<p>The workshop moves to the old mill in July.</p>' });
  await harness.minute(3);
  await harness.after(HOUR);
  const shown = [...forum.uploads.values()].filter(({ base62 }) => page.raw.includes(base62));
  expect(await Promise.all(shown.map(async ({ bytes }) => (await sharp(bytes).metadata()).width))).toEqual([320, 320]);
  expect(shown.filter((each) => !before.has(each))).toHaveLength(1);
});

test.each([
  ['en', '@bridge show the report', [], /Instagram in June 2026.*not over yet.*\[A walnut bowl\]/s],
  ['de', '@bridge Monatsbericht anzeigen', [], /Juni 2026 \| Mai 2026.*noch nicht vorbei/s],
  ['en', '@bridge Show the report, please!', ['walnut'], /names are left out.*\[Post P\d+\]/s],
])('a moderator gets this month so far in %s for "%s"', async (language, words, blockedWords, expected) => {
  const { harness, forum, post, messages, write } = await createBridge({ language });
  forum.blockedWords = blockedWords;
  write('alice', post.topicId, words);
  await harness.minute(2);
  const reports = () => messages().flatMap(({ posts }) => posts.filter(({ raw }) => raw.includes('|--:|')));
  expect(reports()).toEqual([]);
  write('mia', post.topicId, words);
  await harness.minute(2);
  expect(reports().map(({ raw }) => raw)).toEqual([expect.stringMatching(expected)]);
});
