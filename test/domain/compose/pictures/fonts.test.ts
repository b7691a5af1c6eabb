import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ARCHITECTURES, DIST } from '../../../../infra/dist.ts';
import { drawText } from '../../../../lambdas/domain/compose/pictures/draw-text.ts';
import { FontCoverage } from '../../../../lambdas/domain/compose/pictures/font-coverage.ts';
import { drawOne } from './render-case.ts';
import { SENTENCES } from './sentences.ts';

const coverage = await FontCoverage.load([]);

it.each(Object.entries(SENTENCES))('draws a sentence in %s', async (locale, sentence) => {
  expect(coverage.toDrawableText(sentence, 'the title')).toBe(sentence.normalize('NFC'));
  const style = { fonts: coverage.chooseFonts(sentence, locale), size: 40, colour: '#000000' };
  expect((await drawText(sentence, style, 900)).width).toBeGreaterThan(200);
});

it.each([
  ['Walnut', 'ja', []],
  ['直角', 'ja', ['JP']],
  ['直角', 'ko', ['KR']],
  ['直角', 'zh_CN', ['SC']],
  ['直角', 'zh_TW', ['TC']],
  ['直角に切る', 'zh_CN', ['JP']],
  ['直角으로', 'en', ['KR']],
  [SENTENCES.zh_CN, 'en', ['SC']],
  [SENTENCES.zh_CN, 'ja', ['SC']],
  [SENTENCES.zh_TW, 'en', ['TC']],
])('loads only the fonts that %s needs on a forum in %s', (text, locale, names) => {
  const families = coverage.chooseFonts(text, locale).map(({ family }) => family);
  expect(families).toEqual(['Noto Sans', ...names.map((name) => `Noto Sans ${name}`)]);
});

it('draws the same characters in the forms of the locale', async () => {
  const cards = ['ja', 'zh_CN', 'zh_TW'].map((locale) => drawOne({ title: '直骨' }, { style: { locale } }));
  expect(new Set((await Promise.all(cards)).map((jpeg) => jpeg.toString('base64'))).size).toBe(3);
});

it.each(ARCHITECTURES)('keeps the %s publisher under 120 MB unzipped', (architecture) => {
  const sizes = [DIST.bundle('publisher'), DIST.sharp(architecture), DIST.fonts].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => statSync(join(folder, name)).size),
  );
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(120e6);
});
