import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import sharp, { type Sharp } from 'sharp';
import { describe, expect, it } from 'vitest';
import { chooseFrame, paddingShare } from '../../../../lambdas/domain/compose/pictures/frame-size.ts';
import { bounded } from '../../../../lambdas/services/http/http.ts';
import {
  BLUE,
  cutOut,
  expectColour,
  expectValidForInstagram,
  permanentError,
  pixelAt,
  png,
  RED,
  sizeOf,
  solidImage,
  WHITE,
} from './pixels.ts';
import { createRenderer, draw, drawOne } from './render-case.ts';

const style = { background: '#1428a0' };
const FITS = ['pad', 'blur', 'crop'] as const;

describe('a photo', () => {
  it.each<[string, (image: Sharp) => Sharp, number?]>([
    ['JPEG', (image) => image.jpeg()],
    ['progressive JPEG', (image) => image.jpeg({ progressive: true })],
    ['WebP', (image) => image.webp()],
    ['AVIF', (image) => image.avif({ effort: 0 })],
    ['GIF', (image) => image.gif()],
    ['16-bit PNG', (image) => image.toColourspace('rgb16').png()],
    ['Display P3', (image) => image.withIccProfile('p3').jpeg()],
    ['16-bit Display P3', (image) => image.toColourspace('rgb16').withIccProfile('p3').png()],
    ['CMYK', (image) => image.toColourspace('cmyk').withIccProfile('cmyk').jpeg(), 20],
  ])('keeps its colour from %s', async (_, encode, tolerance) => {
    const jpeg = await drawOne(await encode(solidImage(400, 300)).toBuffer());
    await expectValidForInstagram(jpeg);
    await expectColour(jpeg, 540, 400, RED, tolerance);
  });

  // The white files hold paper white, 203 nits. The orange file holds sRGB 200, 100, 50 in BT.2020.
  it.each<[string, [number, number, number]]>([
    ['white-pq', [241, 241, 241]],
    ['white-hlg', [241, 241, 241]],
    ['orange-pq', [200, 100, 50]],
  ])('is converted from HDR: %s', async (name, colour) => {
    await expectColour(await drawOne(readFileSync(`test/fixtures/${name}.avif`)), 540, 400, colour);
  });

  it('of 3:4 stays whole, and its own edges fill the thin bars', async () => {
    const photo = await solidImage(880, 1200).extend({ left: 20, background: '#ffffff' }).png().toBuffer();
    const jpeg = await drawOne(photo, { style });
    await expectColour(jpeg, 3, 600, WHITE);
    await expectColour(jpeg, 48, 600, WHITE);
    await expectColour(jpeg, 64, 600, RED);
    await expectColour(jpeg, 1076, 600, RED);
    await expectColour(await drawOne(await png(800, 1200), { style }), 3, 600, BLUE);
  });

  it('is padded in colour even if it is grey, with or without alpha', async () => {
    for (const image of [solidImage(100, 400), solidImage(100, 400).ensureAlpha(0.9)]) {
      await expectColour(await drawOne(await image.toColourspace('b-w').png().toBuffer(), { style }), 5, 600, BLUE);
    }
  });

  it.each([400, 2000])('of %i pixels is rotated by its EXIF orientation, and loses its GPS data', async (side) => {
    const photo = await solidImage(side / 2, side * 0.9)
      .extend({ right: side / 2, background: style.background })
      .withExif({ IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '51/1 30/1 0/1' } })
      .withMetadata({ orientation: 6 })
      .jpeg()
      .toBuffer();
    const jpeg = await drawOne(photo);
    await expectValidForInstagram(jpeg);
    expect(await sizeOf(jpeg)).toEqual([1080, 1200]);
    await expectColour(jpeg, 1000, 50, RED);
    await expectColour(jpeg, 50, 1150, BLUE);
  });

  it.each([
    [400, 500, 1350],
    [1601, 1199, 809],
    [955, 500, 566],
    [397, 500, 1350],
  ])('of %i × %i gets no bars', async (width, height, expected) => {
    const jpeg = await drawOne(await png(width, height), { style });
    expect(await sizeOf(jpeg)).toEqual([1080, expected]);
    await expectColour(jpeg, 0, 0, RED);
    await expectColour(jpeg, 1079, expected - 1, RED);
  });

  it('is padded, blurred or cropped when it is too tall', async () => {
    const photo = await solidImage(300, 800).extend({ top: 100, background: 'white' }).png().toBuffer();
    const fit = (how: (typeof FITS)[number]) => drawOne(photo, { style: { ...style, fit: how } });
    const [padded, blurred, cropped] = await Promise.all([fit('pad'), fit('blur'), fit('crop')]);
    await expectColour(padded, 540, 20, WHITE);
    await expectColour(padded, 20, 675, BLUE);
    await expectColour(blurred, 540, 20, WHITE);
    await expectColour(blurred, 20, 675, [164, 49, 41]);
    await expectColour(cropped, 540, 20, RED);
    await expectColour(cropped, 20, 675, RED);
  });

  it("prefers the brand's background to the forum's", async () => {
    await expectColour(await drawOne(await png(900, 100), { style, brand: { background: '#ffffff' } }), 5, 5, WHITE);
  });

  it('shows the background through transparent areas, unless that would hide the photo', async () => {
    await expectColour(await drawOne(await cutOut(WHITE), { style }), 5, 5, BLUE);
    await expectColour(await drawOne(await cutOut(BLUE), { style }), 5, 5, WHITE);
  });

  it('shows the first frame of an animation', async () => {
    const frames = await Promise.all([png(400, 400), png(400, 400, BLUE)]);
    const jpeg = await drawOne(
      await sharp(frames, { join: { animated: true } })
        .gif()
        .toBuffer(),
    );
    expect(await sizeOf(jpeg)).toEqual([1080, 1080]);
    expect((await pixelAt(jpeg, 540, 1000))[0]).toBeGreaterThan(190);
  });

  it.each(FITS)('of one row or column survives %s', async (fit) => {
    const slides = await Promise.all([png(1, 30_000), png(30_000, 1), png(1, 1)]);
    for (const jpeg of await draw({ slides, style: { fit } })) await expectValidForInstagram(jpeg);
  });
});

