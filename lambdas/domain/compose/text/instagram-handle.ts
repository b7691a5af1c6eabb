import { removeUnprintable } from './sanitize.ts';

const PROFILE = /^(?:https?:\/\/)?(?:www\.|m\.)?(?:instagram\.com|instagr\.am)\/@?([^/?#\s]+)\/?(?:[?#]\S*)?$/i;
const HANDLE = /^(?!\.|.*\.\.|.*\.$)[\w.]{1,30}$/;
/** The paths of Instagram's own pages, and words that people type when they have no account. */
const NOT_A_HANDLE =
  /^(?:p|reels?|tv|stories|explore|accounts|direct|share|instagram\.com|www\..*|no|none|nope|n\.?a|nil|null|yes|true|false|_+)$/i;

/** Returns `@name` for `name`, `@name` or a profile URL. Returns '' for other input, which might tag a stranger. */
export function parseInstagramHandle(field: string): string {
  const typed = removeUnprintable(field)
    .replace(/[\u200E\u200F]/g, '')
    .trim();
  const name = PROFILE.exec(typed)?.[1] ?? typed.replace(/^[@＠]/, '');
  return HANDLE.test(name) && !NOT_A_HANDLE.test(name) ? `@${name}` : '';
}
