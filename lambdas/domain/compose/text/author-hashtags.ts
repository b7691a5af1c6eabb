import { CAPTION, HASHTAG } from '../../settings/caption-limits.ts';
import { type Line, rewriteLines } from './line-builder.ts';

const MAX_LENGTH = 100;
/** Hashtags with or without spaces between them. The sign in "C#9" or in an address starts none. */
const RUN = new RegExp(String.raw`(?<![\p{sc=Latin}\d_/&])${HASHTAG.source}(?: ?${HASHTAG.source}){0,60}`, 'gu');
const ENDS_SENTENCE = /(?:^|[.!?。！？؟\p{Extended_Pictographic}]\uFE0F?) ?$/u;
/** "#12" is a number, and "#00ff00" is a colour. */
const isHashtag = (tag: string) => /\p{L}/u.test(tag) && !/^#(?=.*\d)[\da-f]{6}$/i.test(tag);

/** Collects the author's hashtags, and removes those that stand after a line's sentences. One in a sentence stays as a word. */
export function takeHashtags(all: Line[]): { lines: Line[]; hashtags: string[] } {
  const found = new Map<string, string>();
  const lines = rewriteLines(all, ({ text }) =>
    text
      .replace(RUN, (run, index: number) => {
        const tags = run.match(HASHTAG) ?? [];
        if (!tags.some(isHashtag)) return run;
        for (const tag of tags.filter(isHashtag)) {
          const name = tag.slice(1);
          if (name.length <= MAX_LENGTH && !found.has(name.toLowerCase())) found.set(name.toLowerCase(), `#${name}`);
        }
        const before = text.slice(Math.max(0, index - 5), index);
        if (index + run.length === text.length && ENDS_SENTENCE.test(before)) return '';
        return (/\p{L}$/u.test(before) ? ' ' : '') + tags.join(' ');
      })
      .trimEnd(),
  );
  return { lines, hashtags: [...found.values()].slice(0, 2 * CAPTION.hashtags) };
}
