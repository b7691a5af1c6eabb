import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { hashOf } from '../hash.ts';
import type { Content } from '../job/content.ts';
import type { BrandFiles } from '../settings/brand-files.ts';
import type { Settings } from '../settings/schema.ts';

/** Raise this number when a change in the code makes cards or stories look different. Approved ones then return to review. */
const DESIGN_VERSION = 3;
/** Raise this number when a change in the code makes videos, or the slides beside them, come out differently. */
const VIDEO_VERSION = 1;

/** The result is the same on every machine: the brand's files count by their contents or names, and not by their paths. */
export function createDrawingHasher(brand: Settings['brand'], files: BrandFiles): (content: Content) => string {
  const logo = files.logo && createHash('sha256').update(readFileSync(files.logo)).digest('hex');
  // Fonts can come to 100 MB, which is too much to read at each cold start.
  const fonts = files.fonts.map((path) => [basename(path), statSync(path).size]);

  return ({ slides, cover, story, style, photoTraits }) => {
    const has = (kind: 'photo' | 'card' | 'video') => slides.some((slide) => slide.kind === kind);
    const shared = [brand.background ?? style.background, brand.color ?? style.color, logo, brand.stampCode];
    const hasText = has('card') || cover !== undefined || story !== undefined;
    // A trait counts only when it is present, so that the approvals of other photos still hold.
    const traits = [style.fit === 'pad' && photoTraits?.mayHaveThinBars && 'thinBars', photoTraits?.mayBeHdr && 'hdr'];
    return hashOf(
      has('photo') && [...shared, style.fit, ...traits.filter(Boolean)],
      hasText && [...shared, logo ?? style.logoUrl, fonts, style.accent, DESIGN_VERSION],
      ...(has('video') ? [VIDEO_VERSION] : []),
    );
  };
}
