import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { editJob } from '../../lambdas/features/operate/edit-job.ts';
import { pause } from '../../lambdas/features/operate/pause.ts';
import { ACTOR } from '../harness.ts';
import {
  appearsByItself,
  cardOf,
  damagedPhoto,
  expectFitForPhone,
  hasBrowser,
  openConsole,
  picturesLoad,
  press,
  resultOf,
  titlesOn,
  useBrowser,
  visit,
} from './browser.ts';

useBrowser();

const rule = (fields) => ({ rules: [{ categories: ['showcase'], ...fields }] });
const BAD_GATEWAY = { status: 502, headers: {}, body: 'Bad Gateway' };

const edit = async (harness, post, request) => editJob(harness.deps, await harness.job(post), request, ACTOR);
const resultsOn = (page) => page.locator('.result').allTextContents();
const shownPictures = (page) =>
  page.locator('.strip img').evaluateAll((images) =>
    images.map((image) => {
      image.loading = 'eager';
      return image.checkVisibility() && image.naturalWidth > 0;
    }),
  );
const expectPictures = (page, shown) => expect.poll(() => shownPictures(page), { timeout: 30_000 }).toEqual(shown);

describe.skipIf(!hasBrowser).each([320, 1280])('the console at a width of %i', (width) => {
  test('lists Coming in the order in which the posts go out, also a post that arrives later', async () => {
    const { harness, url } = await openConsole(rule({ delay: '1h' }));
    const posts = Array.from({ length: 12 }, (_, n) => harness.photoPost({ title: `Post ${n}` }));
    await harness.minute();
    for (const [n, post] of posts.slice(0, 10).entries())
      await edit(harness, post, { at: harness.clock.now() + 7 * DAY + n * HOUR });
    const page = await visit(`${url}/jobs?tab=coming`, width);
    const titles = (...numbers) => numbers.map((n) => `Post ${n}`);
    expect(await titlesOn(page)).toEqual(titles(10, 11, 0, 1, 2, 3, 4, 5, 6, 7));

    harness.photoPost({ title: 'Post 12' });
    await harness.minute();
    await appearsByItself(cardOf(page, 'Post 12'));
    expect((await titlesOn(page)).slice(0, 4)).toEqual(titles(10, 11, 12, 0));
    await page.getByRole('link', { name: /Next page/ }).click();
    await page.waitForURL(/page=1/);
    expect(await titlesOn(page)).toEqual(titles(7, 8, 9));
  });

  test('drops "Approved." when the post returns to review, and the result of Retry when it fails again', async () => {
    const { harness, url } = await openConsole(rule({ approval: true }));
    const post = harness.photoPost();
    await harness.minute();
    const page = await visit(url, width);
    await press(page, 'Approve');
    await resultOf(page, 'Approved.');
    harness.forum.edit(post.id, { title: 'Other words' });
    await harness.minute();
    await appearsByItself(page.locator('.job header .badge.review'));
    expect(await resultsOn(page)).toEqual([]);

    harness.instagram.switches.minRatio = 1.5;
    await press(page, 'Approve');
    await resultOf(page, 'Approved.');
    await harness.minute();
    await appearsByItself(page.locator('.job header .badge.failed'));
    await press(page, 'Retry');
    await resultOf(page, 'It will be retried');
    await harness.minute();
    await appearsByItself(page.locator('.job header .badge.failed'));
    expect(await resultsOn(page)).toEqual([]);
    await press(page, 'Dismiss');
    await resultOf(page, 'Dismissed.');
  });

  test('drops "Resumed." before the next poll, when a dead token stops the account again', async () => {
    const { harness, url } = await openConsole();
    harness.instagram.killToken(harness.account().id);
    await harness.after(DAY);
    const page = await visit(url, width);
    await press(page, 'Resume');
    await resultOf(page, 'Resumed.');
    await harness.drain();
    await appearsByItself(page.locator('.account .badge.stopped'));
    expect(await resultsOn(page)).toEqual([]);
  });

  test('takes a click on Resume just after a preview has loaded, while others still load', async () => {
    const { harness, url } = await openConsole(rule({ delay: '1h' }));
    for (let n = 0; n < 3; n++) harness.photoPost();
    await harness.minute();
    await pause(harness.deps, harness.account());
    const page = await visit(`${url}/jobs?tab=week`, width);
    let drafts = 0;
    await page.route('**/draft?*', (route) => ++drafts === 1 && route.continue());
    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + HOUR);
    await page.goto(`${url}/jobs?tab=coming`);
    await page.locator('.caption').waitFor();
    const { x, y } = await page.getByRole('button', { name: 'Resume' }).boundingBox();
    await page.mouse.click(x + 20, y + 20);
    await resultOf(page, 'Resumed.');
  });

  test('shows the other pictures beside a damaged one and an unfetched one, and recovers', async () => {
    const { harness, url } = await openConsole(rule({ approval: true }));
    const cooked = harness.photo() + harness.photo() + damagedPhoto(harness);
    const post = harness.photoPost({ cooked });
    await harness.minute();
    const path = new URL((await harness.job(post)).content.slides[0].source).pathname;
    harness.forum.inject(BAD_GATEWAY, { path, times: Number.POSITIVE_INFINITY });
    const page = await visit(url, width);
    await expectPictures(page, [false, true, false]);
    await page.getByText(/no preview yet.*HTTP 502/).waitFor();
    await page.getByText(/An upload was left out/).waitFor();
    expect(await page.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);

    harness.forum.clearFaults();
    await appearsByItself(page.locator('[action$="/approve"] button:enabled'));
    await expectPictures(page, [true, true, false]);
    await press(page, 'Approve');
    await resultOf(page, 'Approved.');
  });

  test('shows every picture after a single 502', async () => {
    const { harness, url } = await openConsole(rule({ approval: true }));
    const post = harness.photoPost({ cooked: harness.photo() + harness.photo() + harness.photo() });
    await harness.minute();
    harness.forum.inject(BAD_GATEWAY, { path: new URL((await harness.job(post)).content.slides[1].source).pathname });
    const page = await visit(url, width);
    await expectPictures(page, [true, true, true]);
    expect(await page.getByRole('button', { name: 'Approve' }).isEnabled()).toBe(true);
  });

  test.each([{ approval: true }, { delay: '1h' }])(
    'shows the change that an edited caption hides (%o)',
    async (fields) => {
      const { harness, url } = await openConsole(rule(fields));
      const photo = harness.photo();
      const post = harness.photoPost({ cooked: `<p>On Friday.</p>\n${photo}` });
      await harness.minute();
      const page = await visit(url, width);
      await press(page, 'Edit or schedule');
      await page.locator('[name=caption]').fill('My words');
      await press(page, 'Save');
      await resultOf(page, 'Saved.');
      await page.locator('.caption', { hasText: 'My words' }).waitFor();
      harness.forum.edit(post.id, { cooked: `<p>Cancelled.</p>\n${photo}` });
      if (fields.approval) await press(page, 'Approve');
      await appearsByItself(page.locator('.warning'));
      expect(await page.locator('.warning').innerText()).toMatch(/Removed:\s+On Friday\.\s+Added:\s+Cancelled\./);
    },
  );

  test('finds a post by its caption, by "Post P…" and while it is still up, and explains a bad date', async () => {
    const { harness, url } = await openConsole(rule({ delay: '5m' }));
    const [named, deleted] = ['Named', 'Gone'].map((title) => harness.photoPost({ title }));
    await harness.minute();
    await edit(harness, named, { caption: 'Turned by Zoë Ward' });
    await harness.after(5 * MINUTE);
    await harness.minute();
    harness.forum.deletePost(deleted.id);
    for (let n = 0; n < 3; n++) await harness.after(HOUR);
    const page = await visit(`${url}/jobs?tab=out`, width);
    async function search(text) {
      await page.getByRole('searchbox').fill(text);
      await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Search' }).click()]);
      return titlesOn(page);
    }
    for (const text of ['zoe ward', `Post P${named.id}`]) expect(await search(text)).toEqual(['Named']);
    expect(await search('gone')).toEqual(['Gone']);
    expect(await page.locator('.job header .badge').textContent()).toBe('still up');
    await press(page, 'Leave it up');
    await resultOf(page, 'Left up.');
    expect(await titlesOn(page)).toEqual(['Gone']);

    await page.goto(`${url}/jobs?tab=out&q=gone&from=20266-06-01`);
    expect(await page.locator('#found').textContent()).toContain('“20266-06-01” is not a date.');
    expect(await page.getByRole('searchbox').inputValue()).toBe('gone');
  });

  test('shows a post in review in the week, at its chosen time', async () => {
    const { harness, url } = await openConsole(rule({ approval: true }));
    const post = harness.photoPost({ title: 'A heron' });
    await harness.minute();
    await edit(harness, post, { at: Date.parse('2026-06-03T18:00Z') });
    const page = await visit(`${url}/jobs?tab=week`, width);
    const day = page.locator('section', { hasText: 'Wednesday 3 June' });
    expect(await day.locator('.entry').textContent()).toBe('18:00A heron needs approval');
  });

  test('keeps History open, the slide in view, typed words and the focus while a paused post’s time moves on', async () => {
    const { harness, url } = await openConsole();
    await pause(harness.deps, harness.account());
    harness.photoPost({ cooked: harness.photo() + harness.photo() + harness.photo() });
    await harness.minute();
    const page = await visit(url, width);
    await picturesLoad(page);
    await press(page, 'Edit or schedule');
    await page.locator('[name=caption]').fill('Half a sen');
    await page.locator('.strip').evaluate((strip) => strip.scrollTo({ left: 5000 }));
    await press(page, 'History');
    const position = () => page.locator('.strip').evaluate(({ scrollLeft }) => scrollLeft);
    const before = await position();
    expect(before).toBeGreaterThan(0);

    await harness.minute(5);
    await page.clock.fastForward(2 * MINUTE);
    await appearsByItself(page.locator('.reason', { hasText: '12:06' }));
    expect(await page.locator('details[open] > summary:focus').textContent()).toBe('History');
    expect(await position()).toBe(before);
    expect(await page.locator('[name=caption]').inputValue()).toBe('Half a sen');
  });

  test('asks before Skip the wait drops a chosen time, also one that the page has not shown yet', async () => {
    const { harness, url } = await openConsole(rule({ delay: '1h' }));
    const post = harness.photoPost();
    await harness.minute();
    const page = await visit(url, width);
    await picturesLoad(page);
    await page.route(/tab=/, () => {});
    const at = Date.parse('2026-06-08T18:00Z');
    await edit(harness, post, { at });
    await press(page, 'Skip the wait');
    await resultOf(page, 'Nothing was changed');

    await press(page, 'Skip the wait');
    await page.getByText('loses its chosen time, Mon 8 Jun 2026, 18:00').waitFor();
    await expectFitForPhone(page);
    expect((await harness.job(post)).edits.at).toBe(at);
    await press(page, 'Drop the time');
    await resultOf(page, 'The wait is skipped.');
    await harness.minute();
    expect(harness.published()).toEqual([post.id]);
  });

  test('shows followers’ comments as text, sends a reply once, and hides a comment', async () => {
    const { harness, url } = await openConsole();
    harness.photoPost();
    await harness.minute();
    const [media] = harness.feed();
    const question = harness.instagram.addComment(media.id, { username: 'fan', text: '<b>Do you ship?</b>' });
    const spam = harness.instagram.addComment(media.id, { username: 'seller', text: 'Buy followers' });
    await harness.after(DAY);
    const page = await visit(url, width);
    await press(page, 'Comments (2)');
    const [first, second] = ['1. fan', '2. seller'].map((hasText) => page.locator('.comments li', { hasText }));
    expect(await first.locator('.words').textContent()).toBe('<b>Do you ship?</b>');

    await press(first, 'Reply');
    await first.getByRole('textbox').fill('Yes, we do.');
    harness.instagram.addComment(media.id, { username: 'late', text: 'Lovely' });
    await harness.after(2 * DAY);
    await appearsByItself(page.getByText('3. late'));
    await expectFitForPhone(page);
    await press(first, 'Send the reply');
    await resultOf(page, 'Sent.');
    expect(await first.locator('.own .words').textContent()).toBe('Yes, we do.');
    await press(first, 'Reply');
    await first.getByRole('textbox').fill('Yes, we do.');
    await Promise.all([page.waitForResponse(/reply$/), press(first, 'Send the reply')]);
    expect(media.comments.filter(({ parentId }) => parentId === question.id)).toMatchObject([{ text: 'Yes, we do.' }]);

    await press(second, 'Hide');
    await press(second.locator('form'), 'Hide it on Instagram');
    await resultOf(page, 'The comment is hidden.');
    expect(spam.hidden).toBe(true);
    expect(await second.locator('.badge').textContent()).toBe('hidden');
  });

  test('shows how a live post has changed, and offers a comment, leaving it and publishing it again', async () => {
    const { harness, url } = await openConsole();
    const posts = ['Summer party', 'Spring fair'].map((title) => harness.photoPost({ title }));
    await harness.minute();
    for (const post of posts) harness.forum.edit(post.id, { title: `CANCELLED: ${post.topic.title}` });
    for (let n = 0; n < 3; n++) await harness.after(DAY);
    const page = await visit(`${url}/jobs?tab=attention`, width);
    const [party, fair] = ['Summer party', 'Spring fair'].map((hasText) => page.locator('.job', { hasText }));
    expect(await party.locator('.warning').innerText()).toMatch(/was: Summer party\s.*now: CANCELLED: Summer party/s);

    await press(party, 'Comments');
    await press(party, 'Write a comment');
    await party.getByRole('textbox').fill('Cancelled, sorry!');
    await expectFitForPhone(page);
    await press(party, 'Send the comment');
    await resultOf(party, 'Sent.');
    expect(harness.feed()[0].comments).toMatchObject([{ text: 'Cancelled, sorry!' }]);

    await press(fair, 'Publish again');
    await resultOf(fair, 'published again');
    await harness.minute();
    await appearsByItself(fair.getByRole('button', { name: 'Approve' }));
    expect(harness.feed()).toHaveLength(2);

    harness.forum.edit(posts[0].id, { title: 'Summer party, moved to the hall on Sunday' });
    for (let n = 0; n < 3; n++) await harness.after(DAY);
    await appearsByItself(party.locator('.warning', { hasText: 'moved to the hall' }));
    await press(party, 'Leave it as it is');
    await resultOf(party, 'Left as it is.');
    expect(await party.locator('.warning').count()).toBe(0);
  });

  test('shows the profile with the coming posts above the live ones, the newest first', async () => {
    const { harness, url } = await openConsole(rule({ delay: '5m' }));
    for (const title of ['Old', 'New']) harness.photoPost({ title });
    await harness.minute(7);
    const [last] = ['Last', 'Next'].map((title) => harness.photoPost({ title }));
    await harness.minute();
    await edit(harness, last, { at: Date.parse('2026-06-08T18:00Z') });
    const page = await visit(`${url}/jobs?tab=grid`, width);
    const drawn = () =>
      page
        .locator('.tile img')
        .evaluateAll((all) => all.filter(({ naturalWidth }) => naturalWidth).map(({ alt }) => alt));
    await expect.poll(drawn, { timeout: 30_000 }).toEqual(['Last', 'Next', 'New', 'Old']);
    expect(await page.locator('.when').allTextContents()).toEqual(['8 Jun, 18:00', '1 Jun, 12:13']);
    const [first, , third, fourth] = await page
      .locator('.tile')
      .evaluateAll((all) => all.map((tile) => tile.offsetTop));
    expect([third === first, fourth > first]).toEqual([true, true]);
    await expectFitForPhone(page);

    await harness.minute(6);
    await appearsByItself(page.getByRole('link', { name: 'Next, live since' }));
    await expect.poll(drawn, { timeout: 30_000 }).toEqual(['Last', 'Next', 'New', 'Old']);
  });

  test('shows the profile with what was posted by hand, and without what was deleted by hand', async () => {
    const { harness, url } = await openConsole();
    const { instagram } = harness;
    for (const title of ['Kept', 'Deleted']) harness.photoPost({ title });
    await harness.minute();
    const [{ slides }, deleted] = harness.feed();
    instagram.removeByHand(deleted.id);
    await harness.after(HOUR);
    const byHand = (caption, fields) => instagram.postManually(harness.account().id, { caption, ...fields });
    const { permalink } = byHand('<b>By hand</b>\nMore words', { slides });
    byHand('A reel', { type: 'VIDEO', slides: [{ kind: 'video', cover: slides[0] }], timestamp: 1000 });
    await harness.after(HOUR);
    const page = await visit(`${url}/jobs?tab=grid`, width);
    const titles = () => page.locator('.tile').evaluateAll((all) => all.map((tile) => tile.ariaLabel.split(',')[0]));
    expect(await titles()).toEqual(['<b>By hand</b>', 'Kept', 'A reel']);
    expect(await page.locator('.tile').first().getAttribute('href')).toBe(permalink);
    await page.waitForFunction(() => [...document.images].filter(({ naturalWidth }) => naturalWidth).length === 3);
    await expectFitForPhone(page);

    const callCount = instagram.calls.length;
    await page.reload();
    expect(instagram.calls).toHaveLength(callCount);
    instagram.switches.listUnreadable = true;
    harness.clock.advance(5 * MINUTE);
    await appearsByItself(page.getByText('Instagram’s list cannot be read'));
    expect(await titles()).toEqual(['Deleted', 'Kept']);
  });
});
