import { sanitizeLine } from './sanitize.ts';
import { shortenText } from './shorten.ts';

export const MAX_ALT = 1000;

const EXTENSION = /\.(?:jpe?g|png|gif|webp|avif|hei[cf]|svg|bmp|tiff?)\b/i;
/** Matches the dates, counters and hashes that cameras and programs put in file names. */
const GENERATED_NAME =
  /\d{4}[-_.]\d\d[-_.]\d\d|\d\d[-_.]\d\d[-_.]\d{4}|\d{6}|[a-z]_\d|\b(?:img|dsc[fn]?|dji|pxl)[ -]?\d/i;
/** Words that editors, browsers and screenshot tools put in file names, in several languages. */
const GENERIC_WORDS = new Set(
  `image images img imagen imagem immagine afbeelding bild grafik obraz изображение photo foto picture pic file
  screenshot screen shot capture captura de pantalla tela ecrã écran ecran bildschirmfoto schermata снимок экрана
  untitled unnamed design pasted clipboard download copy edited final new whatsapp chatgpt generated
  alt text description enter here at am pm from of the`.split(/\s+/),
);
const UNSPACED_GENERIC_WORDS = /スクリーンショット|画像|写真|无标题|屏幕截图|截图|截屏|图片|圖片/g;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

/** Returns `alt` only if it is a real description. By default, Discourse fills it with the file's name. */
export function extractAltText(alt: string): string | undefined {
  const text = shortenText(sanitizeLine(alt), MAX_ALT);
  if (EXTENSION.test(text) || GENERATED_NAME.test(text)) return undefined;
  const words = text
    .toLowerCase()
    .split(' ')
    .map((word) => word.replace(/^d['’]|\P{L}/gu, ''))
    .filter((word) => word && !GENERIC_WORDS.has(word));
  const unspaced = text.replace(UNSPACED_GENERIC_WORDS, '').match(UNSPACED) ?? [];
  return words.length >= 2 || unspaced.length >= 5 ? text : undefined;
}
