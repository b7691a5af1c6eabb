import type { Post, Topic } from '../forum.ts';
import { differsOnlyByTypos } from '../language/typos.ts';
import type { Job, JobIn } from './job.ts';
import type { Baseline, PostChange } from './parts.ts';
import { MAX_SHOWN_LENGTH, MAX_SHOWN_LINES, splitSentences, textOf } from './post-change.ts';

/** Compares a live post's forum post with what went out. */

/** Discourse's default limit for a post. A longer post loses its middle. */
const MAX_TEXT = 32_000;
const SHOWN_BEFORE_DIFFERENCE = 60;
/** Stands for the author's name among the things that have left a post. The others are fingerprints of uploads. */
export const AUTHOR_NAME = 'author';

export function baselineOf(post: Post, { title }: Pick<Topic, 'title'>, uploads: string[], at: number): Baseline {
  const all = textOf(post);
  const text = all.length > MAX_TEXT ? `${all.slice(0, MAX_TEXT / 2)}\n${all.slice(-MAX_TEXT / 2)}` : all;
  return { at, title, text: text.replace(/\p{Cs}/gu, ''), uploads, authorId: post.userId, username: post.username };
}

/** Releases 0.1 and 0.2 kept no baseline. Their jobs know the title and the author, but not the words. */
export const baselineOfJob = (
  { baseline, title, username, source, status }: JobIn<'published'>,
  current: Baseline,
): Baseline =>
  baseline ?? {
    ...current,
    at: status.publication.at,
    title: title || current.title,
    authorId: source?.authorId,
    username: username || current.username,
  };

/** Discourse gives an anonymised member such a name. */
export const isAnonymousName = (username: string): boolean => /^anon\d+$/.test(username);

/** Replaces the name of an author who has been anonymised. */
export function anonymise<J extends Job>(job: J, username: string): J {
  if (isAnonymousName(job.username)) return job;
  return { ...job, username, isAnonymised: true, baseline: job.baseline && { ...job.baseline, username } };
}

/** What Instagram shows and the forum no longer does, unless a person has decided that it may stay. */
export function listWithdrawn({ content, status, isAnonymised }: JobIn<'published'>, uploads: string[]): string[] {
  const published = (content?.slides ?? []).flatMap(({ kind, fingerprint }) => (kind === 'card' ? [] : fingerprint));
  return [...(isAnonymised ? [AUTHOR_NAME] : []), ...published.filter((each) => !uploads.includes(each))].filter(
    (each) => !status.publication.keptDespite?.includes(each),
  );
}

/** Shortens a long sentence to the part where it begins to differ from `other`. */
function clip(sentence: string, other = ''): string {
  const [characters, others] = [[...sentence], [...other]];
  if (characters.length <= MAX_SHOWN_LENGTH) return sentence;
  const difference = characters.findIndex((character, index) => character !== others[index]);
  const start = Math.max(0, (difference < 0 ? characters.length : difference) - SHOWN_BEFORE_DIFFERENCE);
  const end = start + MAX_SHOWN_LENGTH;
  return `${start > 0 ? '…' : ''}${characters.slice(start, end).join('')}${end < characters.length ? '…' : ''}`;
}

/** Leaves out the sentences with corrected typos, which must not push the real change out of view. */
function compareSentences(before: string, after: string) {
  const toSentences = (text: string) => splitSentences(text).flatMap((each) => each.trim() || []);
  const [old, now] = [toSentences(before), toSentences(after)];
  const onlyIn = (one: string[], other: Set<string>) => one.filter((each) => !other.has(each));
  const movedIn = (one: string[], other: string[]) => one.filter((each, index) => each !== other[index]);
  let [removed, added] = [onlyIn(old, new Set(now)), onlyIn(now, new Set(old))];
  const isTypo = removed.map((each, index) => differsOnlyByTypos(each, added[index] ?? ''));
  [removed, added] = [removed.filter((_, index) => !isTypo[index]), added.filter((_, index) => !isTypo[index])];
  if (removed.length + added.length === 0) [removed, added] = [movedIn(old, now), movedIn(now, old)];
  const show = (one: string[], other: string[]) => [
    ...one.slice(0, MAX_SHOWN_LINES).map((each, index) => clip(each, other[index])),
    ...(one.length > MAX_SHOWN_LINES ? ['…'] : []),
  ];
  return { removed: show(removed, added), added: show(added, removed) };
}

/** Undefined if nothing has changed but typos, or the order of the pictures. */
export function findChange(before: Baseline, after: Baseline): PostChange | undefined {
  const isSameTitle = differsOnlyByTypos(before.title, after.title);
  const isSameText = differsOnlyByTypos(before.text, after.text);
  const haveUploadsChanged = before.uploads.toSorted().join() !== after.uploads.toSorted().join();
  // A member who only has a new name is the same author.
  const isSameAuthor =
    before.authorId === undefined ? before.username === after.username : before.authorId === after.authorId;
  const author = isSameAuthor ? undefined : { before: before.username, after: after.username };
  if (isSameTitle && isSameText && !haveUploadsChanged && !author) return undefined;
  return {
    oldTitle: isSameTitle ? undefined : before.title,
    newTitle: after.title,
    ...(isSameText ? { removed: [], added: [] } : compareSentences(before.text, after.text)),
    haveUploadsChanged,
    author,
  };
}
