import type { Job } from '../../domain/job/job.ts';
import type { PostChange, Warning } from '../../domain/job/parts.ts';
import { describePostChange } from '../../domain/job/post-change.ts';
import type { ShownPart } from '../../domain/job/shown.ts';
import { describeWarning } from '../../domain/job/warning.ts';
import { formatLongTime } from '../../domain/language/format-time.ts';
import type { Reason, Wording } from '../../domain/language/reason.ts';
import { codeBlock, inlineText, quotedText, sayInMarkdown } from '../../services/discourse/markdown.ts';
import type { Thread } from './thread-item.ts';

/** Shows in Markdown what a job would publish. */

/** Markdown's form of an address that may hold any character. */
export const linkTarget = (url: string): string => `<${encodeURI(url)}>`;

/** An error of another service means nothing to a moderator. The note about an upload needs it to name the file. */
const withoutErrors = (note: Reason): Reason =>
  note.code === 'uploadUnusable'
    ? note
    : { ...note, details: note.details?.filter(({ code }) => code !== 'text') ?? [] };

export const describeNotes = (notes: Reason[] = [], { say }: Wording): string[] =>
  notes.length > 0
    ? [`${say('notesLabel')}\n\n${notes.map((note) => `- ${inlineText(say(withoutErrors(note)))}`).join('\n')}`]
    : [];

const describeChange = (change: PostChange, wording: Wording): string[] =>
  describePostChange(change, wording).map(({ label, quote }) =>
    quote ? `${label}\n\n${quotedText(quote, wording.language)}` : inlineText(label),
  );

/** `isAlert` is for a group that may not be allowed to read a private post. */
export const describeWarnings = (job: Job, warnings: Warning[], wording: Wording, isAlert = false): string[] =>
  warnings.map((warning) => {
    const { text, quote, link } = describeWarning(job, warning, wording);
    if (warning.code === 'postChanged') {
      const change = isAlert && job.content?.isPrivate ? [] : describeChange(warning.change, wording);
      return [`**${inlineText(text)}**`, ...change].join('\n\n');
    }
    const quoted =
      quote && (warning.code === 'captionMissing' ? codeBlock(quote) : quotedText(quote, wording.language));
    const copy =
      link && wording.say({ code: warning.code === 'deadLink' ? 'seeReply' : 'seeCopy', url: linkTarget(link) });
    return [`**${inlineText(text)}**`, quoted, copy].filter(Boolean).join('\n\n');
  });

function describePart(part: ShownPart, pictures: Thread['pictures'], wording: Wording, timeZone: string): string[] {
  const { say, language } = wording;
  switch (part.kind) {
    case 'change':
      return [say('changeLabel'), ...describeChange(part.change, wording)];
    case 'slides':
      return (pictures?.markdown ?? []).map((picture, index) =>
        part.hasNumbers
          ? `${say({ code: 'slideLabel', number: part.slides[index]?.number ?? 0 })}\n${picture}`
          : picture,
      );
    case 'cover':
      return pictures?.cover ? [`${say('coverLabel')}\n${pictures.cover}`] : [];
    case 'caption':
      return [`${say('captionLabel')}\n\n${quotedText(part.text, language)}`];
    case 'firstComment':
      return [`${say('firstCommentLabel')}\n\n${quotedText(part.text, language)}`];
    case 'collaborator':
      return [sayInMarkdown(wording, { code: 'collaboratorLabel', handle: inlineText(part.text) })];
    case 'story':
      return pictures?.story ? [`${say('storyLabel')}\n${pictures.story}`] : [];
    case 'time':
      return [say({ code: 'chosenTimeLabel', time: formatLongTime(part.at, timeZone, language) })];
  }
}

/** `pictures` is undefined if they cannot be shown. */
export const describeParts = (
  parts: ShownPart[],
  pictures: Thread['pictures'],
  wording: Wording,
  timeZone = 'UTC',
): string => parts.flatMap((part) => describePart(part, pictures, wording, timeZone)).join('\n\n');
