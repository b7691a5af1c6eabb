import sharp from 'sharp';
import { request } from 'undici';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { refreshReview } from '../../lambdas/features/operate/refresh-job.ts';
import { lightboxImage, videoPlaceholder } from '../../sandbox/forum/forum.ts';
import { createMp4, sampleVideo } from '../features/publish/mp4.ts';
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

const approval = { rules: [{ categories: ['showcase'], approval: true }] };

async function photo(harness, background, width = 400, height = 300) {
  const bytes = await sharp({ create: { width, height, channels: 3, background } })
    .jpeg()
    .toBuffer();
  return lightboxImage(harness.forum.addUpload({ bytes, extension: 'jpg', width, height }));
}

/** The response to the publishing call is lost, and Instagram cannot be read afterwards. */
async function openWithHeldPost(isLive) {
  const { harness, url } = await openConsole({ accounts: { main: { onDoubt: 'hold' } } });
  const { switches } = harness.instagram;
  switches.publishScript = () => {
    Object.assign(switches, { listUnreadable: true, containersUnreadable: true, publishScript: undefined });
    return { answer: 'dropped', posts: isLive };
  };
  const post = harness.photoPost();
  await harness.minute();
  await harness.after(2 * HOUR);
  return { harness, post, page: await visit(url) };
}

describe.skipIf(!hasBrowser)('approving in a browser', () => {
  test('a review shows its text as text, and after a click its result has the focus and the page stays current', async () => {
    const { harness, url } = await openConsole(approval);
    const title = `<img src=x onerror="document.title='run'"> ${'long'.repeat(40)}`;
    harness.photoPost({ title });
    await harness.minute();

    const page = await visit(url);
    await picturesLoad(page);
    expect(await titlesOn(page)).toEqual([title]);
    await press(page, 'Approve');
    await resultOf(page, 'Approved.');
    expect(await page.locator(':focus').textContent()).toBe('Approved.');
    await expectFitForPhone(page);
    harness.photoPost({ title: 'A newer post' });
    await harness.minute();
    expect(harness.feed()).toHaveLength(1);
    await appearsByItself(cardOf(page, 'A newer post'));
    await appearsByItself(page.locator('.job header .badge.published'));
    expect(await page.locator('.result').count()).toBe(0);
    expect(await page.locator(':focus h3').textContent()).toBe(title);
  });

  test('a double click approves one post, and does not undo a pause', async () => {
    const { harness, url } = await openConsole(approval);
    const posts = [harness.photoPost(), harness.photoPost()];
    await harness.minute();
    const page = await visit(url);
    for (const name of ['Approve', 'Pause']) {
      const button = page.getByRole('button', { name }).first();
      await button.hover();
      const { x, y } = await button.boundingBox();
      await page.mouse.click(x + 20, y + 20);
      await page.waitForTimeout(300);
      await page.mouse.click(x + 20, y + 20);
    }
    await resultOf(page, 'Paused.');
    expect((await harness.deps.ledger.account(harness.account().id)).pausedAt).toBeDefined();
    const jobs = await Promise.all(posts.map((post) => harness.job(post)));
    expect(jobs.map(({ status }) => status.state)).toEqual(['waiting', 'review']);
    expect(jobs[0].history.filter(({ by }) => by)).toHaveLength(1);
  });

  test('a post that its author has edited or deleted is shown as it is now, and is not approved', async () => {
    const { harness, url } = await openConsole(approval);
    const [edited, deleted, refreshed] = ['Edited', 'Deleted', 'Refreshed'].map((title) =>
      harness.photoPost({ title }),
    );
    await harness.minute();
    const page = await visit(url);
    harness.forum.edit(edited.id, { title: 'Cancelled' });
    harness.forum.deletePost(deleted.id);

    await press(cardOf(page, 'Edited'), 'Approve');
    await resultOf(cardOf(page, 'Cancelled'), 'The post has changed');
    expect(await cardOf(page, 'Cancelled').locator('.caption').textContent()).toContain('Cancelled');
    await press(cardOf(page, 'Deleted'), 'Approve');
    await resultOf(cardOf(page, 'Deleted'), 'The post has changed');
    expect(await harness.stateAndReason(edited)).toMatch(/^review/);
    expect(await harness.stateAndReason(deleted)).toMatch(/^skipped/);

    harness.forum.edit(refreshed.id, { title: 'Changed while it was read' });
    await refreshReview(harness.deps, await harness.job(refreshed));
    await appearsByItself(cardOf(page, 'Changed while it was read').getByText('The post has changed'));
    await expectFitForPhone(page);
  });

  test('an emptied second page shows the posts that remain', async () => {
    const { harness, url } = await openConsole(approval);
    const titles = Array.from({ length: 11 }, () => harness.photoPost().topic.title);
    await harness.minute(2);
    const page = await visit(url);
    const first = await titlesOn(page);
    await page.getByRole('link', { name: /Next page/ }).click();
    await page.waitForURL(/after=/);
    expect([...first, ...(await titlesOn(page))]).toEqual(titles);
    await press(page, 'Reject');
    await resultOf(page, 'Rejected.');
    await page.reload();
    expect(await titlesOn(page)).toEqual(first);
  });
});

