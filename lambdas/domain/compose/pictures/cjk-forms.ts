import { CJK_FAMILIES } from './font-files.ts';

const { traditional, simplified, japanese, korean } = CJK_FAMILIES;

const BY_LOCALE: [RegExp, string][] = [
  [/^zh[_-](?:TW|HK|Hant)/i, traditional],
  [/^zh/, simplified],
  [/^ja/, japanese],
  [/^ko/, korean],
];

const BY_SCRIPT: [RegExp, string][] = [
  [/[\p{Script=Hiragana}\p{Script=Katakana}]/gu, japanese],
  [/\p{Script=Hangul}/gu, korean],
  [/\p{Script=Bopomofo}/gu, traditional],
];

/**
 * Orders the Chinese, Japanese and Korean fonts for a text. Kana or hangul decide the language, unless there is only a
 * trace of them. Next comes the forum's locale. Otherwise the text is Chinese, and is simplified if the traditional font
 * lacks one of its characters.
 */
export function orderCjkFamilies(
  text: string,
  locale: string,
  covers: (family: string, character: string) => boolean,
): string[] {
  const han = text.match(/\p{Script=Han}/gu) ?? [];
  const byScript = BY_SCRIPT.find(([script]) => (text.match(script)?.length ?? 0) * 6 > han.length)?.[1];
  const byLocale = BY_LOCALE.find(([pattern]) => pattern.test(locale))?.[1];
  const others =
    han.length > 0 ? [traditional, simplified, japanese, korean] : [japanese, simplified, traditional, korean];
  const families = [byLocale, ...others].filter((family) => family !== undefined);
  const isChineseForum = byLocale === traditional || byLocale === simplified;
  const first =
    byScript ?? (isChineseForum ? byLocale : families.find((family) => han.every((each) => covers(family, each))));
  return [...new Set(first ? [first, ...families] : families)];
}
