import { isDeepStrictEqual } from 'node:util';
import type { Post } from '../../domain/forum.ts';
import { isIn } from '../../domain/job/job.ts';
import {
  AUTHOR_NAME,
  anonymise,
  baselineOf,
  baselineOfJob,
  findChange,
  isAnonymousName,
  listWithdrawn,
} from '../../domain/job/live-change.ts';
import { cancelRemoval, requestCheck, requestRemoval } from '../../domain/job/publish-transitions.ts';
import { addWarning } from '../../domain/job/warning.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { MINUTE } from '../../domain/time.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchEditors } from '../../services/discourse/revisions.ts';
import type { VisiblePost } from '../../services/discourse/visibility.ts';
import { loadComposer } from '../preview/compose-post.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/** Tells the moderators what has changed in the forum post behind a live post. */

/** An author often edits several times in a row. */
const BETWEEN_MESSAGES = 10 * MINUTE;

/** Drops the name of an anonymised author from this job, and from that member's other publications. */
export async function followAuthor(context: PublishedJobContext, { userId, username }: Post): Promise<void> {
  const { deps, job, now } = context;
  const isSameMember = (job.source?.authorId ?? userId) === userId;
  if (!isSameMember || !isAnonymousName(username) || isAnonymousName(job.username)) return;
  const { jobIds = [] } = (await deps.ledger.authorOf({ userId })) ?? {};
  for (const id of jobIds.filter((each) => each !== job.id)) {
    const stored = await deps.ledger.jobs.get(id);
    if (!stored || stored.source?.authorId !== userId) continue;
    await deps.ledger.jobs.change(stored, (other) => {
      if (isIn(other, 'published')) return requestCheck(anonymise(other, username), now);
      return isIn(other, 'removed') ? anonymise(other, username) : other;
    });
  }
  context.job = anonymise(context.job, username);
}

/** The bridge never deletes a post for this by itself, because an author may only have replaced a photo. */
function askToTakeDown(context: PublishedJobContext, withdrawn: string[]): void {
  const { job, now } = context;
  const { removal } = job.status;
  if (isDeepStrictEqual(withdrawn, removal?.withdrawn ?? [])) return;
  const cause: Reason = { code: withdrawn.includes(AUTHOR_NAME) ? 'authorAnonymised' : 'pictureRemoved' };
  context.job =
    withdrawn.length > 0
      ? requestRemoval(job, { by: 'forum', cause, deletes: false, withdrawn }, { code: 'stillLive', why: cause }, now)
      : cancelRemoval(job, { code: 'pictureIsBack' }, now);
}

/** The warning and the new baseline are stored in one write, so that a change is told once. */
export async function checkForChanges(
  context: PublishedJobContext,
  { post, topic }: VisiblePost,
  mayAskToRemove: boolean,
): Promise<void> {
  const { deps, account, job, now } = context;
  const forum = new Forum(deps);
  const site = await forum.site();
  const uploads = (await loadComposer()).listUploads({ settings: deps.settings, account, post, topic, site });
  const current = baselineOf(post, topic, uploads, now);
  const before = baselineOfJob(job, current);

  const withdrawn = mayAskToRemove ? listWithdrawn(job, uploads) : [];
  const asked = [...withdrawn, ...(job.status.removal?.withdrawn ?? [])];
  askToTakeDown(context, withdrawn);
  // The question about a picture is message enough for its removal, its replacement and its return.
  const isAboutPictures = asked.some((each) => before.uploads.includes(each) !== uploads.includes(each));
  const baseline = isAboutPictures ? { ...before, uploads } : before;
  context.job = { ...context.job, title: topic.title, username: post.username, baseline };

  // A typo's correction leaves the baseline as it is, so that many small edits add up to a change.
  const change = findChange(baseline, current);
  if (!change) return;
  const tellAt = (job.warnings?.findLast(({ code }) => code === 'postChanged')?.at ?? 0) + BETWEEN_MESSAGES;
  if (now < tellAt) return context.checkAgainAt(tellAt);
  const editors = change.author ? [] : await fetchEditors(forum, post, before.at);
  context.job = addWarning(
    { ...context.job, baseline: current },
    { code: 'postChanged', change: { ...change, editors } },
    now,
  );
}
