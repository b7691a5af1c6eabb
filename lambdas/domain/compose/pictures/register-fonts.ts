import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { characterSetFileName, FONT_FAMILIES, findFontFolder, fontFileName, TEXT_FAMILY } from './font-files.ts';
import { sharp } from './load-sharp.ts';

export interface FontFamily {
  family: string;
  /** One file for each weight. All weights have the same characters. */
  files: string[];
}

const FOLDER = findFontFolder();

export const BUNDLED_FONTS: FontFamily[] = FONT_FAMILIES.map(({ family, weights }) => ({
  family,
  files: weights.map((weight) => join(FOLDER, fontFileName(family, weight))),
}));

export const STAMP_FONTS = BUNDLED_FONTS.filter(({ family }) => family === TEXT_FAMILY);

export const characterSetPath = (family: string): string => join(FOLDER, characterSetFileName(family));

export function assertFontsBuilt(): void {
  if (!existsSync(characterSetPath(TEXT_FAMILY)))
    throw new Error(`${FOLDER} has not been built. Run \`npm run build\`.`);
}

const registered = new Map<string, Promise<unknown>>();

/**
 * sharp accepts one font file for each text, and remembers it until the process ends. So each file is registered by
 * drawing one character with it.
 */
export async function registerFonts(fonts: FontFamily[]): Promise<void> {
  assertFontsBuilt();
  for (const fontfile of fonts.flatMap(({ files }) => files)) {
    if (!registered.has(fontfile)) registered.set(fontfile, sharp({ text: { text: '\ue000', fontfile } }).metadata());
    await registered.get(fontfile);
  }
}
