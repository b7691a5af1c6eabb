import { CAPTION, HASHTAG, TAG_CHARACTER } from '../../settings/caption-limits.ts';

/**
 * Before a template is rendered, each # and @ in forum text is replaced with a Unicode noncharacter. After rendering,
 * these masks show which signs came from the forum and which from the admin's template, whatever filters ran.
 */
const SIGNS = '#＃@＠';
const MASKS = '\uFDD0\uFDD1\uFDD2\uFDD3';
const MASKED_RUN = new RegExp(`[${MASKS}]+`, 'g');

const TAG_FOLLOWS = new RegExp(String.raw`\.?${TAG_CHARACTER}`, 'uy');
const WORD_BEFORE = /(?<=[\p{L}\p{N}\p{M}_#＃@＠])/uy;
const MENTION = /(?<![\p{L}\p{N}_])[@＠]+(\w)/gu;

function matchesAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

export const maskTagSigns = (text: string): string =>
  text.replace(/[\uFDD0-\uFDD3]/g, '').replace(/[#＃@＠]/g, (sign) => MASKS.charAt(SIGNS.indexOf(sign)));

/** "@name", "#word" and "#12" lose their sign, "#1" and "#412" get a №, "C#9" gets a space after it, and "C#" and "@ noon" stay. */
export function unmaskTagSigns(text: string): string {
  return text.replace(MASKED_RUN, (run, index: number) => {
    const signs = run.replace(/./g, (each) => SIGNS.charAt(MASKS.indexOf(each)));
    const end = index + run.length;
    if (!matchesAt(TAG_FOLLOWS, text, end)) return signs;
    if (text[end] === '.' && /[#＃]$/.test(signs)) return signs;
    if (matchesAt(WORD_BEFORE, text, index)) return `${signs} `;
    return signs === '#' && /^(?:1|(?!20\d\d)\d{3,6})(?!\w)/.test(text.slice(end, end + 7)) ? '№' : '';
  });
}

/** Hashtags and mentions over Instagram's limits become plain words. In a line of only hashtags, they are removed. */
export function limitTags(text: string): { text: string; hashtags: number; mentions: number } {
  let hashtags = 0;
  let mentions = 0;
  const lines = text.split('\n').map((line) => {
    const isAllTags = !/[\p{L}\p{N}]/u.test(line.replace(HASHTAG, ''));
    const before = hashtags;
    const kept = line.replace(HASHTAG, (tag) =>
      ++hashtags <= CAPTION.hashtags ? tag : isAllTags ? ' ' : ` ${tag.slice(1)}`,
    );
    return hashtags > Math.max(before, CAPTION.hashtags) ? kept.replace(/ {2,}/g, ' ').trim() : kept;
  });
  const limited = lines
    .join('\n')
    .replace(MENTION, (_, first: string) => (++mentions <= CAPTION.mentions ? `@${first}` : first));
  return { text: limited, hashtags, mentions };
}
