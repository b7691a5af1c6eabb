import type { ReviewReason } from '../../domain/job/review.ts';
import { excludedTags } from '../../domain/rules/match.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { evaluateTopic } from './evaluate-topic.ts';
import type { PollRun } from './poll-run.ts';
import { allowedSince, isDue, postpone } from './skipped-posts.ts';
import type { SweepContext } from './sweep-context.ts';
import type { SweepState } from './sweep-state.ts';
import type { ListedTopic } from './topic-lists.ts';

const MAX_ENTRIES = 1000;
const BULK_UNTAG_THRESHOLD = 3;

/** Renaming or deleting a tag removes it from every topic. That is not a request to publish, so a person must review. */
async function checkForBulkUntag(
  run: PollRun,
  state: SweepState,
  tag: string,
  topics: ListedTopic[],
): Promise<ReviewReason | undefined> {
  const hasLostTag = ({ id, tags }: ListedTopic) =>
    !tags.includes(tag) && state.excludedTopics?.some((each) => each.id === id && each.tag === tag);
  const [address] = (await run.knownNames()).tagAddresses(tag);
  const isBulkChange =
    topics.filter(hasLostTag).length >= BULK_UNTAG_THRESHOLD ||
    (await run.forum.topics(`/tag/${address}`, 0)) instanceof NotAccessible;
  return isBulkChange ? { code: 'exclusionRemoved', tag } : undefined;
}

/** A topic stays listed while its first post is hidden, so its return shows in no list. The topic is cached by now. */
async function findHiddenFirstPost(run: PollRun, topicId: number): Promise<number | undefined> {
  const topic = await run.topic(topicId);
  if (topic instanceof NotAccessible) return undefined;
  return topic.posts.find(({ number, ineligibleReason }) => number === 1 && ineligibleReason)?.id;
}

/** Evaluates again the listed topics that could not be published earlier: restricted, excluded by a tag, or skipped. */
export async function reevaluateTopics(run: PollRun, context: SweepContext, listed: ListedTopic[]) {
  const names = await run.knownNames();
  const topics = listed.map((topic) => ({ ...topic, tags: names.tagsOf(topic) }));
  const { source, state } = context;
  const forumCategories = await run.forum.categories();
  const before = { ...state };
  for (const { id, categoryId, createdAt, tags } of topics) {
    const isRestricted = forumCategories.isRestricted(categoryId);
    if (isRestricted && !state.restrictedTopicIds.includes(id))
      state.restrictedTopicIds = [...state.restrictedTopicIds, id].slice(-MAX_ENTRIES);
    const since = allowedSince(state, forumCategories, categoryId);
    if (since === undefined) continue;
    const exclusion = state.excludedTopics?.find((each) => each.id === id);
    if (exclusion && tags.includes(exclusion.tag)) continue;
    const others = state.excludedTopics?.filter((each) => each !== exclusion);
    const [tag] = excludedTags(source.account, tags);
    if (tag) {
      state.excludedTopics = [...(others ?? []), { id, tag }].slice(-MAX_ENTRIES);
      continue;
    }

    const now = run.deps.clock.now();
    const due = state.skippedPosts.filter((each) => each.topicId === id && each.at > since && isDue(each, now));
    const skipped = due.map(({ postId }) => postId);
    const hasBecomePublic = !isRestricted && state.restrictedTopicIds.includes(id) && createdAt > context.recentSince;
    const needsReview = exclusion && (await checkForBulkUntag(run, before, exclusion.tag, topics));
    const hasChanged = hasBecomePublic || exclusion !== undefined;
    const trigger = { skipped, needsReview, keepsWaits: !hasChanged };
    if ((hasChanged || skipped.length > 0) && !(await evaluateTopic(run, context, id, trigger))) continue;
    if (!isRestricted) state.restrictedTopicIds = state.restrictedTopicIds.filter((other) => other !== id);
    const hiddenId = due.length > 0 ? await findHiddenFirstPost(run, id) : undefined;
    state.skippedPosts = state.skippedPosts.flatMap((each) => {
      if (!due.includes(each)) return each;
      return each.postId === hiddenId ? postpone(each, now) : [];
    });
    if (others) state.excludedTopics = others;
  }
}
