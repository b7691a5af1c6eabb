import { join } from 'node:path';
import { FONT_CONFIG, findFontFolder } from './font-files.ts';

// Set before sharp loads, so that a card looks the same on every machine. On macOS, Pango would otherwise use Core
// Text.
process.env.FONTCONFIG_FILE = join(findFontFolder(), FONT_CONFIG);
process.env.PANGOCAIRO_BACKEND = 'fontconfig';

export const { default: sharp } = await import('sharp');

// Each picture is decoded once, so a cache would only waste memory.
sharp.cache(false);
