import { describe, expect, test } from 'vitest';
import { expectFitForPhone, hasBrowser, openConsole, press, resultOf, useBrowser, visit } from './browser.ts';

useBrowser();

async function openEditor(rule, fields = {}) {
  const { harness, url } = await openConsole({ rules: [{ categories: ['showcase'], approval: true, ...rule }] });
  const post = harness.photoPost({ title: 'Bowls', ...fields });
  await harness.minute();
  const page = await visit(url);
  await press(page, 'Edit or schedule');
  await page.getByLabel('Add hashtags').waitFor();
  return { harness, post, page };
}

describe.skipIf(!hasBrowser)('the small edits in a browser', () => {
  test('are saved and shown, and the story can come back', async () => {
    const { harness, post, page } = await openEditor({ cover: 'card', story: true });
    await page.getByLabel('Add hashtags').fill('wood, oak');
    await page.getByLabel('The first line is the headline').fill('Open day\nAll are welcome.');
    await press(page, 'Alt texts');
    await page.getByLabel('Alt text of slide 2').fill('A walnut bowl');
    await page.locator('[name=fit]').selectOption('crop');
    await page.locator('[name=story]').selectOption('no');
    await expectFitForPhone(page);
    await press(page, 'Save');
    await resultOf(page, 'Saved.');
    await page.getByText('An edit gives slide 2 the alt text “A walnut bowl”.').waitFor();
    expect((await harness.job(post)).edits).toMatchObject({
      hashtags: ['#wood', '#oak'],
      card: { title: 'Open day', text: 'All are welcome.' },
      fit: 'crop',
      noStory: true,
    });

    await press(page, 'Edit or schedule');
    await page.locator('[name=story]').selectOption('yes');
    await press(page, 'Save');
    await page.getByAltText('Story').waitFor();
  });

  test.each([
    [{}, ['fit']],
    [{ cooked: '<p>Only words.</p>' }, ['card']],
  ])('have fields only where they apply (%#)', async (fields, expected) => {
    const { page } = await openEditor({}, fields);
    const found = page.locator('.composer :is([name=card], [name=fit], [name=story])');
    expect(await found.evaluateAll((all) => all.map(({ name }) => name))).toEqual(expected);
  });
});
