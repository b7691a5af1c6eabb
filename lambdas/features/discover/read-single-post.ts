import { NotAccessible } from '../../services/discourse/client.ts';
import { ignoreBadResponse } from '../../services/discourse/feed.ts';
import { basicInfoResponse, type FeedRow } from '../../services/discourse/responses.ts';
import type { KnownPost } from './cursor/cursor-item.ts';
import { throwIfLoginRequired } from './login-required.ts';
import type { PollRun } from './poll-run.ts';
import { accountsWithReplies } from './reply-rules.ts';

const POSTS_TO_COMPARE = 3;

/** Throws unless the forum can show other posts. An error that affects every post must not fail any post. */
async function requireWorkingForum(run: PollRun, knownPosts: readonly KnownPost[], badTopicId?: number): Promise<void> {
  let failure: unknown;
  for (const [id] of knownPosts.slice(0, POSTS_TO_COMPARE)) {
    try {
      const post = await run.forum.post(id, 'bridge');
      if (post instanceof NotAccessible || post.topicId === badTopicId) continue;
      if (badTopicId !== undefined) await run.forum.topic(post.topicId, 'bridge');
      return;
    } catch (error) {
      ignoreBadResponse(error);
      failure = error;
    }
  }
  if (failure) throw failure;
  await run.forum.get('/site/basic-info.json', basicInfoResponse, 'anonymous');
}

/** Returns undefined if `read` fails both before and after `checkForum` has succeeded. */
async function readTwice<T>(read: () => Promise<T | NotAccessible>, checkForum: () => Promise<void>) {
  let result = await read().catch(ignoreBadResponse);
  if (!result) {
    await checkForum();
    result = await read().catch(ignoreBadResponse);
  }
  if (result instanceof NotAccessible) throwIfLoginRequired(result);
  return result;
}

/**
 * Builds a row of the feed without the feed. Returns no row if the feed would have none.
 * If the forum fails on this post alone, the row has only its id, and its job tries again.
 */
export async function readSinglePost(run: PollRun, id: number, knownPosts: readonly KnownPost[]): Promise<FeedRow[]> {
  const others = knownPosts.filter(([knownId]) => knownId !== id);
  const post = await readTwice(
    () => run.forum.post(id, 'bridge'),
    () => requireWorkingForum(run, others),
  );
  if (!post) return [{ id }];
  if (post instanceof NotAccessible || post.ineligibleReason) return [];
  // No rule can select this reply, so its topic is not worth a request.
  if (post.number > 1 && accountsWithReplies(run.deps.settings).length === 0) return [{ id, post }];

  const topic = await readTwice(
    () => run.topic(post.topicId),
    () => requireWorkingForum(run, others, post.topicId),
  );
  if (!topic) return [{ id }];
  if (topic instanceof NotAccessible || topic.ineligibleReason) return [];
  return [{ id, post, title: topic.title, categoryId: topic.categoryId, tags: topic.tags }];
}
