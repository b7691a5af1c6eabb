import { NotAccessible } from '../discourse/client.ts';
import type { ReviewReason } from '../job/review.ts';
import { allowsPrivate, excludedTags } from '../rules/match.ts';
import type { SweepState } from '../store/sweep-state.ts';
import { DAY } from '../time/clock.ts';
import { evaluateTopic } from './evaluate-topic.ts';
import type { PollRun } from './poll-run.ts';
import { readSkippedJobs, waitBeforeReopening } from './skipped-jobs.ts';
import type { SweepContext } from './sweep-context.ts';
import type { ListedTopic } from './topic-lists.ts';

const MAX_ENTRIES = 1000;
const BULK_UNTAG_THRESHOLD = 3;

/** Records since when the rules allow their present restricted categories, so that an edit releases no skipped post. */
export function recordPrivateCategories({ source, state }: SweepContext, now: number): void {
  const names = source.account.rules.flatMap(({ allowPrivate, categories }) => (allowPrivate ? categories : []));
  if (names.length === 0) delete state.privateCategories;
  else if (!names.every((name) => state.privateCategories?.names.includes(name)))
    state.privateCategories = { names, since: now };
  else if (state.privateCategories) state.privateCategories.names = names;
}

/** Records the jobs that were skipped since the last sweep. If their topics are listed again, they are reopened. */
export async function recordSkippedPosts(
  { deps }: PollRun,
  { source, state, recentSince }: SweepContext,
): Promise<void> {
  const after = Math.max(state.skippedReadTo, recentSince);
  for await (const { at, readTo, job } of readSkippedJobs(deps, source.account.id, after)) {
    state.skippedReadTo = readTo;
    if (job?.topicId && !state.skippedPosts.some((each) => each.postId === job.postId && each.at === at))
      state.skippedPosts.push({ topicId: job.topicId, postId: job.postId, at, wait: waitBeforeReopening(job) });
  }
  state.skippedPosts = state.skippedPosts.filter(({ at }) => at > recentSince).slice(-MAX_ENTRIES);
}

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
    if (isRestricted) {
      if (!state.restrictedTopicIds.includes(id))
        state.restrictedTopicIds = [...state.restrictedTopicIds, id].slice(-MAX_ENTRIES);
      if (!source.account.rules.some((rule) => allowsPrivate(rule, categoryId, forumCategories))) continue;
    }
    const exclusion = state.excludedTopics?.find((each) => each.id === id);
    if (exclusion && tags.includes(exclusion.tag)) continue;
    const others = state.excludedTopics?.filter((each) => each !== exclusion);
    const [tag] = excludedTags(source.account, tags);
    if (tag) {
      state.excludedTopics = [...(others ?? []), { id, tag }].slice(-MAX_ENTRIES);
      continue;
    }

    const now = run.deps.clock.now();
    const earliest = isRestricted ? (state.privateCategories?.since ?? now) : 0;
    const due = state.skippedPosts.filter(
      ({ topicId, at, wait = 0 }) => topicId === id && at > earliest && at + wait <= now,
    );
    const skipped = due.map(({ postId }) => postId);
    const hasBecomePublic = !isRestricted && state.restrictedTopicIds.includes(id) && createdAt > context.recentSince;
    const needsReview = exclusion && (await checkForBulkUntag(run, before, exclusion.tag, topics));
    const isDue = hasBecomePublic || exclusion || skipped.length > 0;
    if (isDue && !(await evaluateTopic(run, context, id, { skipped, needsReview }))) continue;
    if (!isRestricted) state.restrictedTopicIds = state.restrictedTopicIds.filter((other) => other !== id);
    const hiddenId = due.length > 0 ? await findHiddenFirstPost(run, id) : undefined;
    state.skippedPosts = state.skippedPosts.flatMap((each) => {
      if (!due.includes(each)) return each;
      const age = now - each.at;
      return each.postId === hiddenId ? { ...each, wait: age + Math.min(age, DAY) } : [];
    });
    if (others) state.excludedTopics = others;
  }
}
