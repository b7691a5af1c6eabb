import type { Post } from '../../../domain/forum.ts';
import { HOUR } from '../../../domain/time.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import { ignoreBadResponse } from '../../../services/discourse/feed.ts';
import type { FeedRow } from '../../../services/discourse/responses.ts';
import { throwIfLoginRequired } from '../login-required.ts';
import type { PollRun } from '../poll-run.ts';
import type { ListedTopic } from '../topic-lists.ts';
import type { LikesContext } from './likes-context.ts';
import type { CheckedTopic } from './likes-state.ts';

/** A list does not show a first post's likes or its author, so its topic is read. This limits how often. */

/** For each rule, in one sweep, or in one run of the search for a pick. */
export const MAX_TOPIC_READS = 10;
/** A post can become eligible without a new like, as when its author's trust level rises. */
const CHECK_AGAIN_AFTER = HOUR;
const MAX_CHECKED_TOPICS = 1000;

export const lastCheckOf = ({ state }: LikesContext, topic: ListedTopic): CheckedTopic | undefined =>
  state.checkedTopics.find(({ id, createdAt }) => id === topic.id && createdAt === topic.createdAt);

/** Undefined if the topic must be read to know anything about it. */
export function validCheckOf(context: LikesContext, topic: ListedTopic, now: number): CheckedTopic | undefined {
  const last = lastCheckOf(context, topic);
  const isFresh = last?.likes === topic.likes && last.result !== 'unreadable' && now - last.at <= CHECK_AGAIN_AFTER;
  return isFresh || last?.result === 'settled' ? last : undefined;
}

export function recordCheck(
  { state, since }: LikesContext,
  { id, createdAt, likes }: ListedTopic,
  found: Pick<CheckedTopic, 'at' | 'result' | 'firstPostLikes'>,
): void {
  const others = state.checkedTopics.filter((each) => each.id !== id && each.createdAt >= since);
  state.checkedTopics = [...others, { id, createdAt, likes, ...found }].slice(-MAX_CHECKED_TOPICS);
}

export type FirstPost = FeedRow & { post: Post };

/** Undefined if the post is hidden or deleted. `unreadable` means that the forum gave a bad response. */
export async function readFirstPost(run: PollRun, topicId: number): Promise<FirstPost | 'unreadable' | undefined> {
  // The run's cached topic may have fewer likes than the list, which was read later.
  const topic = await run.rereadTopic(topicId).catch(ignoreBadResponse);
  if (!topic) return 'unreadable';
  if (topic instanceof NotAccessible) throwIfLoginRequired(topic);
  if (topic instanceof NotAccessible || topic.ineligibleReason) return undefined;
  const post = topic.posts.find(({ number, ineligibleReason }) => number === 1 && !ineligibleReason);
  return post && { id: post.id, post, title: topic.title, categoryId: topic.categoryId, tags: topic.tags };
}
