/** Begins the bridge's posts in public topics, where readers do not see it. It stays when the key's user changes. */
const MARKER = '<!-- ig-bridge -->';

/** Releases 0.1 and 0.2 wrote no marker. Their replies and their link pages begin with these words. */
const UNMARKED =
  /^<p>(?:This post is now on Instagram:|These are the posts that we have shared on Instagram, newest first\.)/;

export const markAsOwn = (text: string): string => `${MARKER}\n\n${text}`;

export const isOwnPublicPost = ({ raw, cooked }: { raw?: string | undefined; cooked?: string | undefined }): boolean =>
  raw?.startsWith(MARKER) || UNMARKED.test(cooked ?? '');
