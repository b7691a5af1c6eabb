import { shortenText } from '../../../domain/compose/text/shorten.ts';
import type { Post } from '../../../domain/forum.ts';
import type { Yes } from '../../../domain/job/consent-transitions.ts';
import type { AuthorWords } from '../../../domain/job/doubt.ts';
import { withoutTrimmedMail } from '../../../domain/language/own-lines.ts';
import { parseAnswer } from '../../../domain/language/parse-answer.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import type { Settings } from '../../../domain/settings/schema.ts';
import { isEdited } from '../authorize.ts';
import { findSeenPreview } from '../moderators/seen-preview.ts';
import type { ThreadReading } from '../thread-reading.ts';
import type { VoteChanges } from '../votes.ts';
import type { Hint } from './author-text.ts';

/** What one reply in an author's thread means. `words` are for the moderators. Without a no, they also suspend a yes. */
export type AuthorReply = { reply: Post; words?: AuthorWords | undefined } & (
  | { kind: 'yes'; yes: Yes }
  | { kind: 'no' }
  | { kind: 'hint'; hint: Hint }
);

export interface AnswerContext {
  authorId: number;
  botName: string;
  reading: ThreadReading;
  answers: Settings['consentMessage'];
  wording: Wording;
}

const MAX_WORDS_LENGTH = 1000;

/** The date is part of the id, because a restored forum uses post ids again, and an edit says something new. */
export const authorWordsOf = ({ id, updatedAt, raw = '' }: Post): AuthorWords => ({
  messageId: `${id}@${updatedAt}`,
  text: shortenText(withoutTrimmedMail(raw).trim(), MAX_WORDS_LENGTH),
});

/** Whether a post can give or refuse consent. Staff can edit anyone's post, so an edited post cannot. */
export const isOwnUneditedReply = (post: Post, authorId: number): boolean =>
  post.userId === authorId && !post.isWithdrawn && !isEdited(post);

const parse = (reply: Post, { answers, botName, wording }: AnswerContext) =>
  parseAnswer(reply.raw ?? '', answers, { botName, writer: reply, wording });

/** People send a condition and a yes as two replies, too. */
function followsUnansweredWords(reply: Post, context: AnswerContext): boolean {
  const { reading, authorId } = context;
  const previous = reading.replies.findLast(
    (each) => each.id < reply.id && each.userId === authorId && parse(each, context).kind !== 'courtesy',
  );
  return (
    previous !== undefined && parse(previous, context).kind === 'other' && !reading.hasPostBetween(previous, reply)
  );
}

/** Returns undefined for a reply that needs no response. */
export function interpretAuthorReply(reply: Post, context: AnswerContext): AuthorReply | undefined {
  const { kind, hasOtherText } = parse(reply, context);
  const hint = (name: Hint, words?: AuthorWords): AuthorReply => ({ reply, kind: 'hint', hint: name, words });
  if (reply.isWithdrawn) return undefined;
  if (reply.userId !== context.authorId) return kind === 'yes' || kind === 'no' ? hint('notTheAuthor') : undefined;
  if (kind === 'courtesy') return hint('courtesy');
  if (kind === 'other') return hint('passedOn', authorWordsOf(reply));
  if (isEdited(reply)) return hint('edited', kind === 'no' ? authorWordsOf(reply) : undefined);
  if (kind === 'no') return { reply, kind, words: hasOtherText ? authorWordsOf(reply) : undefined };
  if (followsUnansweredWords(reply, context)) return hint('passedOn');

  const seen = findSeenPreview(context.reading.previewsBefore(reply), reply);
  return seen
    ? { reply, kind, yes: { key: seen.key, drawingHash: seen.drawingHash, replyId: reply.id } }
    : hint('newerPreview');
}

/** What the author's new or withdrawn vote means. `hasNewWords` says that words have arrived which may be newer. */
export function interpretAuthorVotes(
  { current, added, withdrawnBy }: VoteChanges,
  hasNewWords: boolean,
): AuthorReply | undefined {
  if (!current) return undefined;
  const { post: reply, preview } = current;
  if (added.some(({ isYes }) => !isYes)) return { reply, kind: 'no' };
  if (added.length === 0) return withdrawnBy.length > 0 ? { reply, kind: 'hint', hint: 'yesChanged' } : undefined;
  const counts = preview && !hasNewWords && reply.version === 1 && added.some(({ postId }) => postId === reply.id);
  return counts
    ? { reply, kind: 'yes', yes: { key: preview.key, drawingHash: preview.drawingHash, replyId: reply.id } }
    : { reply, kind: 'hint', hint: 'oldPoll' };
}