describe.skipIf(!hasBrowser)('a card in a browser', () => {
  test.each(['waiting', 'failed'])('shows what a %s post would publish after its author’s edit', async (state) => {
    const { harness, url } = await openConsole({ rules: [{ categories: ['showcase'], delay: '1h' }] });
    const post = harness.photoPost({ title: 'First words' });
    await harness.minute();
    harness.instagram.switches.minRatio = 1.5;
    if (state === 'failed') await harness.after(HOUR);
    expect((await harness.job(post)).status.state).toBe(state);
    harness.forum.edit(post.id, { title: 'Second words' });

    const page = await visit(url);
    await page.locator('.caption', { hasText: 'Second words' }).waitFor();
    await page.getByText('Its title is now “Second words”.').waitFor();
    await picturesLoad(page);
    harness.forum.edit(post.id, { title: 'Third words' });
    await appearsByItself(page.locator('.caption', { hasText: 'Third words' }));
    await expectFitForPhone(page);
  });

  test('shows a reel’s cover and the story, which an approval covers too', async () => {
    const rules = [{ categories: ['showcase'], approval: true, cover: 'card', story: true }];
    const { harness, url } = await openConsole({ rules });
    const video = videoPlaceholder(harness.forum.addUpload({ bytes: await createMp4(), extension: 'mp4' }));
    harness.photoPost({ cooked: `<p>Call 0171 555 0100</p>${video}` });
    await harness.minute();
    const page = await visit(url);
    for (const name of ['Cover of the reel', 'Story']) {
      await page.getByAltText(name).scrollIntoViewIfNeeded();
      await expect
        .poll(() => page.getByAltText(name).evaluate((image) => image.naturalWidth), { timeout: 30_000 })
        .toBe(1080);
    }
  });

  test('does not approve beside a half-typed time, and shows what the author changed meanwhile', async () => {
    const { harness, url } = await openConsole({ rules: [{ categories: ['showcase'], approval: true }] });
    const post = harness.photoPost();
    await harness.minute();
    const page = await visit(url);
    harness.forum.edit(post.id, { cooked: `<p>CANCELLED</p>${harness.photo()}` });
    await press(page, 'Edit or schedule');
    await page.locator('[name=at]').pressSequentially('0605');
    await press(page, 'Approve');
    await resultOf(page, 'Save or cancel your edits first.');

    await press(page, 'Cancel');
    await press(page, 'Edit or schedule');
    await page.locator('[name=caption]').fill('My words');
    await press(page, 'Save');
    await resultOf(page, 'The post has changed');
    expect(await page.locator('.warning').innerText()).toMatch(/Added:\s+CANCELLED.*pictures or videos have changed/s);
    await expectFitForPhone(page);
  });

  test('counts five slides, fits a wide photo, plays a video, and names the collaborator', async () => {
    const { harness, url } = await openConsole({
      forum: { userFields: { handle: 'Instagram' } },
      rules: [{ categories: ['showcase'], approval: true, collaborate: true }],
    });
    harness.forum.addUserField({ name: 'Instagram', public: true });
    harness.forum.addUser({ username: 'carol', fields: { Instagram: 'carol.art' } });
    const video = videoPlaceholder(harness.forum.addUpload({ bytes: await createMp4(), extension: 'mp4' }));
    const slides = [
      await photo(harness, 'tomato', 1900, 1000),
      video,
      harness.photo(),
      harness.photo(),
      harness.photo(),
    ];
    harness.photoPost({ username: 'carol', cooked: slides.join('') });
    await harness.minute();

    const page = await visit(url);
    await picturesLoad(page);
    expect(await page.locator('figcaption').allTextContents()).toEqual([1, 2, 3, 4, 5].map((n) => `${n} of 5`));
    const [strip, first] = await Promise.all(
      ['.strip', '.strip img'].map((css) => page.locator(css).first().boundingBox()),
    );
    expect(first.x + first.width).toBeLessThan(strip.x + strip.width);
    await page.getByText('Invited as a collaborator: @carol.art').waitFor();
    await page.waitForFunction(() => document.querySelector('video[controls]').videoWidth > 0);
    expect(await page.locator('video').evaluate(({ seekable }) => seekable.end(0))).toBeGreaterThan(2);
    await press(page, 'Edit or schedule');
    await page.getByText('Keep video 2').waitFor();
    await expectFitForPhone(page);
  });

  test('shows an HEVC video, or says that this browser cannot', async () => {
    const { harness, url } = await openConsole(approval);
    const upload = harness.forum.addUpload({ bytes: sampleVideo('iphone.mov'), extension: 'mov' });
    harness.photoPost({ cooked: videoPlaceholder(upload) });
    await harness.minute();
    const page = await visit(url);
    await page.waitForFunction(
      () =>
        document.querySelector('video')?.videoWidth > 0 || document.body.textContent.includes('cannot show the video'),
    );
    expect(await page.getByRole('button', { name: 'Approve' }).isEnabled()).toBe(true);
  });

  test('says why a picture is left out, and approves the rest', async () => {
    const { harness, url } = await openConsole(approval);
    const post = harness.photoPost({ cooked: damagedPhoto(harness) + harness.photo() });
    await harness.minute();
    const page = await visit(url);
    await page
      .getByText(/An upload was left out\. Picture 1 of 2 is/)
      .first()
      .waitFor();
    await press(page, 'Approve');
    await resultOf(page, 'Approved.');
    await harness.drain();
    expect(harness.published()).toEqual([post.id]);
  });

  test('says why the only picture cannot be drawn, and can be approved only once a card is chosen', async () => {
    const { harness, url } = await openConsole(approval);
    const post = harness.photoPost({ cooked: damagedPhoto(harness) });
    await harness.minute();
    const page = await visit(url);
    await page
      .getByText(/There is no preview\. The picture is/)
      .first()
      .waitFor();
    expect(await page.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);
    await page.locator('[action$="/approve"]').evaluate((form) => form.requestSubmit());
    await resultOf(page, 'It cannot be approved');
    expect(await harness.stateAndReason(post)).toMatch(/^review/);

    await press(page, 'Edit or schedule');
    await page.getByLabel('A card instead of the pictures').fill('My bowl');
    await expectFitForPhone(page);
    await press(page, 'Save');
    await resultOf(page, 'Saved.');
    await press(page, 'Approve');
    await resultOf(page, 'Approved.');
    await harness.drain();
    expect(harness.feed()).toHaveLength(1);
  });
});

