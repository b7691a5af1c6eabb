import * as z from 'zod';
import { toServiceError } from '../../domain/errors.ts';
import type { Post } from '../../domain/forum.ts';
import { normalizeName } from '../../domain/settings/values.ts';
import { NotAccessible } from './client.ts';
import type { Forum } from './forum.ts';
import { timestamp } from './responses.ts';

const MAX_REVISIONS = 12;

/** One change to a post or, for a first post, to its topic. */
export interface Revision {
  username: string;
  at: number;
  addedTags: string[];
  /** Whether the title or the body changed, and not only the tags or the category. */
  changesText: boolean;
}

const tagNames = z
  .array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]).transform(normalizeName))
  .nullish()
  .catch(undefined);

/** Discourse sends a diff even if nothing changed. The author's own text is escaped in it. */
const DIFF_MARKUP = /<(?:ins|del)\b|<[^<>]*class="[^"]*diff-(?:ins|del)/;

const revisionResponse = z
  .object({
    username: z.string(),
    created_at: timestamp,
    previous_revision: z.number().nullish(),
    tags_changes: z.object({ previous: tagNames, current: tagNames }).nullish(),
    body_changes: z.object({ side_by_side_markdown: z.string() }).nullish(),
    title_changes: z.object({ inline: z.string() }).nullish(),
  })
  .transform(({ username, created_at, previous_revision, tags_changes: tags, body_changes, title_changes }) => ({
    username: normalizeName(username),
    at: created_at,
    addedTags: (tags?.current ?? []).filter((tag) => !tags?.previous?.includes(tag)),
    // A response without a diff does not show that the body is unchanged.
    changesText: !body_changes || DIFF_MARKUP.test(body_changes.side_by_side_markdown + (title_changes?.inline ?? '')),
    previous: previous_revision,
  }));

/**
 * A post's revisions, newest first, up to the first one for which `isLast` is true.
 * Returns undefined if the forum does not show them, or if there are too many.
 */
export async function fetchRevisions(
  forum: Forum,
  post: Post,
  isLast: (revision: Revision) => boolean,
): Promise<Revision[] | undefined> {
  const revisions: Revision[] = [];
  if (post.version === 1) return revisions;
  for (let name = 'latest'; revisions.length < MAX_REVISIONS; ) {
    const revision = await forum.get(`/posts/${post.id}/revisions/${name}.json`, revisionResponse, 'bridge');
    if (revision instanceof NotAccessible) return undefined;
    revisions.push(revision);
    // Revision 1 is the post as it was written, and has no page.
    if (isLast(revision) || !revision.previous || revision.previous < 2) return revisions;
    name = String(revision.previous);
  }
  return undefined;
}

/** Who has changed a post's title or text since a time. Empty if the forum does not say, or cannot be read now. */
export async function fetchEditors(forum: Forum, post: Post, since: number): Promise<string[]> {
  const revisions = await fetchRevisions(forum, post, ({ at }) => at <= since).catch(toServiceError);
  if (!Array.isArray(revisions)) return [];
  // A quick edit makes no revision. It joins the post as it was written, or the last revision.
  if (revisions.length === 0) return [post.username];
  const edits = revisions.filter(({ at, changesText }, index) => changesText && (at > since || index === 0));
  return [...new Set(edits.map(({ username }) => username))];
}
