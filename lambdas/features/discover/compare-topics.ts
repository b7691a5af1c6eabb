import { LATE_AFTER } from '../../domain/job/review.ts';
import { isAfterStart } from '../../domain/rules/rule-sources.ts';
import { checkForBulkUntag, findBlock, hasBlockEnded, recordBlock } from './blocked-topics.ts';
import { evaluateTopic } from './evaluate-topic.ts';
import type { PollRun } from './poll-run.ts';
import type { SourceLists } from './source-lists.ts';
import type { SweepContext } from './sweep-context.ts';
import type { BlockedTopic, Pass } from './sweep-state.ts';
import { addToBaseline, BULK_TAG_THRESHOLD } from './tag-baseline.ts';
import type { ListedTopic } from './topic-lists.ts';

/** Compares a page of a source's list with the last reading, and evaluates the topics that have arrived. */

/** A topic from after the last sweep is new, even if its id is known. A restore that reuses ids is not always noticed. */
function forgetReusedIds(
  { state, knownUntil, evaluatedTopics }: SweepContext,
  topics: ListedTopic[],
  now: number,
): void {
  const newer = topics.filter(({ createdAt }) => createdAt > knownUntil && createdAt <= now);
  for (const { createdAt } of newer) state.newestTopicAt = Math.max(createdAt, state.newestTopicAt ?? 0);
  const isKept = (id: number) => !newer.some((topic) => topic.id === id) || evaluatedTopics.includes(id);
  state.seenTopicIds = state.seenTopicIds.filter(isKept);
  state.hiddenTopicIds = state.hiddenTopicIds.filter(isKept);
}

export async function compareTopics(
  run: PollRun,
  context: SweepContext,
  lists: SourceLists,
  pass: Pass,
  listed: ListedTopic[],
): Promise<void> {
  const { source, state, start, evaluatedTopics } = context;
  const [names, categories] = [await run.knownNames(), await run.forum.categories()];
  const topics = listed.map((topic) => ({ ...topic, tags: names.tagsOf(topic) })).toReversed();
  run.forgetChangedTopics(listed);
  forgetReusedIds(context, topics, run.deps.clock.now());
  const seen = new Set([...state.seenTopicIds, ...state.hiddenTopicIds]);
  const blocks = state.blockedTopics;
  const isTag = source.kind === 'tag';
  const isOld = ({ createdAt }: ListedTopic) => isTag && !isAfterStart({ id: 0, createdAt }, start);
  // An old topic in a category that the last pass did not read may have had the tag for years.
  const unlisted = new Set<number | undefined>(state.unlistedCategoryIds ?? lists.mutedCategoryIds);
  const isBaseline = (topic: ListedTopic) =>
    isOld(topic) && (state.baselinePasses > 0 || unlisted.has(topic.categoryId));
  const newlyTagged = topics.filter((topic) => !seen.has(topic.id) && isOld(topic) && !isBaseline(topic));
  // Nobody chose the topics of a tag that the rule's tag was merged into.
  const wasMerged = state.tagIds?.some((id) => !lists.tagIds.includes(id));
  const isBulk = wasMerged || pass.oldTopicCount + newlyTagged.length > BULK_TAG_THRESHOLD;

  /** Returns false if the topic must be tried again. */
  async function evaluateUnseen(topic: ListedTopic): Promise<boolean> {
    // The feed has passed over this old topic without reading its tags. Only now can it be counted as an import.
    if (evaluatedTopics.includes(topic.id))
      return !isOld(topic) || evaluateTopic(run, context, topic.id).then(() => true);
    const tagged = isTag ? { head: state.head, untaggedAt: state.passedAt } : undefined;
    const needsReview = isBulk ? ({ code: 'manyTagged', tag: source.name } as const) : undefined;
    if (!(await evaluateTopic(run, context, topic.id, { tagged, needsReview }))) return false;
    if (isOld(topic)) pass.oldTopicCount++;
    return true;
  }

  async function evaluateFreed({ id, tag, untaggedAt }: BlockedTopic): Promise<boolean> {
    const isLate = untaggedAt !== undefined && untaggedAt < context.lastSweptAt - LATE_AFTER;
    return evaluateTopic(run, context, id, {
      tagged: untaggedAt === undefined ? undefined : { head: state.head, untaggedAt },
      needsReview: (await checkForBulkUntag(run, blocks, tag, topics)) ?? (isLate ? { code: 'late' } : undefined),
    });
  }

  for (const topic of topics) {
    const { id } = topic;
    const before = blocks.find((each) => each.id === id);
    const isChosen = isTag && !seen.has(id) && !isBaseline(topic) && !evaluatedTopics.includes(id) && !isBulk;
    if (!seen.has(id)) {
      if (isBaseline(topic) && !evaluatedTopics.includes(id)) addToBaseline(run, state, id);
      else if (!(await evaluateUnseen(topic))) continue;
      state.seenTopicIds.push(id);
    } else if (before && hasBlockEnded(before, topic, categories) && !(await evaluateFreed(before))) continue;
    const block = findBlock(source, topic, categories, names);
    const untaggedAt = isChosen ? state.passedAt : before?.untaggedAt;
    // An old topic that had the tag before the rule never gets a job.
    if (untaggedAt !== undefined) recordBlock(state, id, block && { ...block, untaggedAt });
    else recordBlock(state, id, isOld(topic) ? undefined : block);
  }
}
