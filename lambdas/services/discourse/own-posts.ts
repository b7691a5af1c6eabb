import { PUBLIC, TRANSLATED_PUBLIC } from '../../domain/language/catalogues/public.ts';

/** Begins the bridge's posts in public topics, where readers do not see it. It stays when the key's user changes. */
const MARKER = '<!-- ig-bridge -->';

/** Releases 0.1 and 0.2 wrote no marker. Their replies and their link pages begin with these words. */
const UNMARKED =
  /^<p>(?:This post is now on Instagram:|These are the posts that we have shared on Instagram, newest first\.)/;

/** A topic's posts come without their Markdown, and so without the marker. There the words show a translated post. */
const TRANSLATED_OPENINGS = [PUBLIC, ...Object.values(TRANSLATED_PUBLIC)].flatMap((words) => [
  `<p>${words.nowOnInstagram}`,
  `<p>${words.noLongerOnInstagram}`,
  `<p>${words.linkPageIntroduction}`,
]);

export const markAsOwn = (text: string): string => `${MARKER}\n\n${text}`;

export function isOwnPublicPost({
  raw,
  cooked = '',
}: {
  raw?: string | undefined;
  cooked?: string | undefined;
}): boolean {
  if (UNMARKED.test(cooked)) return true;
  return raw === undefined ? TRANSLATED_OPENINGS.some((words) => cooked.startsWith(words)) : raw.startsWith(MARKER);
}
