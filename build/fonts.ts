import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { DIST } from '../infra/dist.ts';
import {
  characterSetFileName,
  FONT_CONFIG,
  FONT_FAMILIES,
  fontFileName,
} from '../lambdas/domain/compose/pictures/font-files.ts';
import { readFontCharacters } from '../lambdas/domain/compose/pictures/read-font.ts';

/**
 * This config lists no font folder, so system fonts are never used and no cache is written. The renderer registers each
 * font file itself.
 */
const CONFIG = `<?xml version="1.0"?>
<fontconfig>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <match target="font"><edit name="hinting"><bool>false</bool></edit></match>
</fontconfig>
`;

/** Does not rewrite an unchanged file, because a running bridge may be reading it. Returns whether it wrote. */
function writeIfChanged(name: string, contents: Uint8Array): boolean {
  const path = join(DIST.fonts, name);
  const hasChanged = !existsSync(path) || !readFileSync(path).equals(contents);
  if (hasChanged) writeFileSync(path, contents);
  return hasChanged;
}

export function copyFonts(): void {
  mkdirSync(DIST.fonts, { recursive: true });
  writeIfChanged(FONT_CONFIG, Buffer.from(CONFIG));
  for (const { family, weights } of FONT_FAMILIES) {
    const slug = family.toLowerCase().replaceAll(' ', '-');
    const read = (path: string) =>
      readFileSync(createRequire(import.meta.url).resolve(`@expo-google-fonts/${slug}/${path}`));
    writeIfChanged(`LICENSE-${slug}.txt`, read('LICENSE_FONT'));
    for (const [index, weight] of weights.entries()) {
      const font = read(`${weight}/${fontFileName(family, weight)}`);
      const hasChanged = writeIfChanged(fontFileName(family, weight), font);
      const characters = characterSetFileName(family);
      if (index === 0 && (hasChanged || !existsSync(join(DIST.fonts, characters))))
        writeIfChanged(characters, readFontCharacters(font).characters.bits);
    }
  }
}
