import { BridgeError, toServiceError } from '../../domain/errors.ts';
import type { Post } from '../../domain/forum.ts';
import { type Job, listAllPublications } from '../../domain/job/job.ts';
import { addWarning } from '../../domain/job/warning.ts';
import { HOUR, MINUTE, nextCheckAt } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { editPost } from '../../services/discourse/edit-post.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { isOwnPublicPost, markAsOwn } from '../../services/discourse/own-posts.ts';
import { fetchNextPosts } from '../../services/discourse/topic-posts.ts';
import { syncAccountWithJob } from '../queue/save-job.ts';
import { RETRY_FOLLOW_UPS_FOR } from './follow-ups.ts';

/** Rewrites the bridge's replies that link to a post which has been taken off Instagram. It is safe to repeat. */

async function findReplies(forum: Forum, job: Job, after: number): Promise<Post[]> {
  const links = listAllPublications(job).flatMap(({ goneAt, permalink }) => (goneAt && permalink) || []);
  const post = await forum.post(job.postId, 'bridge');
  const topicId = post instanceof NotAccessible ? job.topicId : post.topicId;
  const topic = topicId === undefined ? undefined : await forum.topic(topicId, 'bridge');
  if (!topic || topic instanceof NotAccessible) return [];

  const replies: Post[] = [];
  for (let ids = topic.postIds.filter((id) => id > after); ids.length > 0 && replies.length < links.length; ) {
    const page = await fetchNextPosts(forum, topic.id, ids, 'bridge', 'include_raw=true&');
    if (page instanceof NotAccessible) break;
    const own = page.posts.filter((each) => isOwnPublicPost(each) && !each.isWithdrawn);
    replies.push(...own.filter(({ cooked }) => links.some((link) => cooked.includes(link))));
    ids = page.remainingIds;
  }
  return replies;
}

/** Returns the replies that the forum does not let the bridge edit. */
async function rewriteReplies(forum: Forum, job: Job, after: number): Promise<Post[]> {
  const refused: Post[] = [];
  for (const reply of await findReplies(forum, job, after)) {
    const { say } = await forum.wording();
    const error = await editPost(forum, reply.id, markAsOwn(say('noLongerOnInstagram'))).catch(toServiceError);
    if (error && error.kind !== 'permanent' && error.kind !== 'account') throw error;
    if (error) refused.push(reply);
  }
  return refused;
}

export async function correctDeadLinks(deps: Deps, job: Job): Promise<Job> {
  const { deadLinks } = job;
  if (!deadLinks) return job;
  const { ledger, clock, telemetry } = deps;
  const forum = new Forum(deps);
  const result = await rewriteReplies(forum, job, deadLinks.after).catch(toServiceError);
  const now = clock.now();
  if (result instanceof BridgeError) {
    telemetry.log('warn', 'task', { task: 'correctDeadLinks', error: result.message });
    const dueAt = nextCheckAt(deadLinks.since, now, MINUTE, 6 * HOUR);
    if (dueAt < deadLinks.since + RETRY_FOLLOW_UPS_FOR)
      return ledger.jobs.save({ ...job, deadLinks: { ...deadLinks, dueAt } });
  }
  let next: Job = { ...job, deadLinks: undefined };
  for (const { id } of result instanceof BridgeError ? [{ id: job.postId }] : result)
    next = addWarning(next, { code: 'deadLink', url: `${forum.url}/p/${id}` }, now);
  const saved = await ledger.jobs.save(next);
  await syncAccountWithJob(deps, saved);
  return saved;
}
