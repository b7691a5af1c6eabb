import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sharp } from './sharp.ts';
import { fileOf, fontFolder, TEXT_FAMILY, TYPEFACES } from './typefaces.ts';

export interface Typeface {
  family: string;
  /** Its weights, which all have the same characters. */
  files: string[];
}

const FOLDER = fontFolder();

export const BUNDLED_FONTS: Typeface[] = TYPEFACES.map(({ family, weights }) => ({
  family,
  files: weights.map((weight) => join(FOLDER, fileOf(family, weight))),
}));

export const STAMP_FONTS = BUNDLED_FONTS.filter(({ family }) => family === TEXT_FAMILY);

export function checkBuilt(): void {
  if (!existsSync(FOLDER)) throw new Error(`${FOLDER} has not been built. Run \`npm run build\`.`);
}

const installed = new Map<string, Promise<unknown>>();

/** sharp takes one font file with each text, and keeps it for the life of the process. */
export async function install(fonts: Typeface[]): Promise<void> {
  checkBuilt();
  for (const fontfile of fonts.flatMap(({ files }) => files)) {
    if (!installed.has(fontfile)) installed.set(fontfile, sharp({ text: { text: '\ue000', fontfile } }).metadata());
    await installed.get(fontfile);
  }
}
