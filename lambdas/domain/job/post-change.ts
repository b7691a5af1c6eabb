import type { Post, Topic } from '../forum.ts';
import { ENGLISH_WORDING } from '../language/reason.ts';
import type { Job } from './job.ts';
import type { PostChange, PostSummary } from './parts.ts';
import { fingerprintPost } from './source.ts';

/** Authors add news at the start or the end, so a long post loses its middle. */
const KEPT_AT_EACH_END = 2000;
export const MAX_SHOWN_LINES = 5;
export const MAX_SHOWN_LENGTH = 300;
const PICTURE = /!\[[^\]\n]{0,500}\]\([^)\n]{0,2000}\)/g;

export const textOf = ({ raw = '' }: Post): string => raw.replace(PICTURE, '');

export const splitSentences = (text: string): string[] => text.split(/\n|(?<=[.!?。！？])\s+/);

export function summarizePost(post: Post, topic: Pick<Topic, 'title'>, uploads: string[]): PostSummary {
  const characters = [...textOf(post)];
  const sentences = splitSentences(characters.join(''));
  let start = 0;
  const lines = sentences.flatMap((sentence) => {
    const [from, line] = [start, sentence.trim()];
    start += [...sentence].length + 1;
    const isNearAnEnd = from < KEPT_AT_EACH_END || start > characters.length - KEPT_AT_EACH_END;
    return line && isNearAnEnd ? [...line].slice(0, MAX_SHOWN_LENGTH).join('') : [];
  });
  return { fingerprint: fingerprintPost(post, topic), title: topic.title, lines, uploads };
}

/**
 * Stores the post as it is now, for a job that a person looks at. The version before the first change is kept until
 * that person approves.
 */
export function withPostSummary<J extends Job>(job: J, post: PostSummary): J {
  const before = job.postBeforeChange ?? job.post;
  return { ...job, post, postBeforeChange: before && before.fingerprint !== post.fingerprint ? before : undefined };
}

export function postChangeOf({ post, postBeforeChange: before }: Job): PostChange | undefined {
  if (!post || !before) return undefined;
  const onlyIn = (one: PostSummary, other: PostSummary) =>
    one.lines.filter((line) => !other.lines.includes(line)).slice(0, MAX_SHOWN_LINES);
  return {
    oldTitle: before.title === post.title ? undefined : before.title,
    newTitle: post.title,
    removed: onlyIn(before, post),
    added: onlyIn(post, before),
    haveUploadsChanged: before.uploads.join() !== post.uploads.join(),
  };
}

/** Each entry is a label, and text of the author that belongs under it. */
export function describePostChange(change: PostChange, { say } = ENGLISH_WORDING): { label: string; quote?: string }[] {
  const { oldTitle, newTitle, removed, added, haveUploadsChanged, author, editors = [] } = change;
  return [
    editors.length > 0 && { label: say({ code: 'editedBy', names: editors.join(', ') }) },
    author !== undefined && { label: say({ code: 'authorChanged', ...author }) },
    oldTitle !== undefined && { label: say('titleWas'), quote: oldTitle },
    oldTitle !== undefined && { label: say('titleIs'), quote: newTitle },
    removed.length > 0 && { label: say('linesRemoved'), quote: removed.join('\n') },
    added.length > 0 && { label: say('linesAdded'), quote: added.join('\n') },
    haveUploadsChanged && { label: say('uploadsChanged') },
  ].filter((entry) => entry !== false);
}
