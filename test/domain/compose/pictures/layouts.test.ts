import sharp from 'sharp';
import { expect, it } from 'vitest';
import { drawText } from '../../../../lambdas/domain/compose/pictures/draw-text.ts';
import { toSharp } from '../../../../lambdas/domain/compose/pictures/raster.ts';
import { STAMP_FONTS } from '../../../../lambdas/domain/compose/pictures/register-fonts.ts';
import { composeContent } from '../text/compose-input.ts';
import { expectColour, find, png, RED, sizeOf, WHITE } from './pixels.ts';
import { type CardText, createRenderer, draw, drawOne } from './render-case.ts';

const shared = { style: { background: '#14284b', color: '#ffffff' }, renderer: createRenderer() };
const long = 'A walnut bowl that took three tries. '.repeat(5);
const CARDS: [string, CardText][] = [
  ['plain', { title: long, text: long }],
  ['event', { title: long, text: long, layout: { kind: 'event', when: long, where: long } }],
  ['poll', { title: long, text: long, layout: { kind: 'poll', options: Array(20).fill('Walnut oil') } }],
  ['section', { title: long, text: long, layout: { kind: 'section', number: 2, of: 9 } }],
];

async function expectTextBetween([jpeg = Buffer.of()]: Buffer[], height: number, from: number, to: number) {
  expect(await sizeOf(jpeg)).toEqual([1080, height]);
  const { top, bottom, count } = await find(jpeg, WHITE, { tolerance: 70 });
  expect(count).toBeGreaterThan(5000);
  expect(top).toBeGreaterThan(from);
  expect(bottom).toBeLessThan(to);
}

it.each(CARDS)('keeps a full %s card inside the widest cover, and the middle of a reel cover', async (_, card) => {
  await expectTextBetween(await draw({ ...shared, slides: [card, await png(191, 100)] }), 566, 40, 526);
  await expectTextBetween(await draw({ ...shared, slides: [], cover: card }), 1920, 420, 1500);
});

it('leaves out the sentences before it cuts the headline', async () => {
  const card: CardText = {
    title: 'Spring tool swap and open workshop',
    layout: { kind: 'event', when: 'Saturday', where: 'Hall' },
  };
  const [withText, without] = await draw({
    ...shared,
    slides: [{ ...card, text: 'Bring tools.' }, card, await png(191, 100)],
  });
  expect(withText?.equals(without ?? Buffer.of())).toBe(true);
});

it.each(['10:00–14:00', '9.30 - 14.00', '9:30 AM – 2:00 PM'])('keeps %s on one line', async (times) => {
  const style = { fonts: STAMP_FONTS, size: 40, colour: '#000000' };
  expect((await drawText(times, style, 150, false)).height).toBeLessThan(45);
});

it("keeps a story's words clear of Instagram's controls", async () => {
  const story = { title: long, credit: long };
  const ofPhoto = await draw({ ...shared, slides: [await png(300, 900)], story });
  await expectTextBetween(ofPhoto, 1920, 250, 1580);
  await expectColour(Buffer.concat(ofPhoto), 540, 800, RED);
  await expectTextBetween(await draw({ ...shared, slides: [{ text: long }], story }), 1920, 250, 1580);
});

it('puts a light background behind black lettering that is beside a large bright mark', async () => {
  const lettering = await drawText('woodworkers', { fonts: STAMP_FONTS, size: 60, colour: '#000000' }, 900);
  const logo = await toSharp(lettering)
    .extend({ left: 220, top: 80, bottom: 80, background: '#00000000' })
    .composite([{ input: await png(200, 200, [255, 183, 3]), left: 0, top: 0 }])
    .png()
    .toBuffer();
  await expectColour(await drawOne(logo, shared), 1070, 5, WHITE);
  // The shared renderer remembers that the forum has no logo.
  const card = await drawOne({ title: '', author: '', forum: '' }, { style: shared.style, logo });
  expect((await find(card, WHITE, { region: { left: 0, top: 0, width: 600, height: 200 } })).count).toBeGreaterThan(
    4000,
  );
});

const WHITE_HEADER = { background: '#ffffff', color: '#333333', accent: '#c83c32' };

/** The runs of rows in which a column of the picture has a pixel that passes the test. */
async function findBands(jpeg: Buffer, left: number, width: number, test: (pixel: Buffer) => boolean) {
  const data = await sharp(jpeg).extract({ left, top: 0, width, height: 1350 }).raw().toBuffer();
  const bands: { top: number; bottom: number }[] = [];
  for (let y = 0; y < 1350; y++) {
    const offsets = Array.from({ length: width }, (_, x) => (y * width + x) * 3);
    if (!offsets.some((offset) => test(data.subarray(offset, offset + 3)))) continue;
    const last = bands.at(-1);
    if (last?.bottom === y - 1) last.bottom = y;
    else bands.push({ top: y, bottom: y });
  }
  return bands;
}

it('keeps the same gap under a headline, whatever its letters and its size', async () => {
  const gaps: number[] = [];
  for (const title of ['Hall', 'Happy', 'HHHHHHHH HHHHHHHH HHHHHHHH HHHHHHHH HHHHHHHH HHHHHHHH']) {
    const jpeg = await drawOne({ title, text: 'Here.', author: '', forum: '' }, { style: WHITE_HEADER });
    const [headline, text] = (await findBands(jpeg, 88, 30, ([red = 0]) => red < 130)).slice(-2);
    gaps.push((text?.top ?? 0) - (headline?.bottom ?? 0));
  }
  expect(Math.min(...gaps)).toBeGreaterThan(60);
  expect(Math.max(...gaps) - Math.min(...gaps)).toBeLessThanOrEqual(3);
});

it('takes the accent from the category only if the card would be grey', async () => {
  const countRed = async (rest: Parameters<typeof drawOne>[1]) => (await find(await drawOne({}, rest), RED)).count;
  expect(await countRed({ style: WHITE_HEADER })).toBeGreaterThan(1000);
  expect(await countRed({ style: WHITE_HEADER, logo: await png(200, 80, [20, 40, 160]) })).toBe(0);
  expect(await countRed({ style: { ...WHITE_HEADER, background: '#ffe9a8' } })).toBe(0);
});

it.each([
  [11, 'The evening of May', 5],
  [6, 'The evening of May', 6],
  [11, 'May', 11],
  [20, 'May', 11],
])('draws as many of %i options like "%s" as the note says', async (count, words, shown) => {
  const items = Array.from(
    { length: count },
    (_, index) => `<li data-poll-option-id="${index}">${words} ${index}</li>`,
  );
  const cooked = `<p>Which evening?</p><div class="poll"><div class="poll-container"><ul>${items.join('')}</ul></div></div>`;
  const { slides, notes } = composeContent({ cooked });
  expect(notes.filter((note) => note.includes('options'))).toEqual(
    shown < count ? [`The card shows ${shown} of the poll’s ${count} options.`] : [],
  );
  const [card] = slides.filter((slide) => slide.kind === 'card');
  expect(card?.layout?.kind === 'poll' && (card.layout.more ?? 0)).toBe(count - shown);

  const jpeg = await drawOne({ ...card }, { style: WHITE_HEADER });
  const countRings = async (left: number) =>
    (await findBands(jpeg, left, 440, ([red = 0, green = 0]) => red - green > 90)).length;
  expect((await countRings(88)) + (await countRings(540))).toBe(shown);
});