describe('a carousel', () => {
  it('takes the ratio of most of its photos, and so does its cover', async () => {
    const slides = [{}, ...(await Promise.all([png(300, 400), png(400, 300), png(800, 600)]))];
    expect(await Promise.all((await draw({ slides })).map(sizeOf))).toEqual(Array(4).fill([1080, 810]));
  });

  it('has no frame with less padding than the one chosen', () => {
    const side = fc.integer({ min: 200, max: 6000 });
    const photos = fc.array(fc.record({ width: side, height: side }), { minLength: 1, maxLength: 20 });
    const property = fc.property(photos, fc.integer({ min: 566, max: 1350 }), (sizes, other) => {
      const empty = (height: number) =>
        sizes.reduce((sum, size) => sum + paddingShare(size, { width: 1080, height }), 0);
      expect(empty(chooseFrame(sizes).height)).toBeLessThan(empty(other) + 0.02);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it("keeps Instagram's limits for any photos", async () => {
    const side = fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 41, max: 1500 }));
    const photo = fc.record({
      width: side,
      height: side,
      format: fc.constantFrom('jpeg', 'png', 'webp'),
      orientation: fc.integer({ min: 1, max: 8 }),
      alpha: fc.constantFrom(undefined, 0, 0.5),
    });
    const photos = fc.array(photo, { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(photos, fc.constantFrom(...FITS), fc.boolean(), async (all, fit, stampCode) => {
      const files = all.map(({ width, height, format, orientation, alpha }) => {
        const image = alpha === undefined ? solidImage(width, height) : solidImage(width, height).ensureAlpha(alpha);
        return image.withMetadata({ orientation }).toFormat(format).toBuffer();
      });
      const slides = await draw({ slides: await Promise.all(files), style: { fit }, brand: { stampCode } });
      for (const jpeg of slides) await expectValidForInstagram(jpeg);
      expect(new Set((await Promise.all(slides.map(sizeOf))).map(String)).size).toBe(1);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});

describe('an error names the upload and the cause', () => {
  it.each([
    ['<?xml version="1.0"?>\n<svg width="400" height="400"/>', /picture is in the SVG format\. A picture must be JPEG/],
    ['\0\0\0\x18ftypheic\0\0\0\0mif1heic', /is in the HEIC format/],
    ['\n<!DOCTYPE html><title>Log in</title>', /is a web page/],
    ['II*\0', /is in an unknown format/],
    ['', /is empty/],
  ])('for %j', async (bytes, message) => {
    await expect(drawOne(Buffer.from(bytes))).rejects.toMatchObject(permanentError(message));
  });

  it.each(['jpeg', 'png', 'webp', 'avif', 'gif'] as const)('for a %s that is truncated', async (format) => {
    const noise = { type: 'gaussian', mean: 128, sigma: 40 } as const;
    const create = { width: 160, height: 120, channels: 3, background: 'black', noise } as const;
    const whole = await sharp({ create }).toFormat(format, { effort: 1 }).toBuffer();
    for (const length of [40, whole.length * 0.7]) {
      await expect(drawOne(whole.subarray(0, length))).rejects.toMatchObject(
        permanentError(/^The picture is damaged or incomplete/),
      );
    }
  });

  it.each([
    [9000, 6000],
    [60_000, 60_000],
    [30_001, 10],
  ])('for %i × %i pixels, from the header alone', async (width, height) => {
    const bytes = await png(8, 8);
    bytes.writeUInt32BE(width, 16);
    bytes.writeUInt32BE(height, 20);
    bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29);
    await expect(drawOne(bytes)).rejects.toMatchObject(
      permanentError(/over the limit of 52 megapixels and 30000 pixels/),
    );
  });
});

describe('with `publisherMemory: 512`', () => {
  const renderer = createRenderer({}, '.', 512);

  it('a phone’s 12 MP photo is drawn', async () => {
    await expectValidForInstagram(await drawOne(await solidImage(4032, 3024).jpeg().toBuffer(), { renderer }));
  });

  it('a file over 10 MB is refused, with the setting that would allow it', async () => {
    const response = { status: 200, headers: {}, body: [Buffer.alloc(11 * 2 ** 20)], discard() {} };
    const download = (_: string, maxBytes: number) => bounded(response, maxBytes, 'The file');
    await expect(drawOne(Buffer.alloc(0), { renderer, download })).rejects.toMatchObject(
      permanentError(/over the limit of 10 MB\. Use a smaller copy, or raise the setting publisherMemory\./),
    );
  });

  it('a larger photo is refused, with the setting that would allow it', async () => {
    await expect(drawOne(await solidImage(4200, 3150).jpeg().toBuffer(), { renderer })).rejects.toMatchObject(
      permanentError(/4200 × 3150, over the limit of 13 megapixels .* or raise the setting publisherMemory\./),
    );
  });
});
