import { expect, it } from 'vitest';
import { drawText } from '../../../../lambdas/domain/compose/pictures/draw-text.ts';
import { toSharp } from '../../../../lambdas/domain/compose/pictures/raster.ts';
import { STAMP_FONTS } from '../../../../lambdas/domain/compose/pictures/register-fonts.ts';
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
