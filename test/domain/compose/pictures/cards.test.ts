import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { drawText } from '../../../../lambdas/domain/compose/pictures/draw-text.ts';
import { contrastRatio, createPalette, tintBackground } from '../../../../lambdas/domain/compose/pictures/palette.ts';
import { BUNDLED_FONTS } from '../../../../lambdas/domain/compose/pictures/register-fonts.ts';
import { BridgeError } from '../../../../lambdas/domain/errors.ts';
import {
  BLUE,
  cutOut,
  expectColour,
  expectValidForInstagram,
  find,
  permanentError,
  png,
  RED,
  sizeOf,
  WHITE,
} from './pixels.ts';
import { createRenderer, draw, drawOne } from './render-case.ts';

const style = { background: '#1428a0', color: '#ffffff' };
const renderer = createRenderer();
const LAO = 'node_modules/@expo-google-fonts/noto-sans-lao/400Regular/NotoSansLao_400Regular.ttf';

const folder = mkdtempSync(join(tmpdir(), 'bridge-brand-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

describe('a card', () => {
  it.each([
    ['Walnut', 'left'],
    ['Верстак', 'left'],
    ['Σκαμνί', 'left'],
    ['木の器', 'left'],
    ['طاولة', 'right'],
    ['שולחן', 'right'],
    ['Pi می‌خواهم', 'right'],
  ])('aligns %s to the %s', async (title, side) => {
    const jpeg = await drawOne({ title, author: '', forum: '' }, { style, renderer });
    expect(await sizeOf(jpeg)).toEqual([1080, 1350]);
    await expectColour(jpeg, 5, 1340, BLUE);
    const { count, left, right } = await find(jpeg, WHITE);
    expect(count).toBeGreaterThan(5000);
    expect(left < 1080 - right ? 'left' : 'right').toBe(side);
  });

  it('has emoji in colour', async () => {
    const jpeg = await drawOne({ title: '🟥' }, { style, renderer });
    expect((await find(jpeg, [244, 67, 54])).count).toBeGreaterThan(5000);
  });

  it('shows markup as text', async () => {
    const jpeg = await drawOne({ title: '<span color="#c83c32">A & B</span>' }, { style, renderer });
    expect((await find(jpeg, RED)).count).toBe(0);
  });

  it.each([{ title: 'அஆ all' }, { text: 'Say அஆ' }, { author: 'அஆ' }, { forum: 'அஆ' }])(
    'is refused for letters that no font has, in %o',
    async (words) => {
      await expect(drawOne(words, { renderer })).rejects.toMatchObject(permanentError(/: அ ஆ\. .*brand\.fonts/));
    },
  );

  it('drops a symbol that no font has from the excerpt, and makes decorative letters plain', async () => {
    const [odd, usual] = await draw({ slides: [{ text: 'A ⌬ 𝐫𝐢𝐧𝐠\0' }, { text: 'A ring' }], renderer });
    expect(odd?.equals(usual ?? Buffer.of())).toBe(true);
  });

  it("uses none of the machine's fonts", async () => {
    const drawInFamily = async (family: string) => {
      const fonts = [{ family, files: [] }, ...BUNDLED_FONTS];
      return (await drawText('Walnut', { fonts, size: 40, colour: '#000000' }, 900)).data.toString('base64');
    };
    for (const family of ['DejaVu Serif', 'Liberation Serif', 'Times New Roman']) {
      expect((await drawInFamily(family)) === (await drawInFamily('Noto Sans'))).toBe(true);
    }
  });

  it('keeps any text inside its margins, and inside what the profile grid shows unless the card is wide', async () => {
    const pieces = [
      'walnut ',
      'W'.repeat(30),
      'می‌خواهم ',
      '木の器',
      '👩🏽‍🚀',
      '\n',
      '<&>',
      '\u202e',
      '\u0301',
      '\ud83d',
      '\u200d',
    ];
    const words = fc.array(fc.constantFrom(...pieces), { maxLength: 80, size: 'max' }).map((all) => all.join(''));
    const card = fc.record({ title: words, text: words, author: words, forum: words });
    const property = fc.asyncProperty(card, fc.integer({ min: 40, max: 140 }), async (cover, tall) => {
      const [jpeg = Buffer.of()] = await draw({ slides: [cover, await png(100, tall)], style, renderer });
      await expectValidForInstagram(jpeg);
      const [, height] = await sizeOf(jpeg);
      const textBounds = await find(jpeg, WHITE, { tolerance: 70 });
      expect(Math.max(540 - textBounds.left, textBounds.right - 540)).toBeLessThan(
        height < 1080 ? 500 : (height * 3) / 8 - 10,
      );
      expect(Math.min(textBounds.top, height - textBounds.bottom)).toBeGreaterThan(20);
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });

  it('is legible in any colours', () => {
    const colour = fc.nat(0xffffff).map((value) => `#${value.toString(16).padStart(6, '0')}`);
    const property = fc.property(colour, fc.option(colour, { nil: undefined }), colour, (background, text, accent) => {
      const palette = createPalette(background, text);
      for (const backdrop of [background, tintBackground(palette, accent)]) {
        expect(
          Math.min(contrastRatio(palette.text, backdrop), contrastRatio(palette.secondaryText, backdrop)),
        ).toBeGreaterThanOrEqual(4.5);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("the forum's logo", () => {
  it('is on cards, and not on photos', async () => {
    const slides = [{}, await png(400, 500, WHITE)];
    const counts = (await draw({ slides, logo: await cutOut(RED) })).map(async (jpeg) => (await find(jpeg, RED)).count);
    expect((await Promise.all(counts)).map((count) => count > 5000)).toEqual([true, false]);
  });

  it('is left out if it is SVG or unreadable', async () => {
    const without = await drawOne({});
    for (const logo of [Buffer.from('<svg width="9" height="9"/>'), (await cutOut(RED)).subarray(0, 90)]) {
      expect((await drawOne({}, { logo })).equals(without)).toBe(true);
    }
  });

  it('is downloaded again after a transient error, and then cached', async () => {
    const responses = [undefined, await cutOut(RED)];
    async function* download() {
      const bytes = responses.shift();
      if (!bytes) throw new BridgeError('transient', 'The forum is down.');
      yield bytes;
    }
    const renderCase = { renderer: createRenderer(), download };
    const hasLogo = async () => (await find(await drawOne({}, renderCase), RED)).count > 0;
    expect([await hasLogo(), await hasLogo(), await hasLogo()]).toEqual([false, true, true]);
  });
});

describe('the brand', () => {
  it('puts its own logo and the code on a photo', async () => {
    writeFileSync(join(folder, 'logo.png'), await cutOut(RED));
    const branded = createRenderer({ logo: 'logo.png', stampCode: true, color: '#1428a0' }, folder);
    const jpeg = await drawOne(await png(400, 500, [0, 0, 0]), { renderer: branded });
    const [logo, stamp] = await Promise.all([find(jpeg, RED), find(jpeg, BLUE)]);
    expect([logo.count > 2000, logo.right < 540, logo.top > 1150]).toEqual([true, true, true]);
    expect([stamp.count > 2000, stamp.left > 540, stamp.top > 1150]).toEqual([true, true, true]);
    const region = { left: stamp.left, top: stamp.top, width: stamp.right - stamp.left, height: 40 };
    expect((await find(jpeg, WHITE, { region })).count).toBeGreaterThan(300);
  });

  it('draws another script with a font from brand.fonts', async () => {
    copyFileSync(LAO, join(folder, 'lao.ttf'));
    const words = { title: 'ກກກ', author: '', forum: '' };
    await expect(drawOne(words, { renderer })).rejects.toMatchObject(permanentError(/brand\.fonts/));
    // The boxes drawn for missing glyphs all have the same height, so a taller letter proves that the font was used.
    const lao = { style, renderer: createRenderer({ fonts: ['lao.ttf'] }, folder) };
    const heightOf = async (title: string) => {
      const { top, bottom } = await find(await drawOne({ ...words, title }, lao), WHITE);
      return bottom - top;
    };
    expect(await heightOf('ໄໄໄ')).toBeGreaterThan((await heightOf('ກກກ')) + 20);
  });

  it('says which of its files is missing or of the wrong kind', async () => {
    for (const name of ['logo.svg', 'broken.ttf', 'broken.png']) writeFileSync(join(folder, name), 'not that');
    expect(() => createRenderer({ logo: 'absent.png' }, folder)).toThrow(
      /brand\.logo names absent\.png, but there is no/,
    );
    expect(() => createRenderer({ logo: 'logo.svg' }, folder)).toThrow(/takes only \.png/);
    const card = (brand: Parameters<typeof createRenderer>[0]) =>
      drawOne({}, { renderer: createRenderer(brand, folder) });
    await expect(card({ fonts: ['broken.ttf'] })).rejects.toMatchObject(permanentError(/broken\.ttf in brand\.fonts/));
    await expect(card({ logo: 'broken.png' })).rejects.toMatchObject({
      kind: 'account',
      message: expect.stringMatching(/brand\.logo is in an unknown format/),
    });
  });

  it('does not read its fonts for a photo', async () => {
    writeFileSync(join(folder, 'unread.ttf'), 'not that');
    await expectValidForInstagram(
      await drawOne(await png(9, 9), { renderer: createRenderer({ fonts: ['unread.ttf'] }, folder) }),
    );
  });
});
