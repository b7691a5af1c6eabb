const MIN_WIDTH = 320;
/** A strip, such as a divider or a banner, is both wide and low. A panorama is only wide. */
const STRIP = { ratio: 3.8, height: 100 };
/** Discourse displays a picture at most 500 px high. Rounding can take off a pixel or two. */
const FULL_DISPLAY_HEIGHT = 498;

/** Discourse offers a denser thumbnail only where the original is at least that large. */
function readMaxDensity(srcset: string): number {
  return [...srcset.matchAll(/ (\d(?:\.\d+)?)x\b/g)].reduce((most, [, density]) => Math.max(most, Number(density)), 1);
}

/**
 * A lightbox's `meta` text gives the original size. Without it, only the display size is known, which may be smaller.
 */
export function isIconOrStrip(image: Record<string, string | undefined>, meta: string): boolean {
  const original = /^\s*(\d+)\s?[×x]\s?(\d+)/.exec(meta);
  const width = Number(original?.[1] ?? image.width);
  const height = Number(original?.[2] ?? image.height);
  const density = original ? 1 : readMaxDensity(image.srcset ?? '');
  if (height > 0 && width / height > STRIP.ratio && height * density < STRIP.height) return true;
  if (original) return width < MIN_WIDTH;
  // The height limit makes a phone screenshot about 230 px wide, so its display width says nothing.
  if (height >= FULL_DISPLAY_HEIGHT) return false;
  return width > 0 && width * density < MIN_WIDTH;
}
