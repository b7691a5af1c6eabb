import { expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { runChecks } from '../../../lambdas/features/operate/doctor/doctor.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { unpublish } from '../../../lambdas/features/operate/unpublish.ts';
import { LINK_PAGE_ITEM } from '../../../lambdas/services/ledger/link-page.ts';
import { selectFrom } from '../../../sandbox/forum/cook.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';

const SCOPES = ['global:read', 'topics:write', 'uploads:create', 'posts:edit', 'revisions:modify'];

async function createBridge({ scopes = SCOPES, category = 'general', bot = {}, ...options } = {}) {
  const accounts = { main: { linkInBio: { category }, dailyLimit: 100 } };
  const harness = await createHarness({ accounts, running: false, ...options });
  const { forum } = harness;
  forum.addUser({ username: 'bridge', moderator: true, canReadRestricted: true, ...bot });
  harness.useKey({ username: 'bridge', scopes });
  const pages = () => [...forum.topics.values()].filter(({ externalId }) => externalId);
  const page = () => pages()[0].posts[0];
  const listed = () => [
    ...new Set(selectFrom(page().cooked, 'a').map(({ attribs }) => Number(/\/p\/(\d+)$/.exec(attribs.href)[1]))),
  ];
  const publish = async (post = {}) => {
    const created = harness.photoPost(post);
    await harness.minute();
    return created;
  };
  /** All that a visitor can read of the page and its edit history. */
  const publicText = async () => {
    const paths = Array.from({ length: page().version }, (_, index) => (index ? `/revisions/${index + 1}` : ''));
    const read = (path) => fetch(`${forum.baseUrl}/posts/${page().id}${path}.json`).then((each) => each.text());
    return (await Promise.all(paths.map(read))).join('\n');
  };
  const attention = async () => (await readStatus(harness.deps)).attention.join('\n');
  return { harness, forum, pages, page, listed, publish, publicText, attention };
}

async function startBridge(options = {}) {
  const bridge = await createBridge(options);
  await bridge.harness.after(0);
  return bridge;
}

test('one unlisted topic links each publication by a thumbnail and its title, and status gives its address', async () => {
  const { harness, forum, pages, page, listed, publish } = await startBridge();
  const address = `${forum.baseUrl}/t/${page().topicId}`;
  expect((await readStatus(harness.deps)).accounts[0].linkInBio).toEqual({ url: address, problem: null });
  const title = 'A | b\\| @alice <b>bowl</b> ](https://example.org) `x` **now**';
  const photo = harness.photoPost({ title });
  const text = await publish({ cooked: '<p>Only words in this one.</p>' });
  await harness.minute();

  expect(pages()).toMatchObject([{ unlisted: true, category: { slug: 'general' } }]);
  expect(listed()).toEqual(ids(text, photo));
  expect(selectFrom(page().cooked, 'td > a > img[data-base62-sha1][width="160"]')).toHaveLength(2);
  expect(selectFrom(page().cooked, 'td')).toHaveLength(2);
  expect(selectFrom(page().cooked, '.mention, b, strong')).toEqual([]);
  expect(page().cooked).toContain('&lt;b&gt;bowl');
});

test('punctuation in a title shows as ordinary text, and a long word can wrap', async () => {
  const { harness, page, publish } = await startBridge();
  await publish({ title: 'Q&amp;A (3/7): *Holzbearbeitungsmaschinen* \\' });
  await harness.minute();
  const [, { children }] = selectFrom(page().cooked, 'td > a');
  expect(children.map(({ data }) => data)).toEqual(['Q&amp;A (3/7): *Holzbear\u00ADbeitungs\u00ADmaschinen* \\']);
});

test('it shows the newest 24, and an older post moves up when one is removed', async () => {
  const { harness, forum, listed } = await startBridge();
  const posts = Array.from({ length: 25 }, () => harness.photoPost());
  await harness.minute(5);
  await harness.after(HOUR);
  const newestFirst = harness.published().toReversed();
  expect([newestFirst.length, listed()]).toEqual([25, newestFirst.slice(0, 24)]);
  forum.deletePost(posts[10].id);
  await harness.after(6 * HOUR);
  expect(listed()).toEqual(newestFirst.filter((id) => id !== posts[10].id));
});

test('it is edited at most once an hour, also when the response to an edit is lost', async () => {
  const { harness, forum, page, listed, publish, attention } = await startBridge();
  await harness.after(10 * MINUTE);
  forum.inject('lost-answer', { method: 'PUT' });
  const first = await publish();
  await harness.minute();
  const editedAt = page().updatedAt;
  const second = await publish();
  for (let step = 0; step < 11; step++) await harness.after(5 * MINUTE);
  expect(listed()).toEqual(ids(first));
  expect(page().revisions).toMatchObject([{ hidden: true }]);
  await harness.after(5 * MINUTE);
  expect(listed()).toEqual(ids(second, first));
  expect(page().updatedAt - editedAt).toBeGreaterThanOrEqual(HOUR);
  expect(await attention()).toBe('');
});

test('it is created once when the response is lost, and when the ledger forgets it', async () => {
  const { harness, forum, pages, attention } = await createBridge();
  forum.inject('lost-answer', { method: 'POST', path: '/posts.json' });
  await harness.after(0);
  await harness.after(10 * MINUTE);
  const linkPages = harness.deps.ledger.store(LINK_PAGE_ITEM);
  const { version, accountId } = await linkPages.get(harness.account().id);
  await linkPages.save({ version, accountId, thumbnails: {} });
  await harness.after(HOUR);
  expect([pages().length, await attention()]).toEqual([1, '']);
  expect(forum.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
});

test.each([
  [
    'unpublished',
    1,
    async (harness, post) => unpublish(harness.deps, harness.account(), await harness.job(post), ACTOR),
  ],
  ['deleted', 6, ({ forum }, post) => forum.deletePost(post.id)],
  ['hidden', 6, ({ forum }, post) => forum.hide(post.id)],
  ['unlisted', 6, ({ forum }, post) => forum.unlist(post.topicId)],
  ['moved out of view', 6, ({ forum }, post) => forum.moveTopic(post.topicId, 'staff')],
])('a post that is %s leaves the page and its history within %i hours', async (_, hours, remove) => {
  const { harness, listed, publish, publicText } = await startBridge({
    rules: [{ categories: ['showcase'], onRemoved: 'ignore' }],
  });
  const gone = await publish({ title: 'A secret bowl' });
  await harness.minute();
  const kept = await publish();
  await harness.after(HOUR);
  expect(await publicText()).toContain('secret');
  await remove(harness, gone);
  await harness.after(hours * HOUR + MINUTE);
  expect(listed()).toEqual(ids(kept));
  expect(await publicText()).not.toMatch(new RegExp(`secret|/p/${gone.id}\\b`));
});

test('a private post is never listed, and a photo that the author took out loses its thumbnail', async () => {
  const { harness, forum, page, listed, publish } = await startBridge({
    rules: [{ categories: ['showcase', 'staff'], allowPrivate: true }],
  });
  await publish({ category: 'staff' });
  const post = await publish();
  await harness.after(HOUR);
  expect([harness.feed().length, listed()]).toEqual([2, ids(post)]);
  const [thumbnail] = /upload:\/\/\w+/.exec(page().raw);
  forum.edit(post.id, { cooked: '<p>I took the photo out.</p>' });
  await harness.after(7 * HOUR);
  expect(page().raw).toContain('upload://');
  expect(page().raw).not.toContain(thumbnail);
});

test('a blocked word or a failing upload holds up no edit', async () => {
  const { harness, forum, page, listed, publish } = await startBridge();
  forum.blockedWords = ['bowl'];
  forum.inject('server-500', { path: '/uploads.json' });
  const post = await publish({ title: 'A walnut bowl' });
  await harness.minute();
  expect([listed(), page().raw]).toEqual([ids(post), expect.not.stringContaining('upload://')]);
  await harness.after(HOUR);
  expect(page().raw).toContain('upload://');
});

test('no rule or person can publish the page, even once it is listed', async () => {
  const { harness, pages, page } = await startBridge({ rules: [{ wholeForum: true }] });
  pages()[0].unlisted = false;
  await harness.minute(6);
  expect(await harness.hasJob(page())).toBe(false);
  await expect(requestPost(harness.deps, harness.account(), page().id, ACTOR)).rejects.toThrow('bridge’s own');
});

test('a quiet minute makes the same reads and requests as without the page, and a quiet hour asks the forum nothing more', async () => {
  const measure = async (options) => {
    const { harness, forum } = await startBridge({ alerts: { forumGroup: 'staff' }, ...options });
    await harness.minute(2);
    let reads = 0;
    for (const name of ['get', 'query']) {
      const read = harness.table[name];
      harness.table[name] = (...args) => ++reads && read(...args);
    }
    forum.requests.length = 0;
    await harness.minute(5);
    const readsInMinutes = reads;
    await harness.after(HOUR);
    return [readsInMinutes, forum.requests.length];
  };
  expect(await measure({})).toEqual(await measure({ accounts: { main: {} } }));
});

test('a deleted page is not created again, and status says so until it is recovered', async () => {
  const { harness, forum, pages, page, attention } = await startBridge();
  forum.deletePost(page().id);
  await harness.after(7 * HOUR);
  expect([pages().length, await attention()]).toEqual([1, expect.stringContaining('Recover the topic')]);
  forum.recover(page().id);
  await harness.after(HOUR);
  expect(await attention()).toBe('');
});

test('status says when the history cannot be hidden', async () => {
  const { harness, listed, publish, attention } = await startBridge({ scopes: SCOPES.slice(0, -1) });
  await harness.after(10 * MINUTE);
  const post = await publish();
  await harness.minute();
  expect([listed(), await attention()]).toEqual([ids(post), expect.stringContaining('revisions: modify')]);
});

test.each([
  [{}, /^ok .*\nok .*will create the topic in/],
  [{ scopes: SCOPES.slice(0, 3) }, /^failed The key lacks posts: edit and revisions: modify/],
  [{ bot: { moderator: false } }, /failed bridge is not a moderator/],
  [{ category: 'staff' }, /failed Visitors cannot read/],
  [{ category: 'genral' }, /failed The category "genral" does not exist/],
  [{ sandboxForum: { loginRequired: true } }, /failed The forum requires login/],
])('doctor checks the set-up %j', async (options, expected) => {
  const { harness, forum } = await createBridge({
    rules: [{ categories: ['showcase'], allowPrivate: true }],
    ...options,
  });
  const lines = [];
  for await (const { check, result, message } of runChecks(harness.deps, { reason: 'Not deployed.' })) {
    if (check === 'uploads') break;
    if (['writing', 'link in bio'].includes(check)) lines.push(`${result} ${message}`);
  }
  expect(lines.join('\n')).toMatch(expected);
  expect(forum.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
});
