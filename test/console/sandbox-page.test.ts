import { tmpdir } from 'node:os';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { spawnCli } from '../cli/cli-harness.ts';
import { createMp4 } from '../features/publish/mp4.ts';
import { hasBrowser, useBrowser, visit } from './browser.ts';

useBrowser();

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
  await postButton(page).click();
  await page.locator('#forum output:not(:empty)').waitFor();
}

// The tests share one demo, and the last one stops it.
describe.skipIf(!hasBrowser)('the sandbox page in a browser', () => {
  let demo: ReturnType<typeof spawnCli>;
  let url: string;
  beforeAll(async () => {
    demo = spawnCli(tmpdir(), ['run', '--port', '0']);
    url = await demo.url();
  });
  afterAll(() => demo.stop());

  async function open(width = 1280) {
    const page = await visit(url, width);
    page.setDefaultTimeout(80_000);
    return page;
  }

  function sendForm(fields) {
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

    async function reply(text) {
      await thread.getByLabel('Your reply').fill(text);
      await thread.getByRole('button', { name: 'Reply' }).click();
    }
    await reply('approve');
    await thread.getByText('Body is too short').waitFor();
    await reply('caption: Our <b>own</b> words');
    await thread.locator('.from-bridge', { hasText: 'Our <b>own</b> words' }).waitFor();
    await thread.getByRole('button', { name: 'approve this' }).click();
    await thread.getByRole('button', { name: 'Reply' }).dblclick();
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
    await thread.getByRole('button', { name: 'Reply' }).click();
    await feedPost(page, 'A short film').getByText('Reel', { exact: true }).waitFor();
    await page.waitForFunction(() => document.querySelector('#feed video').videoWidth > 0);
  });

  test('a double click makes one post, and text alone becomes a card without its Markdown or spoilers', async () => {
    const page = await open();
    const text =
      'A **bold** [b]plan[/b] :tada:\n\nIt was [spoiler]the butler[/spoiler] again.\n\n[spoiler]\nThe end\n[/spoiler]';
    await fillIn(page, { title: 'Only words', text });
    await postButton(page).dblclick();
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
    const page = await open();
    await feedPost(page, 'One of many').nth(21).waitFor();
    const notice = page.getByText('The bridge has stopped.');
    expect(await notice.isVisible()).toBe(false);
    await demo.stop();
    await notice.waitFor();
    expect(await page.locator('form:not([inert])').count()).toBe(0);
  });
});
