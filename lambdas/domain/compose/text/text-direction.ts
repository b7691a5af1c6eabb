export const LEFT_TO_RIGHT_MARK = '\u200e';
export const RIGHT_TO_LEFT_MARK = '\u200f';

export const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}\p{Script=Nko}]/u;
const HANDLE_OR_LINK = /@[\w.]+|https?:\/\/\S+/g;

/**
 * Runs that read from left to right, but begin or end with a sign that has no direction of its own. Each needs a space
 * before it, because a mark that follows a hashtag or a link could be read as a part of it.
 */
const HANDLE_IN_BRACKETS = /(?<!\S)\(@[\w.]+\)/g;
const HANDLE = /(?<!\S)@[\w.]*\w/g;
const LATIN_HASHTAG = /(?<!\S)#(?=\p{Script=Latin})/gu;
const PHONE_NUMBER = /(?<!\S|\p{Nd} )(?=(?:[ +-]?\p{Nd}){9})[+0۰٠]\p{Nd}{1,4}(?:[ -]\p{Nd}{1,8}){1,5}(?!\p{Nd})/gu;

export const isRightToLeftLanguage = (language: string): boolean =>
  /^(?:Arab|Hebr|Syrc|Thaa|Nkoo)$/.test(new Intl.Locale(language).maximize().script ?? '');

/** Decides by the majority of words, because a Persian title may start with a product's Latin name. */
export function isRightToLeft(text: string): boolean {
  const words = text.replace(HANDLE_OR_LINK, '').match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  return words.filter((word) => RIGHT_TO_LEFT.test(word)).length * 2 >= Math.max(1, words.length);
}

/**
 * Adds invisible marks to a right-to-left line, so that `@name` does not show as `name@`. `space` goes between
 * the groups of a phone number.
 */
export function markLeftToRightRuns(line: string, space = ' '): string {
  const mark = LEFT_TO_RIGHT_MARK;
  return (
    line
      .replace(HANDLE_IN_BRACKETS, `${mark}$&${mark}`)
      .replace(HANDLE, (handle) => mark + handle + (handle.endsWith('_') ? mark : ''))
      .replace(LATIN_HASHTAG, `${mark}#`)
      // Arabic digits keep their own direction after a mark, so each gap between them needs marks too.
      .replace(
        PHONE_NUMBER,
        (number) => mark + number.replace(/(?<=[٠-٩])[ -]/g, `${mark}$&${mark}`).replaceAll(' ', space),
      )
  );
}

const startsRightToLeft = (line: string) => RIGHT_TO_LEFT.test(/[\p{L}\u200e]/u.exec(line)?.[0] ?? '');

/** Keeps a line of a caption in order where its first letter decides its direction. Other lines get no marks. */
export function markDirection(line: string): string {
  if (!isRightToLeft(line) && !startsRightToLeft(line)) return line;
  const marked = markLeftToRightRuns(line);
  return startsRightToLeft(marked) ? marked : RIGHT_TO_LEFT_MARK + marked;
}
