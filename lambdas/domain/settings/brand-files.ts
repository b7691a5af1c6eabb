import { statSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import type { Settings } from './schema.ts';
import { SettingsError } from './settings-error.ts';

const EXTENSIONS = { logo: ['.png', '.jpg', '.jpeg', '.webp', '.avif', '.gif'], fonts: ['.ttf', '.otf'] };
/** Brand files are packaged with the publisher. Lambda allows 250 MB unzipped, and the publisher needs under 120 MB. */
const MAX_MEGABYTES = 100;

export interface BrandFiles {
  logo: string | undefined;
  fonts: string[];
}

/** Returns the absolute paths of the brand's files. Throws a `SettingsError` if one is missing or not allowed. */
export function resolveBrandFiles({ logo, fonts }: Settings['brand'], folder: string): BrandFiles {
  let bytes = 0;
  function resolveFile(setting: keyof typeof EXTENSIONS, name: string): string {
    const path = resolve(folder, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new SettingsError(`brand.${setting} names ${name}, but there is no file at ${path}.`);
    if (!EXTENSIONS[setting].includes(extname(path).toLowerCase())) {
      throw new SettingsError(
        `brand.${setting} names ${name}, but takes only ${EXTENSIONS[setting].join(', ')} files.`,
      );
    }
    bytes += stats.size;
    return path;
  }

  const files = { logo: logo && resolveFile('logo', logo), fonts: fonts.map((font) => resolveFile('fonts', font)) };
  if (bytes > MAX_MEGABYTES * 2 ** 20) {
    throw new SettingsError(
      `brand.logo and brand.fonts are larger than ${MAX_MEGABYTES} MB in total. Remove some fonts.`,
    );
  }
  return files;
}
