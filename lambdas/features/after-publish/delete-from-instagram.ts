import { toServiceError } from '../../domain/errors.ts';
import { type Job, listAllPublications } from '../../domain/job/job.ts';
import type { Publication } from '../../domain/job/publication.ts';
import { INSTAGRAM_CLOCK_SKEW } from '../../domain/job/publish-outcome.ts';
import { CONSISTENCY_WINDOW, markRemoved, requestRemoval } from '../../domain/job/publish-transitions.ts';
import { mayBeLive } from '../../domain/job/story.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { textReason, withDetails } from '../../domain/language/reason.ts';
import { MINUTE } from '../../domain/time.ts';
import { GraphError, isUnknownObject } from '../../services/instagram/errors.ts';
import { deletePost, isStoryUnlisted, readPermalink } from '../../services/instagram/live-posts.ts';
import { allowsDeleting } from './check-source-post.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/** Meta also says "unknown" when the token cannot read a post. So the account's list must lack the post too. */
export async function isOffInstagram(
  { instagram, now }: PublishedJobContext,
  { mediaId, intent, at }: Publication,
): Promise<boolean> {
  if (!mediaId || now < at + MINUTE) return false;
  const response = await readPermalink(instagram, mediaId).catch(toServiceError);
  if (!(response instanceof GraphError && isUnknownObject(response.info))) return false;
  const listed = await instagram.postsSince(intent.at - INSTAGRAM_CLOCK_SKEW, at + INSTAGRAM_CLOCK_SKEW);
  return now > at + CONSISTENCY_WINDOW && !listed.some(({ id }) => id === mediaId);
}

/** A publication after an attempt to remove it or its story. `problem` says why a deletion failed. */
interface RemovalResult {
  publication: Publication;
  problem?: Reason;
}

/** Deletes the post if `deletes` is set. Otherwise only checks whether a person has deleted it in the app. */
async function removePost(
  context: PublishedJobContext,
  publication: Publication,
  deletes: boolean,
): Promise<RemovalResult> {
  const { mediaId, goneAt } = publication;
  if (goneAt) return { publication };
  const removed = () => ({ publication: { ...publication, goneAt: context.now } });
  if (!deletes) return (await isOffInstagram(context, publication)) ? removed() : { publication };
  if (!mediaId) return { publication, problem: { code: 'noMediaId' } };
  const refusal = await deletePost(context.instagram, mediaId).catch(toServiceError);
  const isOff = !refusal || (await context.runTask('isGone', () => isOffInstagram(context, publication)));
  return isOff ? removed() : { publication, problem: textReason(refusal.message) };
}

async function removeStory(context: PublishedJobContext, publication: Publication): Promise<RemovalResult> {
  const { instagram, now } = context;
  const { story } = publication;
  if (!mayBeLive(story, now) || !story.mediaId) return { publication };
  const { mediaId, deadline } = story;
  const refusal = await deletePost(instagram, mediaId).catch(toServiceError);
  // As for a post, "unknown" is no proof without the account's list.
  const wasGone =
    refusal instanceof GraphError &&
    isUnknownObject(refusal.info) &&
    now > deadline + CONSISTENCY_WINDOW &&
    (await context.runTask('isGone', () => isStoryUnlisted(instagram, mediaId)));
  if (refusal && !wasGone) return { publication, problem: textReason(refusal.message) };
  return { publication: { ...publication, story: { ...story, goneAt: now } } };
}

/** Deletes a job's Instagram posts and their stories if the removal asks for that. Also detects posts that were deleted in the app. */
export async function deleteFromInstagram(context: PublishedJobContext): Promise<Job> {
  const { removal } = context.job.status;
  if (!removal) return context.job;
  const all = listAllPublications(context.job);
  const deletes = removal.deletes && (removal.by === 'person' || allowsDeleting(context.account));
  let problem: Reason | undefined;
  for (const [index, publication] of all.entries()) {
    const result = await removePost(context, publication, deletes);
    all[index] = result.publication;
    problem ||= result.problem;
  }
  let storyProblem: Reason | undefined;
  for (const [index, publication] of deletes ? all.entries() : []) {
    const result = await removeStory(context, publication);
    all[index] = result.publication;
    storyProblem ??= result.problem;
  }
  context.job = { ...context.job, previousPublications: all.slice(0, -1) };
  context.change({ publication: all.at(-1) });

  const left = all.filter(({ goneAt }) => !goneAt);
  if (left.length === 0 && storyProblem) {
    const reason: Reason = { code: 'storyNotDeleted', why: removal.cause, problem: storyProblem };
    return requestRemoval(context.job, { ...removal, isRefused: true }, reason, context.now);
  }
  if (left.length === 0) return markRemoved(context.job, { code: 'removed', why: removal.cause }, context.now);
  if (!problem) return context.job;
  const links = left.flatMap(({ permalink }) => permalink ?? []).join(' ');
  const reason = withDetails({ code: 'notDeleted', why: removal.cause, problem }, links);
  return requestRemoval(context.job, { ...removal, isRefused: true }, reason, context.now);
}