describe.skipIf(!hasBrowser)('editing in a browser', () => {
  test('a refused caption stays in its field, and the saved caption, slides and time go out', async () => {
    const { harness, url } = await openConsole({ ...approval, timeZone: 'Europe/Berlin' });
    const cooked = (await photo(harness, 'red')) + (await photo(harness, 'lime')) + (await photo(harness, 'blue'));
    harness.photoPost({ title: 'Three colours', cooked });
    await harness.minute();
    const page = await visit(url);
    await press(page, 'Edit or schedule');
    const caption = page.locator('[name=caption]');
    await caption.fill('#a #b #c #d #e #f');
    await page.getByText('6 of 5 hashtags').waitFor();
    await page.getByLabel('Keep slide 2').uncheck();
    await press(page, 'Move slide 3 up');
    await press(page, 'Move slide 3 up');
    await page.getByLabel('Time (Europe/Berlin)').fill('2026-06-03T18:00');
    await press(page, 'Approve');
    await resultOf(page, 'Save or cancel your edits first.');
    await press(page, 'Save');
    await resultOf(page, 'Remove 1.');
    expect(await caption.inputValue()).toBe('#a #b #c #d #e #f');
    await caption.fill('A better caption');
    await press(page, 'Save');
    await page.getByText('Its chosen time is Wed 3 Jun 2026, 18:00.').waitFor();
    await press(page, 'Approve');
    await resultOf(page, 'Approved.');

    await page.getByRole('link', { name: 'Week' }).click();
    const day = page.locator('section', { hasText: 'Wednesday 3 June' });
    expect(await day.locator('.entry').textContent()).toBe('18:00Three colours');
    await expectFitForPhone(page);
    await day.locator('.entry').click();
    await page.locator('.caption', { hasText: 'A better caption' }).waitFor();
    await harness.after(2 * DAY + 3 * HOUR);
    expect(harness.feed()).toEqual([]);
    await harness.after(HOUR);
    const [published] = harness.feed();
    expect(published.caption).toBe('A better caption');
    const colours = await Promise.all(published.slides.map(({ bytes }) => sharp(bytes).stats()));
    expect(colours.map(({ dominant }) => (dominant.b > dominant.r ? 'blue' : 'red'))).toEqual(['blue', 'red']);
  });

  test('a typed caption survives the author’s edit, and a reset drops it', async () => {
    const { harness, url } = await openConsole(approval);
    const post = harness.photoPost({ cooked: harness.photo() + harness.photo() });
    await harness.minute();
    const page = await visit(url);
    await press(page, 'Edit or schedule');
    await page.locator('[name=caption]').fill('My words');
    await page.getByLabel('Keep slide 1').uncheck();
    harness.forum.edit(post.id, { title: 'Their words' });
    await press(page, 'Save');
    await resultOf(page, 'The post has changed');
    expect(await page.locator('[name=caption]').inputValue()).toBe('My words');
    await press(page, 'Save');
    await page.locator('.caption', { hasText: 'My words' }).waitFor();
    await press(page, 'Edit or schedule');
    await press(page, 'Reset all edits');
    await page.locator('.caption', { hasText: 'Their words' }).waitFor();
  });
});

