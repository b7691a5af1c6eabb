/** `npx tsx test/compose/pictures/contact-sheet.ts [FOLDER]` draws the edge cases for a visual check. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { drawText } from '../../../../lambdas/domain/compose/pictures/draw-text.ts';
import { sharp } from '../../../../lambdas/domain/compose/pictures/load-sharp.ts';
import { createCanvas, placeAt, toRaster } from '../../../../lambdas/domain/compose/pictures/raster.ts';
import { STAMP_FONTS } from '../../../../lambdas/domain/compose/pictures/register-fonts.ts';
import { createEdgeCases } from './edge-cases.ts';
import { draw } from './render-case.ts';

const CELL = { width: 360, height: 450 };
const GAP = 14;
/** The cases shown in docs/images/results.jpg. */
const RESULTS = ['Latin', 'event', 'logo and stamp', 'poll', 'Japanese'];

const folder = resolve(process.argv[2] ?? 'preview');
mkdirSync(folder, { recursive: true });

const slides: { name: string; jpeg: Buffer }[] = [];
for (const [name, renderCase] of Object.entries(await createEdgeCases(folder))) {
  for (const [index, jpeg] of (await draw(renderCase)).entries()) {
    slides.push({ name: index === 0 ? name : `${name} ${index + 1}`, jpeg });
  }
}
for (const { name, jpeg } of slides) writeFileSync(join(folder, `${name.replace(/\W+/g, '-')}.jpg`), jpeg);

async function writeSheet(file: string, shown: typeof slides, columns: number, as: 'labelled' | 'grid' | 'plain') {
  const cell = as === 'grid' ? { width: 261, height: 348 } : CELL;
  const step = { x: cell.width + GAP, y: cell.height + GAP + (as === 'labelled' ? 24 : 0) };
  const cells = shown.map(async ({ name, jpeg }, index) => {
    const [x, y] = [GAP + (index % columns) * step.x, GAP + Math.floor(index / columns) * step.y];
    const small = await toRaster(sharp(jpeg).resize({ ...cell, fit: as === 'grid' ? 'cover' : 'inside' }));
    if (as !== 'labelled') return [placeAt(small, x, y)];
    const label = await drawText(name, { fonts: STAMP_FONTS, size: 16, colour: '#000000' }, cell.width);
    return [placeAt(small, x, y), placeAt(label, x, y + small.height + 6)];
  });
  const size = { width: GAP + columns * step.x, height: GAP + Math.ceil(shown.length / columns) * step.y };
  const layers = (await Promise.all(cells)).flat();
  await createCanvas(size, '#dcdee2')
    .composite(layers)
    .toFormat(file.endsWith('.png') ? 'png' : 'jpeg')
    .toFile(join(folder, file));
  console.log(join(folder, file));
}

await writeSheet('contact-sheet.png', slides, 7, 'labelled');
await writeSheet('profile-grid.png', slides, 7, 'grid');
const results = RESULTS.flatMap((wanted) => slides.filter(({ name }) => name === wanted));
await writeSheet('results.jpg', results, results.length, 'plain');
