import type { OverlayOptions } from 'sharp';
import type { Slide } from '../../job/content.ts';
import type { Alphabet } from './alphabet.ts';
import { GRID_RATIO } from './frame.ts';
import { shrunk } from './logo.ts';
import { accentOf, groundFor, type Palette, wash } from './palette.ts';
import { at, blank, jpegOf, plated, type Raster, rounded, type Size } from './raster.ts';
import { fitted, isRightToLeft } from './typeset.ts';

export interface CardStyle {
  frame: Size;
  palette: Palette;
  alphabet: Alphabet;
  logo: Raster | undefined;
  /** The stamp. */
  marks: OverlayOptions[];
}

type Card = Extract<Slide, { kind: 'card' }>;

/** Lengths below are for a card of this height. */
const FULL_HEIGHT = 1350;

/**
 * All text stands in a column that the profile grid shows whole. On a wide cover that column is narrow, so
 * everything is smaller and centred, and the opening lines are left to the caption.
 */
function layoutOf({ width, height }: Size) {
  const scaled = (length: number) => Math.round(length * (height / FULL_HEIGHT) ** 0.6);
  const isWide = height < width;
  const column = Math.round(height * GRID_RATIO - (isWide ? 48 : scaled(140)));
  const margin = Math.round((104 * height) / FULL_HEIGHT);
  return { scaled, isWide, column, left: (width - column) / 2, top: margin, bottom: height - margin };
}

async function emblem(logo: Raster, box: Size, { background }: Palette): Promise<Raster> {
  const ground = groundFor(logo, background);
  if (ground === background) return shrunk(logo, box);
  return plated(await shrunk(logo, { width: box.width - 32, height: box.height - 20 }), ground, 16);
}

export async function drawCard(card: Card, { frame, palette, alphabet, logo, marks }: CardStyle): Promise<Buffer> {
  const { scaled, isWide, column, left, top, bottom } = layoutOf(frame);
  const line = (text: string, what: string) => alphabet.spell(text.replaceAll('\n', ' '), what);
  const title = line(card.title, 'the title');
  const text = isWide ? '' : alphabet.spell(card.text.slice(0, 2000), 'the opening lines', 'drop');
  const author = line(card.author, 'the author’s name');
  const forum = line(card.forum, 'the forum’s name');

  const plain = { fonts: alphabet.fonts, isCentred: isWide, colour: palette.quiet };
  const strong = { ...plain, colour: palette.text, isBold: true };
  const isMirrored = isRightToLeft(title || text);
  const layers: OverlayOptions[] = [];
  const place = (block: Raster | undefined, y: number, fromRight = isMirrored) => {
    if (block) layers.push(at(block, left + (column - block.width) * (isWide ? 0.5 : Number(fromRight)), y));
  };

  const head = logo && (await emblem(logo, { width: scaled(420), height: scaled(92) }, palette));
  place(head, top);

  // The stamp takes the lower right corner.
  const row = scaled(54);
  const foot = bottom - 2 * row - (marks.length > 0 && isMirrored && !isWide ? 24 : 0);
  const byline = { width: column - (marks.length > 0 && !isWide ? 200 : 0), height: row * 1.1 };
  const names = [await fitted(author, strong, [scaled(36)], byline), await fitted(forum, plain, [scaled(32)], byline)];
  for (const [index, name] of names.entries()) place(name, foot + index * row + (row - (name?.height ?? 0)) / 2);

  const accent = accentOf(palette, logo);
  const rule = rounded({ width: scaled(104), height: scaled(12) }, 6, accent);
  const [gap, clearance] = [scaled(isWide ? 44 : 56), scaled(56)];
  const start = top + (head ? head.height + clearance : 0);
  const room = foot - clearance - start - rule.height - gap;

  const sizes = [50, 56, 62, 68, 76, 84, 94, ...(text || isWide ? [] : [106, 120, 140])].map(scaled);
  const titleBox = { width: column, height: text ? room * 0.52 : room * (isWide ? 1 : 0.85) };
  const heading = await fitted(title, { ...strong, leading: 1.16 }, [scaled(46), ...sizes], titleBox);
  const below = heading ? heading.height + gap : 0;
  const textBox = { width: column, height: room - below };
  const lines = await fitted(text, { ...plain, leading: 1.45 }, [scaled(38), scaled(41), scaled(44)], textBox);

  const spare = room - (lines ? below + lines.height : (heading?.height ?? 0));
  const y = start + spare / 2 + rule.height + gap;
  place(rule, y - gap - rule.height);
  place(heading, y);
  place(lines, y + below, isRightToLeft(text));

  const diameter = Math.round(frame.height * 0.66);
  const disc = rounded({ width: diameter, height: diameter }, diameter, wash(palette, accent));
  const corner = at(disc, isMirrored ? -diameter * 0.42 : frame.width - diameter * 0.58, -diameter * 0.42);
  return jpegOf(blank(frame, palette.background).composite([corner, ...layers, ...marks]), 'graphic');
}
