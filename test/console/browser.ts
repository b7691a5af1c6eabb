import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';
import { beforeAll, expect, onTestFinished } from 'vitest';
import { serveWeb } from '../../console/server.ts';
import { lightboxImage } from '../../sandbox/forum/forum.ts';
import { createHarness } from '../harness.ts';

// The headless shell has no windows or toolbars, so it opens a page with far less work.
const executablePath = [
  process.env.CHROMIUM,
  ...['chromium-headless-shell', 'chromium', 'google-chrome'].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  ),
].find((path) => path && existsSync(path));
if (!executablePath)
  console.warn('The console’s browser tests are skipped: put chromium on PATH, or name it in CHROMIUM.');
const args = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--disable-gpu',
  '--disable-software-rasterizer',
];
// The renderer points this process at its own fonts, with which a browser draws no text.
const { FONTCONFIG_FILE: _, ...env } = process.env;
export const hasBrowser = executablePath !== undefined;

let browser: Browser;
/** Each new page starts a process, so tests take turns on the same pages. */
let idlePages: Page[];

/** Starts one browser for the calling file's tests. */
export function useBrowser(): void {
  if (!executablePath) return;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args, env });
    idlePages = [];
    return () => browser.close();
  });
}

export async function openConsole(options?) {
  const harness = await createHarness(options);
  const web = await serveWeb({ deps: harness.deps }, 0);
  onTestFinished(web.close);
  return { harness, url: web.url };
}

async function createPage(): Promise<Page> {
  const page = await browser.newPage({ reducedMotion: 'reduce' });
  await page.clock.install();
  return page;
}

/** The page's clock runs as usual, and a test can also move it forward. An error in the page's script fails the test. */
export async function visit(url, width = 320) {
  const page = idlePages.pop() ?? (await createPage());
  await page.setViewportSize({ width, height: 900 });
  const errors = [];
  const noteError = (error) => errors.push(error);
  page.on('pageerror', noteError);
  onTestFinished(async () => {
    page.off('pageerror', noteError);
    await Promise.all([page.unrouteAll({ behavior: 'ignoreErrors' }), page.clock.resume()]);
    idlePages.push(page);
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Skips the moment in which the page ignores clicks. */
export async function press(scope, name) {
  await (scope.page?.() ?? scope).clock.fastForward(1000);
  await scope
    .getByRole('button', { name })
    .or(scope.locator('summary', { hasText: name }))
    .first()
    .click();
}

export const damagedPhoto = ({ forum }) =>
  lightboxImage(forum.addUpload({ bytes: Buffer.from('no picture'), extension: 'jpg', width: 400, height: 300 }));

export const picturesLoad = (page) =>
  page.waitForFunction(() => document.querySelector('.strip img')?.naturalWidth > 0);
export const titlesOn = (page) => page.locator('h3').allTextContents();
export const cardOf = (page, title) =>
  page.locator('.job', { has: page.getByRole('heading', { name: title, exact: true }) });
export const resultOf = (scope, text) => scope.locator('.result', { hasText: text }).waitFor();

/** Moves the page's clock forward until the page has updated itself to show `locator`. */
export const appearsByItself = (locator) =>
  expect
    .poll(
      () =>
        locator
          .page()
          .clock.fastForward(20_000)
          .then(() => locator.count()),
      { timeout: 30_000, interval: 100 },
    )
    .toBeGreaterThan(0);

/** Nothing is wider than the page, the tabs fit, each control is 44 px each way, and no job id shows. */
export async function expectFitForPhone(page) {
  const problems = await page.evaluate(() => {
    const controls = [...document.querySelectorAll('a, button, summary, textarea, input')]
      .filter((control) => control.checkVisibility())
      .map((control) => (control.type === 'checkbox' ? control.closest('label') : control));
    const boxes = [document.documentElement, ...document.querySelectorAll('.tabs')];
    return [
      ...controls.filter(({ offsetWidth, offsetHeight }) => offsetWidth < 44 || offsetHeight < 44),
      ...boxes.filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth),
    ].map(({ outerHTML }) => outerHTML.slice(0, 100));
  });
  expect(problems).toEqual([]);
  expect(await page.locator('main').textContent()).not.toMatch(/\d{17}-\d/);
}
