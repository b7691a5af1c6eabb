import { expandEmoji } from './emoji-shortcodes.ts';
import { sanitizeLine } from './sanitize.ts';

const LINK = /!?\[([^[\]]{1,200})\]\((?:https?:\/)?\/[^\s()]{1,500}\)/g;
/** Marks count only in pairs around words, so "2*3*4" and "snake_case_name" keep theirs. */
const EMPHASIS = /(?<![\w*])(\*{1,3}|_{1,3})(?=[^\s*_])(.{0,250}?[^\s*_])\1(?![\w*])/g;

/** Discourse shows a title as it was typed, but authors still put Markdown in it. */
export function toPlainTitle(title: string): string {
  const plain = expandEmoji(title)
    .replace(/^#{1,6} /, '')
    .replace(LINK, '$1')
    .replace(/~~[^~]{1,250}~~/g, '')
    .replace(/`([^`]{1,250})`/g, '$1')
    .replace(EMPHASIS, '$2')
    .replace(EMPHASIS, '$2');
  return sanitizeLine(plain);
}
