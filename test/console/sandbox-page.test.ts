import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadWording, TRANSLATIONS } from '../../lambdas/domain/language/load-wording.ts';
import { MINUTE } from '../../lambdas/domain/time.ts';
import { DEMO_LANGUAGES } from '../../sandbox/demo/samples.ts';
import { createMp4 } from '../features/publish/mp4.ts';
import { hasBrowser, useBrowser, visit } from './browser.ts';
import { startTour } from './tour.ts';

useBrowser();

let tour: Awaited<ReturnType<typeof startTour>>;

/** Lets the bridge work, and then moves the pages' clocks to their next update. */
async function runBridge(pages, duration?) {
  await tour.runFor(duration);
  for (const page of [pages].flat()) await page.clock.fastForward(1000);
}

/** Clicks a button that sends something, and lets the bridge act on that. */
async function send(button, click = 'click') {
  const page = button.page();
  await Promise.all([page.waitForResponse((response) => response.request().method() === 'POST'), button[click]()]);
  await runBridge(page);
}

const feedPost = (page, text) => page.locator('#feed .post', { hasText: text });
const row = (page, title) => page.locator('#posts li', { hasText: title });
const postButton = (page) => page.getByRole('button', { name: 'Post to the forum' });
const file = (name, buffer) => ({ name, mimeType: 'application/octet-stream', buffer });
const picture = (width, height, red = 0) =>
  sharp({ create: { width, height, channels: 3, background: { r: red, g: 120, b: 200 } } }).jpeg();

async function fillIn(page, { title, text = '', category = 'showcase', files = [] }) {
  await page.getByLabel('Title').fill(title);
  await page.locator('#forum textarea').fill(text);
  await page.getByLabel('Category').selectOption(category);
  await page.getByLabel('Pictures or a video').setInputFiles(files);
}

async function post(page, fields) {
  await fillIn(page, fields);
  await send(postButton(page));
  await page.locator('#forum output:not(:empty)').waitFor();
}

const threadOf = (page, title) => page.locator('.thread', { has: page.locator('> summary', { hasText: title }) });
const replyButton = (thread) => thread.getByRole('button', { name: 'Reply', exact: true });
const suggestionsOf = (thread) => thread.locator('.suggestions button').allTextContents();
const topOf = async (locator) => (await locator.boundingBox()).y;

async function reply(thread, text) {
  await thread.getByLabel('Your reply').fill(text);
  await send(replyButton(thread));
}

/** Whether all of the element is on the screen, with nothing over it and no box that cuts it off. */
const isInView = (locator) =>
  locator.evaluate((element) => {
    const { left, width, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(left + width / 2, y)));
  });

const WIDTHS = [1280, 360];
const soon = { timeout: 30_000 };