describe.skipIf(!hasBrowser)('published posts in a browser', () => {
  test('one of 200 is found by member, title, code, link or date', async () => {
    const { harness, url } = await openConsole();
    const post = harness.photoPost({ title: 'Café at dawn' });
    await harness.minute();
    const job = await harness.job(post);
    for (let postId = 9001; postId < 9200; postId++) {
      const at = harness.clock.now() + DAY + postId;
      const intent = { ...job.status.publication.intent, caption: 'Other' };
      const status = { ...job.status, publication: { intent, at } };
      const other = { postId, topicId: postId, title: 'Other', username: 'bob', status, content: undefined };
      const history = [{ at, state: 'published', reason: { code: 'published' } }];
      await harness.deps.ledger.jobs.save({ ...job, ...other, id: `${job.accountId}-${postId}`, version: 0, history });
    }
    const page = await visit(url);
    async function search(label, text) {
      await page.getByLabel(label, { exact: true }).fill(text);
      await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Search' }).click()]);
      return titlesOn(page);
    }
    const box = 'Member, words, code or link';
    for (const text of ['@Alice', ' dawn  CAFE ', `p${post.id}`, `${job.status.publication.permalink}?igsh=1`])
      expect(await search(box, text)).toEqual(['Café at dawn']);
    expect(await search(box, 'dusk')).toEqual([]);
    await page.getByText('Found no posts.').waitFor();
    await page.getByLabel(box).clear();
    expect(await search('To', '2026-06-01')).toEqual(['Café at dawn']);
    await page.getByText('It went out Mon 1 Jun 2026, 12:01.').waitFor();
    await expectFitForPhone(page);
  });

  test('a post is taken down on both of its accounts, and can be published again after an approval', async () => {
    const { harness, url } = await openConsole({
      accounts: { main: {}, side: {} },
      rules: ['main', 'side'].map((account) => ({ account, categories: ['showcase'] })),
    });
    harness.photoPost();
    await harness.minute();
    const live = () => ['main', 'side'].flatMap((name) => harness.feed(name).filter(({ deleted }) => !deleted));
    expect(live()).toHaveLength(2);
    const page = await visit(url);
    await press(page, 'Take it down');
    await press(page, 'Delete it from every account');
    await resultOf(page, /"main".*"side"/s);
    expect(live()).toEqual([]);
    expect(await page.getByText('See it on Instagram').count()).toBe(0);
    await expectFitForPhone(page);

    await press(page, 'Publish again');
    await resultOf(page, /approve its new preview\.$/);
    await harness.minute();
    await appearsByItself(page.getByRole('button', { name: 'Approve' }));
    expect(live()).toEqual([]);
    await press(page, 'Approve');
    await resultOf(page, 'Approved.');
    await harness.minute();
    expect(live()).toHaveLength(1);
  });
});

