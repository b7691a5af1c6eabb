import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const TEXT_FAMILY = 'Noto Sans';
export const EMOJI_FAMILY = 'Noto Color Emoji';

/** These fonts share most Han characters, but draw many of them in the form that one country uses. */
export const CJK_FAMILIES = {
  traditional: 'Noto Sans TC',
  simplified: 'Noto Sans SC',
  japanese: 'Noto Sans JP',
  korean: 'Noto Sans KR',
} as const;

const SCRIPTS = ['Arabic', 'Hebrew', 'Armenian', 'Thai', 'Telugu', 'Devanagari'];

/** The bundled fonts, in the order in which they are tried. */
export const FONT_FAMILIES = [
  ...[TEXT_FAMILY, ...SCRIPTS.map((script) => `${TEXT_FAMILY} ${script}`), ...Object.values(CJK_FAMILIES)].map(
    (family) => ({ family, weights: ['400Regular', '700Bold'] }),
  ),
  { family: EMOJI_FAMILY, weights: ['400Regular'] },
];

export const FONT_CONFIG = 'fonts.conf';
/** The font folder's name, both in dist/ and beside a function's bundle. */
export const FONT_FOLDER = 'fonts';

export const fontFileName = (family: string, weight: string): string => `${family.replaceAll(' ', '')}_${weight}.ttf`;

/** The build lists each family's characters in this file, so that choosing fonts needs no font to be read. */
export const characterSetFileName = (family: string): string => `${family.replaceAll(' ', '')}.characters`;

export function findFontFolder(): string {
  const besideBundle = join(dirname(fileURLToPath(import.meta.url)), FONT_FOLDER);
  if (existsSync(besideBundle)) return besideBundle;
  const manifest = createRequire(import.meta.url).resolve('discourse-instagram-bridge/package.json');
  return join(dirname(manifest), 'dist', FONT_FOLDER);
}