// The tests share one tour, and the last one stops it.
describe.skipIf(!hasBrowser)('the sandbox page in a browser', () => {
  beforeAll(async () => {
    tour = await startTour();
  });
  afterAll(() => tour.stop());

  const open = (width = 1280) => visit(tour.url, width);

  function sendForm(fields) {
    const { url } = tour;
    const body = new FormData();
    for (const [name, value] of Object.entries({ text: '', category: 'showcase', ...fields })) body.set(name, value);
    return fetch(`${url}/sandbox/posts`, { method: 'POST', body, headers: { origin: url }, redirect: 'manual' });
  }

  test('says what the bridge does, and publishes a sample only once the moderator approves it', async () => {
    const page = await open();
    expect(await page.locator('h1').textContent()).toMatch(/publishes the Discourse posts .* to Instagram/);
    const thread = page.locator('.thread', { hasText: 'My first night under the stars' });
    await page.waitForFunction(() => document.querySelector('.thread img')?.naturalWidth === 1080);
    await feedPost(page, 'Three days around the lakes').waitFor();
    expect(await page.locator('#feed .post').count()).toBe(4);
    expect(await row(page, 'Budget for').textContent()).toContain('private');

    expect(await isInView(thread.locator('blockquote'))).toBe(true);
    expect(await isInView(thread.locator('.poll'))).toBe(true);

    await reply(thread, 'caption: Our <b>own</b> words');
    await thread.locator('.from-bridge', { hasText: 'Our <b>own</b> words' }).waitFor();
    await thread.getByRole('button', { name: 'approve this' }).click();
    await send(replyButton(thread), 'dblclick');
    await thread.locator('a[href^="#media-"]').first().click();
    expect(await page.locator('.post:target .caption').textContent()).toBe('Our <b>own</b> words');
    expect(await thread.locator('.from-you').count()).toBe(2);
  });

  test('an MP4 plays in its review message, and becomes a reel', async () => {
    const page = await open();
    await post(page, { title: 'A short film', category: 'photos', files: [file('Film.MP4', await createMp4())] });
    await page.waitForFunction(() => document.querySelector('.thread video')?.videoWidth > 0);
    const thread = page.locator('.thread', { hasText: 'A short film' });
    await thread.getByRole('button', { name: 'approve this' }).click();
    await send(replyButton(thread));
    await thread.getByText('Approved by').waitFor();
    await runBridge(page, MINUTE / 2);
    await feedPost(page, 'A short film').getByText('Reel', { exact: true }).waitFor();
    await page.waitForFunction(() => document.querySelector('#feed video').videoWidth > 0);
  });

  test.each(WIDTHS)('at %i px a link leads to its own thread, where one tap decides', async (width) => {
    const [wanted, newer] = [`Wanted at ${width}`, `Newer at ${width}`];
    const page = await open(width);
    const files = await Promise.all(
      [0, 1, 2, 3, 4, 5].map(async (n) => file(`${n}.jpg`, await picture(400, 500, width / 10 + n).toBuffer())),
    );
    await post(page, { title: wanted, text: 'Six views of the hut.', category: 'photos', files });
    const [thread, other] = [threadOf(page, wanted), threadOf(page, newer)];
    await thread.waitFor();
    await sendForm({ title: newer, text: `The hut has ${width} shingles.`, category: 'photos' });
    await runBridge(page);
    await other.waitFor();

    await thread.locator('> summary').click();
    await row(page, wanted).getByRole('link', { name: 'Read the message' }).click();
    for (const part of ['> summary', '.thumbnails', 'blockquote', '.poll'])
      await expect.poll(() => isInView(thread.locator(part)), { ...soon, message: part }).toBe(true);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);

    await reply(thread, 'ok');
    await thread.getByText(/Body is too short \(minimum is 10 characters\)\. .* the poll above/).waitFor();
    const field = thread.getByLabel('Your reply');
    await thread.getByRole('button', { name: 'approve this' }).click();
    expect(await field.inputValue()).toBe('ok\napprove this');
    await field.clear();
    for (const name of ['reject this', 'caption:']) await thread.getByRole('button', { name }).click();
    expect(await field.inputValue()).toBe('caption: ');

    await send(thread.getByRole('button', { name: '✅ Publish it' }));
    await send(other.getByRole('button', { name: 'Do not publish it' }));
    await feedPost(page, wanted).waitFor();
    await expect.poll(() => suggestionsOf(thread), soon).toContain('unpublish this');
    expect(await suggestionsOf(thread)).not.toContain('approve this');
    await expect.poll(() => suggestionsOf(other), soon).toEqual(['retry this']);
    expect(await thread.locator('output').textContent()).toBe('');
    expect(await other.locator('.badge').textContent()).toBe('rejected');
    expect(await row(page, newer).locator('.badge').textContent()).toBe('rejected');
    await reply(other, 'ok');
    expect(await other.locator('output.error').textContent()).not.toContain('poll');
    await other.getByRole('button', { name: '✅ Publish it' }).click();
    await other.getByText('The bridge is not reading that poll now.').waitFor();
  });

  test.each([
    [1280, 'Add an event', /📅 Saturday.*\n📍 The lower trailhead/],
    [360, 'Add a poll', /○ The north ridge/],
  ])('at %i px “%s” keeps the text, and both are cooked as on Discourse', async (width, name, added) => {
    const page = await open(width);
    await fillIn(page, { title: name, text: 'Book by [date=2031-03-09 time=18:00:00 timezone="UTC"].' });
    await page.getByRole('button', { name }).click();
    await send(postButton(page));
    const caption = await feedPost(page, name).locator('.caption').textContent();
    expect(caption).toMatch(added);
    expect(caption).toMatch(/Book by Sunday, March 9, 2031, 6:00\sPM/);
  });

  test.each([
    [1280, 'Sunrise from the north ridge'],
    [360, 'Trail day'],
  ])('at %i px a follower’s comment reaches the moderator, whose answer goes back', async (width, title) => {
    const page = await open(width);
    const [live, thread] = [feedPost(page, title), threadOf(page, title)];
    await live.getByLabel('Comment as a follower').fill('Is it <b>far</b>?');
    await send(live.getByRole('button', { name: 'Send' }));
    await live.getByRole('link', { name: 'Answer as the moderator' }).click();
    await expect.poll(() => isInView(thread.getByText('Is it <b>far</b>?')), soon).toBe(true);
    await thread.getByRole('button', { name: /^reply 1:/ }).click();
    await page.keyboard.type('About two hours.');
    expect(await thread.getByLabel('Your reply').inputValue()).toBe('reply 1: About two hours.');
    await send(replyButton(thread));
    await live.locator('.comment', { hasText: 'About two hours.' }).waitFor();
    await live.getByLabel('Comment as a follower').fill('Thank you');
    await send(live.getByRole('button', { name: 'Send' }));
    await live.getByText('once an hour').waitFor();
  });

  test('the bridge asks in the chosen language, and understands the replies that are suggested in it', async () => {
    const page = await open(360);
    expect(DEMO_LANGUAGES).toEqual(Object.keys(TRANSLATIONS));
    async function choose(label) {
      await page.getByLabel('The forum’s language').selectOption({ label });
      await send(page.getByRole('button', { name: 'Try this language' }));
    }
    await choose('日本語');
    const thread = threadOf(page, '湖畔の静かな朝');
    const { say } = await loadWording('ja');
    await thread.getByRole('button', { name: say('pollApprove') }).waitFor();
    await thread
      .locator('.suggestions')
      .getByRole('button', { name: say('APPROVE') })
      .click();
    await send(replyButton(thread));
    await feedPost(page, '湖畔の静かな朝').waitFor();
    await choose('English');
    await threadOf(page, 'A quiet morning').getByRole('button', { name: '✅ Publish it' }).waitFor();
  });

  test('a thirteenth thread removes and moves nothing, and “open its message” leads to that message', async () => {
    const pages = await Promise.all(WIDTHS.map((width) => open(width)));
    const fields = pages.map((page) => threadOf(page, 'My first night').getByLabel('Your reply'));
    for (const field of fields) await field.fill('A draft');
    // Safari does not keep the scroll position by itself.
    for (const page of pages) await page.evaluate(() => document.body.style.setProperty('overflow-anchor', 'none'));
    const tops = await Promise.all(fields.map(topOf));
    for (let count = (await pages[0].locator('.thread').count()) + 1; count <= 13; count++)
      await sendForm({ title: `Thread ${count}.`, text: `It is number ${count}.`, category: 'photos' });
    await runBridge(pages);
    for (const [index, page] of pages.entries()) {
      await page.locator('.thread').nth(12).waitFor();
      expect(Math.abs((await topOf(fields[index])) - tops[index])).toBeLessThan(2);
      await page.keyboard.type(' goes on');
      expect(await fields[index].inputValue()).toBe('A draft goes on');
    }

    await reply(threadOf(pages[0], 'My first night'), '@bridge show the queue');
    await runBridge(pages, 0);
    for (const page of pages) {
      const link = page.locator('.message li', { hasText: 'A quiet morning' }).getByText('open its message');
      await link.waitFor({ state: 'attached' });
      await page.reload();
      await link.click();
      await expect.poll(() => isInView(threadOf(page, 'A quiet morning').locator('.poll')), soon).toBe(true);
    }
  });

  test('a double click makes one post, and text alone becomes a card without its Markdown or spoilers', async () => {
    const page = await open();
    const text =
      'A **bold** [b]plan[/b] :tada:\n\nIt was [spoiler]the butler[/spoiler] again.\n\n[spoiler]\nThe end\n[/spoiler]';
    await fillIn(page, { title: 'Only words', text });
    await send(postButton(page), 'dblclick');
    const caption = await feedPost(page, 'Only words').locator('.caption').textContent();
    expect(caption).toContain('A bold plan 🎉');
    expect(caption).not.toMatch(/butler|The end|spoiler/);
    expect(await feedPost(page, 'Only words').locator('img').getAttribute('alt')).toContain('Only words');
    expect(await row(page, 'Only words').count()).toBe(1);

    await Promise.all([1, 2].map(() => sendForm({ title: 'Sent twice', text: 'Without scripts.', category: 'chat' })));
    await page.reload();
    expect(await row(page, 'Sent twice').count()).toBe(1);
  });

  test('the notes say that an icon, or two of 12 photos, were left out', async () => {
    const page = await open();
    const photos = Array.from({ length: 12 }, async (_, n) =>
      file(`${n}.jpg`, await picture(380, 200, n * 20).toBuffer()),
    );
    const icon = await picture(64, 64).toBuffer();
    await sendForm({ title: 'An icon', text: 'This is our new badge.', files: new File([icon], 'icon.jpg') });
    await post(page, { title: 'Twelve photos', files: await Promise.all(photos) });
    await feedPost(page, 'Twelve photos').getByText('1 of 10').waitFor();
    await row(page, 'Twelve photos').getByText('2 photos were left out').waitFor();
    await row(page, 'An icon').getByText('under 320 px wide').waitFor();
  });

  test('a file that is no picture, or an empty post, is refused and the form keeps its text', async () => {
    const page = await open();
    await post(page, { title: 'My notes', text: 'Kept', files: [file('notes.jpg', Buffer.from('no picture'))] });
    await page.getByText('"notes.jpg" cannot be read').waitFor();
    expect(await page.locator('#forum textarea').inputValue()).toBe('Kept');
    await post(page, { title: 'My notes' });
    await page.getByText('Write some text').waitFor();
    expect(await row(page, 'My notes').count()).toBe(0);
  });

  test('on a phone the feed is one tap away, and a carousel keeps its slide when a post arrives', async () => {
    const page = await open(360);
    await page.getByRole('link', { name: 'Instagram', exact: true }).click();
    expect((await page.locator('#feed').boundingBox()).y).toBeLessThan(200);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

    const carousel = feedPost(page, 'Three days around the lakes');
    for (const count of ['2 of 3', '3 of 3']) {
      await carousel.getByRole('button', { name: 'Next slide' }).click();
      await carousel.getByText(count).waitFor();
    }
    expect(await carousel.getByRole('button', { name: 'Next slide' }).isDisabled()).toBe(true);
    await sendForm({ title: 'A newer post', sample: 'on' });
    await runBridge(page);
    await feedPost(page, 'A newer post').waitFor();
    expect(
      await carousel.locator('.slides').evaluate((slides) => Math.round(slides.scrollLeft / slides.clientWidth)),
    ).toBe(2);
    await carousel.getByRole('button', { name: 'Previous slide' }).click();
    await carousel.getByText('2 of 3').waitFor();
  });

  test('22 more posts all go out, and the page says when the program has stopped', async () => {
    const files = new File([await picture(380, 200).toBuffer()], 'photo.jpg');
    for (let number = 1; number <= 22; number++) await sendForm({ title: `One of many, number ${number}`, files });
    await tour.runFor();
    const page = await open();
    await feedPost(page, 'One of many').nth(21).waitFor();
    const notice = page.getByText('The bridge has stopped.');
    expect(await notice.isVisible()).toBe(false);
    await tour.stop();
    await page.clock.fastForward(1000);
    await notice.waitFor();
    expect(await page.locator('form:not([inert])').count()).toBe(0);
  });
});
