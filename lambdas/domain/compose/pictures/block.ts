import type { OverlayOptions } from 'sharp';
import { placeAt, type Raster, type Size } from './raster.ts';

/** A group of rasters. `x` counts from the side on which lines start, so one layout serves both directions. */
export interface Block extends Size {
  parts: { raster: Raster; x: number; y: number }[];
}

type Item = Block | Raster | undefined;

function toBlock(item: Item): Block {
  if (!item) return { width: 0, height: 0, parts: [] };
  return 'parts' in item ? item : { width: item.width, height: item.height, parts: [{ raster: item, x: 0, y: 0 }] };
}

export function shift(item: Item, x: number, y: number): Block {
  const { width, height, parts } = toBlock(item);
  return {
    width: width + x,
    height: height + y,
    parts: parts.map((part) => ({ ...part, x: part.x + x, y: part.y + y })),
  };
}

/** Lays each item over the ones before it. */
export function overlay(...items: Item[]): Block {
  const blocks = items.map(toBlock);
  return {
    width: Math.max(0, ...blocks.map(({ width }) => width)),
    height: Math.max(0, ...blocks.map(({ height }) => height)),
    parts: blocks.flatMap(({ parts }) => parts),
  };
}

const dropEmpty = (items: Item[]) => items.map(toBlock).filter(({ parts }) => parts.length > 0);

/** Puts the items below each other. A missing item takes no space. */
export function column(items: Item[], gap: number): Block {
  return dropEmpty(items).reduce(
    (all, item, index) => overlay(all, shift(item, 0, index && all.height + gap)),
    overlay(),
  );
}

/** Puts the items beside each other, centred on one line. A missing item takes no space. */
export function row(items: Item[], gap: number): Block {
  const { height } = overlay(...items);
  return dropEmpty(items).reduce(
    (all, item, index) => overlay(all, shift(item, index && all.width + gap, (height - item.height) / 2)),
    overlay(),
  );
}

/** Centres the item on a background. */
export function centreOn(background: Raster, item: Item): Block {
  const { width, height } = toBlock(item);
  return overlay(background, shift(item, (background.width - width) / 2, (background.height - height) / 2));
}

export function toLayers({ parts }: Block, frame: Size, isMirrored: boolean): OverlayOptions[] {
  return parts.map(({ raster, x, y }) => placeAt(raster, isMirrored ? frame.width - x - raster.width : x, y));
}
