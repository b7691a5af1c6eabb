import { brandFiles } from '../settings/brand-files.ts';
import type { Settings } from '../settings/schema.ts';
import type { Alphabet } from './pictures/alphabet.ts';
import { openEasel } from './pictures/easel.ts';
import { Logos } from './pictures/logo.ts';
import { paletteOf } from './pictures/palette.ts';
import type { Studio } from './studio.ts';

export interface StudioOptions {
  brand: Settings['brand'];
  /** What `brand.logo` and `brand.fonts` are relative to. */
  folder: string;
}

/** Throws a `SettingsError` if one of the brand's files is missing. */
export function sharpStudio({ brand, folder }: StudioOptions): Studio {
  const files = brandFiles(brand, folder);
  const logos = new Logos(files.logo);
  let loaded: Promise<Alphabet> | undefined;

  /** The fonts and their reader wait for the first card. */
  function alphabet(): Promise<Alphabet> {
    loaded ??= import('./pictures/alphabet.ts').then(({ Alphabet }) => Alphabet.of(files.fonts));
    return loaded;
  }

  return {
    open(content, download) {
      const palette = paletteOf(brand.background ?? content.look.background, brand.color ?? content.look.color);
      return openEasel(content, download, { palette, logos, alphabet, stampCode: brand.stampCode });
    },
  };
}
