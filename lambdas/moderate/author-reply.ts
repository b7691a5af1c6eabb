import type { Post } from '../forum/types.ts';
import { parseAnswer } from '../forum-commands/parse-answer.ts';
import type { Yes } from '../job/consent-transitions.ts';
import type { Settings } from '../settings/schema.ts';
import type { ShownPreview } from '../store/thread.ts';
import type { Hint } from './author-text.ts';
import { isEdited } from './authorize.ts';
import { findSeenPreview } from './seen-preview.ts';

/** What one reply in an author's thread means. `stopsYes` marks a reply that is no valid no, but is reason enough to wait. */
export type AuthorReply = { reply: Post } & (
  | { kind: 'yes'; yes: Yes }
  | { kind: 'no' }
  | { kind: 'hint'; hint: Hint; stopsYes?: boolean }
);

export interface AnswerContext {
  authorId: number;
  previews: ShownPreview[];
  wording: Settings['consentMessage'];
}

/** Whether a post can give or refuse consent. Staff can edit anyone's post, so an edited post cannot. */
export const isOwnUneditedReply = (post: Post, authorId: number): boolean =>
  post.userId === authorId && !post.isWithdrawn && !isEdited(post);

/** Returns undefined for a reply that needs no response. */
export function interpretAuthorReply(
  reply: Post,
  { authorId, previews, wording }: AnswerContext,
): AuthorReply | undefined {
  const answer = parseAnswer(reply.raw ?? '', wording);
  if (reply.isWithdrawn || answer === 'courtesy') return undefined;
  if (answer === 'unclear') return reply.userId === authorId ? { reply, kind: 'hint', hint: 'unclear' } : undefined;
  if (!isOwnUneditedReply(reply, authorId)) {
    return reply.userId === authorId
      ? { reply, kind: 'hint', hint: 'edited', stopsYes: answer === 'no' }
      : { reply, kind: 'hint', hint: 'notTheAuthor' };
  }
  if (answer === 'no') return { reply, kind: 'no' };
  const earlier = previews.filter(({ postNumber }) => postNumber < reply.number);
  const seen = findSeenPreview(earlier, reply);
  return seen
    ? { reply, kind: 'yes', yes: { key: seen.key, drawingHash: seen.drawingHash, replyId: reply.id } }
    : { reply, kind: 'hint', hint: 'newerPreview' };
}
