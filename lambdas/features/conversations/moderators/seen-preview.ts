import type { Post } from '../../../domain/forum.ts';
import { isSameVersion } from '../../../domain/job/content.ts';
import { MINUTE, SECOND } from '../../../domain/time.ts';
import type { ShownPreview } from '../thread-item.ts';

/** A preview that is newer than this may have arrived while a reply was being typed. */
export const TYPING_TIME = 3 * MINUTE;

/** A moderator who is waiting for a response sees it sooner. */
const WAITING_TIME = 15 * SECOND;

const isSame = (a: ShownPreview, b: ShownPreview) =>
  isSameVersion(a, b) && (a.chosenTime ?? 0) === (b.chosenTime ?? 0) && (a.doubtCount ?? 0) === (b.doubtCount ?? 0);

function wasSeen(preview: ShownPreview, { createdAt, userId }: Post): boolean {
  // Nobody can start a reply before the thread's first post exists.
  if (preview.postNumber === 1 || preview.at <= createdAt - TYPING_TIME) return true;
  if (preview.forUserId !== userId) return false;
  return preview.isOwnEdit === true || preview.at <= createdAt - WAITING_TIME;
}

/** The newest preview, if the writer of a reply has seen what it shows. `previews` are those before the reply, oldest first. */
export function findSeenPreview(previews: ShownPreview[], reply: Post): ShownPreview | undefined {
  const newest = previews.at(-1);
  if (!newest) return undefined;
  const repliedTo = previews.find(({ postNumber }) => postNumber === reply.replyToNumber);
  if (repliedTo) return isSame(repliedTo, newest) ? newest : undefined;

  // Nothing may differ after the last preview that the writer has seen.
  const seenIndex = previews.findLastIndex((preview) => wasSeen(preview, reply));
  return seenIndex >= 0 && previews.slice(seenIndex).every((preview) => isSame(preview, newest)) ? newest : undefined;
}
