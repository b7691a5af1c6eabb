import type { BrandFiles } from '../../settings/brand-files.ts';
import type { Settings } from '../../settings/schema.ts';
import type { Renderer } from '../renderer.ts';
import { FontCoverage } from './font-coverage.ts';
import { LogoCache } from './logo-cache.ts';
import { createPalette } from './palette.ts';
import { createPictureLimits } from './picture-limits.ts';
import { openRenderSession } from './render-session.ts';

export function createBrandedRenderer(
  brand: Settings['brand'],
  files: BrandFiles,
  memoryMb: number,
): Pick<Renderer, 'open'> {
  const limits = createPictureLimits(memoryMb);
  const logos = new LogoCache(files.logo, limits);
  let loaded: Promise<FontCoverage> | undefined;

  /** Only cards and stories need fonts. */
  function fontCoverage(): Promise<FontCoverage> {
    loaded ??= FontCoverage.load(files.fonts);
    return loaded;
  }

  return {
    open(content, download) {
      const palette = createPalette(brand.background ?? content.style.background, brand.color ?? content.style.color);
      return openRenderSession(content, download, { palette, logos, limits, fontCoverage, stampCode: brand.stampCode });
    },
  };
}
