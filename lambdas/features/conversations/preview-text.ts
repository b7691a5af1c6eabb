import type { Job } from '../../domain/job/job.ts';
import type { Warning } from '../../domain/job/parts.ts';
import { describePostChange } from '../../domain/job/post-change.ts';
import type { ShownPart } from '../../domain/job/shown.ts';
import { describeWarning } from '../../domain/job/warning.ts';
import { formatLongTime } from '../../domain/language/format-time.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { describeReason } from '../../domain/language/reason.ts';
import { codeBlock, inlineText, quotedText } from '../../services/discourse/markdown.ts';
import type { Thread } from './thread-item.ts';

/** Shows in Markdown what a job would publish. */

export const describeReplies = ({ postId }: Job): string => `**Reply to this message with one of these:**

- \`approve this\` publishes it as shown.
- \`reject this\` keeps it off Instagram.
- \`caption: Your own words\` replaces the whole caption.
- \`slides: 2, 1\` puts the slides in that order, and drops the others. \`slides: 2 only\` keeps one.
- \`at: friday 18:00\` chooses the time.
- \`reset edits\` undoes all such changes.

Your changes are only for Instagram. The forum post stays as it is. If the forum refuses a reply as too similar to your last one, write \`approve P${postId}\` or \`reject P${postId}\`.`;

export const SHORT_REPLY_HELP =
  'Reply `approve this` or `reject this`, or change it with `caption:`, `slides:` or `at:`.';

export const describeNotes = (notes: Reason[] = []): string[] =>
  notes.length > 0
    ? [`**Please note**\n\n${notes.map((note) => `- ${inlineText(describeReason(note))}`).join('\n')}`]
    : [];

export const describeWarnings = (job: Job, warnings: Warning[]): string[] =>
  warnings.map((warning) => {
    const { text, quote, link } = describeWarning(job, warning);
    const quoted = quote && (warning.code === 'captionMissing' ? codeBlock(quote) : quotedText(quote));
    return [`**${inlineText(text)}**`, quoted, link && `[See that copy](<${encodeURI(link)}>)`]
      .filter(Boolean)
      .join('\n\n');
  });

function describePart(part: ShownPart, pictures: Thread['pictures'], timeZone: string): string[] {
  switch (part.kind) {
    case 'change':
      return [
        '**The post has changed on the forum.**',
        ...describePostChange(part.change).map(({ label, quote }) =>
          quote ? `${label}\n\n${quotedText(quote)}` : label,
        ),
      ];
    case 'slides':
      return (pictures?.markdown ?? []).map((picture, index) =>
        part.hasNumbers ? `**Slide ${part.slides[index]?.number}**\n${picture}` : picture,
      );
    case 'cover':
      return pictures?.cover ? [`**Cover of the reel**\n${pictures.cover}`] : [];
    case 'caption':
      return [`**Caption**\n\n${quotedText(part.text)}`];
    case 'firstComment':
      return [`**First comment**\n\n${quotedText(part.text)}`];
    case 'collaborator':
      return [`**Invited as a collaborator:** ${inlineText(part.text)}`];
    case 'story':
      return pictures?.story ? [`**Story**\n${pictures.story}`] : [];
    case 'time':
      return [`**Chosen time:** ${formatLongTime(part.at, timeZone)}`];
  }
}

/** `pictures` is undefined if they cannot be shown. */
export const describeParts = (parts: ShownPart[], pictures: Thread['pictures'], timeZone = 'UTC'): string =>
  parts.flatMap((part) => describePart(part, pictures, timeZone)).join('\n\n');
