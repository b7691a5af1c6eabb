import { LONGEST_COMMENT } from '../../../domain/job/engagement.ts';
import { listUntoldComments } from '../../../domain/job/follower-comments.ts';
import { type Job, listAllPublications, publicationOf } from '../../../domain/job/job.ts';
import type { Wording } from '../../../domain/language/reason.ts';
import { inlineText } from '../../../services/discourse/markdown.ts';
import type { ThreadPost } from '../bot-post.ts';
import { linkTarget } from '../preview-text.ts';

/** Discourse takes 32,000 characters, and escapes can make a text four times as long. */
const MAX_LENGTH = 24_000;

/**
 * The message with a job's untold comments. Each comment is one line behind its number, so that no copy of the message
 * can be read as a command. A comment for which `isShown` is false gets only its number.
 */
export function buildCommentsPost(
  job: Job,
  { say }: Wording,
  { isShown = () => true, withLink = true }: { isShown?: ((words: string) => boolean) | undefined; withLink?: boolean },
): ThreadPost {
  const untold = listUntoldComments(job);
  let length = 0;
  const lines = untold.map(({ number, username, text }) => {
    const words = `${inlineText(username) || '?'}: ${inlineText(text)}${[...text].length < LONGEST_COMMENT ? '' : '…'}`;
    length += words.length;
    return `**${number}.** ${length <= MAX_LENGTH && isShown(`${username} ${text}`) ? words : say('commentNotShown')}`;
  });
  const { permalink } =
    listAllPublications(job).find(({ mediaId }) => mediaId === untold[0]?.mediaId) ?? publicationOf(job) ?? {};
  const parts = [
    say('commentsHeading'),
    ...lines,
    job.commentLog?.hasUnshown && say('commentsLeftOut'),
    say({ code: 'toAnswerComment', number: String(untold[0]?.number) }),
    withLink && permalink && say({ code: 'seeOnInstagram', url: linkTarget(permalink) }),
  ];
  const comments = Object.fromEntries(untold.map(({ number, id }) => [String(number), id]));
  return { text: parts.filter(Boolean).join('\n\n'), marker: { comments } };
}