describe.skipIf(!hasBrowser)('a held or stopped account in a browser', () => {
  test('an empty Enter does nothing, and each answer can be undone', async () => {
    const { harness, post, page } = await openWithHeldPost(false);
    expect(await page.locator('.account .badge').allTextContents()).toEqual(['held']);
    expect(await page.getByRole('button', { name: 'Pause' }).isEnabled()).toBe(true);
    await page.getByPlaceholder('Its link').press('Enter');
    await expectFitForPhone(page);
    for (const [answer, result, reason] of [
      ['Not live', 'Recorded as not live.', 'Instagram does not confirm this.'],
      ['It is live', 'Recorded as live.', 'found it on Instagram'],
    ]) {
      await press(page, answer);
      await resultOf(page, result);
      expect(await page.locator('.reason').textContent()).toContain(reason);
      await harness.minute();
      await press(page, 'Undo my answer');
      await resultOf(page, 'Undone.');
      expect(await harness.stateAndReason(post)).toMatch(/^held/);
    }
    await page.getByPlaceholder('Its link').fill('https://www.instagram.com/p/ABC/');
    await press(page, 'It is live');
    await page.getByRole('link', { name: 'See it on Instagram' }).waitFor();
    expect(harness.feed()).toEqual([]);
  });

  test('"Not live" is refused once Instagram shows the post', async () => {
    const { harness, page } = await openWithHeldPost(true);
    harness.instagram.switches.listUnreadable = false;
    await press(page, 'Not live');
    await resultOf(page, 'Instagram shows that "Photo 1" was published');
    await harness.after(10 * MINUTE);
    expect(harness.feed()).toHaveLength(1);
  });

  test('Pause and Resume keep their places when the longer badge appears', async () => {
    const { url } = await openConsole();
    const page = await visit(url, 360);
    const placeOfButtons = () => page.locator('.account .buttons').boundingBox();
    const before = await placeOfButtons();
    await press(page, 'Pause');
    await resultOf(page, 'Paused.');
    expect(await placeOfButtons()).toEqual(before);
  });

  test('a stopped account says so, says where to set the token, and can be paused', async () => {
    const { harness, url } = await openConsole();
    harness.instagram.killToken(harness.account().id);
    harness.photoPost();
    await harness.minute(2);
    const page = await visit(url);
    expect(await page.locator('.account .badge').allTextContents()).toEqual(['stopped']);
    expect(await page.locator('.account').textContent()).toContain('ig-bridge secret set INSTAGRAM_TOKEN_MAIN');
    await expectFitForPhone(page);
    await press(page, 'Pause');
    await page.locator('.account .badge.paused').waitFor();
  });
});

test.each([
  ['a form on another site', { origin: 'https://elsewhere.example' }],
  ['a request that hides its origin', {}],
  ['a name that was pointed at this machine', { host: 'elsewhere.example', origin: 'http://elsewhere.example' }],
])('%s cannot drive the console', async (_, headers) => {
  const { harness, url } = await openConsole(approval);
  const post = harness.photoPost();
  await harness.minute();
  const response = await request(`${url}/jobs/${(await harness.job(post)).id}/reject`, { method: 'POST', headers });
  await response.body.dump();
  expect(response.statusCode).toBe(403);
  expect(await harness.stateAndReason(post)).toMatch(/^review/);
});
