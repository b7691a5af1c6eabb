import type { Reason } from '../language/reason.ts';
import { CAPTION, HASHTAG } from '../settings/caption-limits.ts';

/** The hashtags that an edit adds to a caption. */

/** Instagram ignores case and width. */
const normalize = (hashtag: string) => hashtag.normalize('NFKC').toLowerCase();

/** The hashtags that the caption lacks, each once. */
export function findNewHashtags(caption: string, hashtags: string[]): string[] {
  const seen = new Set(caption.match(HASHTAG)?.map(normalize));
  return hashtags.filter((hashtag) => !seen.has(normalize(hashtag)) && seen.add(normalize(hashtag)));
}

/** The hashtags join a last line of hashtags, or else start a paragraph. */
export function appendHashtags(caption: string, hashtags: string[]): string {
  const lastLine = caption.split('\n').at(-1) ?? '';
  const separator = lastLine.replace(HASHTAG, '').trim() === '' ? ' ' : '\n\n';
  return [caption, hashtags.join(' ')].filter(Boolean).join(separator);
}

/** Why Instagram would refuse a caption to which hashtags were added. */
export function findHashtagProblem(caption: string): Reason | undefined {
  const count = caption.match(HASHTAG)?.length ?? 0;
  if (count > CAPTION.hashtags) return { code: 'noRoomForHashtags', count, limit: CAPTION.hashtags };
  if (caption.length > CAPTION.length)
    return { code: 'noLengthForHashtags', count: caption.length, limit: CAPTION.length };
  return undefined;
}

/** The caption can have grown since the edit, so a hashtag without room is left out. */
export function addHashtags(original: string, hashtags: string[] = []): { caption: string; notes: Reason[] } {
  let caption = original;
  const leftOut: string[] = [];
  for (const hashtag of findNewHashtags(original, hashtags)) {
    const longer = appendHashtags(caption, [hashtag]);
    if (findHashtagProblem(longer)) leftOut.push(hashtag);
    else caption = longer;
  }
  return { caption, notes: leftOut.length > 0 ? [{ code: 'addedHashtagsLeftOut', hashtags: leftOut.join(' ') }] : [] };
}
