import type { ReviewReason } from '../../domain/job/review.ts';
import { isAfterStart } from '../../domain/rules/rule-sources.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { recheckReview } from '../queue/recheck-job.ts';
import { evaluateTopic } from './evaluate-topic.ts';
import type { PollRun } from './poll-run.ts';
import { reevaluateTopics } from './reevaluate.ts';
import type { SweepContext } from './sweep-context.ts';
import type { SweepState } from './sweep-state.ts';
import { findTagLists, type TagLists } from './tag-lists.ts';
import type { ListedTopic } from './topic-lists.ts';

type Pass = NonNullable<SweepState['pass']>;

const MAX_PAGES_PER_SWEEP = 10;
const MAX_MUTED_LISTS_PER_SWEEP = 20;
/** If more old topics than this get the tag in one pass, they go to review. Merged tags or new permissions can cause that. */
const BULK_TAG_THRESHOLD = 20;

/**
 * Finds newly tagged topics by comparing the tag's list with the topics already seen.
 * Tagging creates no post and does not bump the topic, so the feed cannot show it.
 * The baseline passes only record the old topics that already have the tag.
 */
export async function sweepTag(run: PollRun, context: SweepContext): Promise<void> {
  const { state, feedHead } = context;
  const lists = await findTagLists(run, context);
  const maxPages =
    MAX_PAGES_PER_SWEEP +
    Math.min(lists.mutedCategoryIds.length - lists.unlistedCategoryIds.length, MAX_MUTED_LISTS_PER_SWEEP);

  for (let pages = 0; pages < maxPages || state.baselinePasses > 0; pages++) {
    state.pass ??= { page: 0, head: feedHead, listedTopicIds: [], oldTopicCount: 0, startedAt: run.deps.clock.now() };
    const { pass } = state;
    const nextList = () => lists.paths.find((path) => !pass.finishedLists?.includes(path));
    // Discourse has no list for a tag that nobody has used yet.
    const list = nextList();
    if (list) await readPage(run, context, lists, pass, list);
    if (nextList()) continue;

    await checkMissingTopics(run, context, new Set(pass.listedTopicIds));
    delete state.pass;
    delete state.webhookTopicIds;
    state.tagIds = lists.tagIds;
    state.unlistedCategoryIds = lists.unlistedCategoryIds;
    // Topics can move between pages during a pass. So a list of several pages needs two baseline passes.
    state.baselinePasses = pass.hasSeveralPages ? Math.max(0, state.baselinePasses - 1) : 0;
    if (state.baselinePasses > 0) continue;
    state.head = pass.head;
    state.passedAt = pass.startedAt;
    return;
  }
}

/** Evaluates the topics that are new on the next page of a list, and moves the pass on. */
async function readPage(run: PollRun, context: SweepContext, lists: TagLists, pass: Pass, list: string): Promise<void> {
  const { source, state, start, evaluatedTopics } = context;
  const page = (pass.list ?? lists.paths[0]) === list ? pass.page : 0;
  const { topics, hasMore } = await lists.read(list, page);

  const seen = new Set([...state.seenTopicIds, ...state.hiddenTopicIds]);
  const unseen = topics.filter(({ id }) => !seen.has(id)).toReversed();
  const isOld = ({ createdAt }: ListedTopic) => !isAfterStart({ id: 0, createdAt }, start);
  // An old topic in a category that the last pass did not read may have had the tag for years.
  const unlisted = new Set<number | undefined>(state.unlistedCategoryIds ?? lists.mutedCategoryIds);
  const isBaseline = (topic: ListedTopic) =>
    isOld(topic) && (state.baselinePasses > 0 || unlisted.has(topic.categoryId));
  const isBulk =
    pass.oldTopicCount + unseen.filter((topic) => isOld(topic) && !isBaseline(topic)).length > BULK_TAG_THRESHOLD;
  // Nobody chose the topics of a tag that the rule's tag was merged into.
  const wasMerged = state.tagIds?.some((id) => !lists.tagIds.includes(id));
  const needsReview: ReviewReason | undefined =
    isBulk || wasMerged ? { code: 'manyTagged', tag: source.name } : undefined;

  for (const topic of unseen) {
    if (evaluatedTopics.includes(topic.id)) {
      // The feed has passed over this old topic without reading its tags. Only now can it be counted as an import.
      if (isOld(topic)) await evaluateTopic(run, context, topic.id);
    } else if (!isBaseline(topic)) {
      const trigger = { head: state.head, untaggedAt: state.passedAt, needsReview };
      if (!(await evaluateTopic(run, context, topic.id, trigger))) continue;
      if (isOld(topic)) pass.oldTopicCount++;
    }
    state.seenTopicIds.push(topic.id);
  }
  await reevaluateTopics(run, context, topics);

  pass.listedTopicIds.push(...topics.map(({ id }) => id));
  pass.list = list;
  pass.page = hasMore ? page + 1 : 0;
  pass.hasSeveralPages ||= hasMore || page > 0;
  if (!hasMore) pass.finishedLists = [...(pass.finishedLists ?? []), list];
}

/**
 * Checks the topics that have left the list. A topic that lost the tag is forgotten, so tagging it again selects it.
 * If its job is in review, the job is withdrawn.
 * A topic that is only hidden or deleted is remembered, so its return does not count as a new tag.
 */
async function checkMissingTopics(
  run: PollRun,
  { source, state, evaluatedTopics }: SweepContext,
  listed: Set<number>,
): Promise<void> {
  state.seenTopicIds.push(...state.hiddenTopicIds.filter((id) => listed.has(id)));
  state.hiddenTopicIds = state.hiddenTopicIds.filter((id) => !listed.has(id));
  const known = new Set([...state.seenTopicIds, ...evaluatedTopics]);
  for (const id of [...known].filter((each) => !listed.has(each) && !state.hiddenTopicIds.includes(each))) {
    const topic = await run.topic(id);
    if (topic instanceof NotAccessible || topic.tags.includes(source.name)) state.hiddenTopicIds.push(id);
    else for (const post of topic.posts) await recheckReview(run.deps, source.account.id, post.id);
    state.seenTopicIds = state.seenTopicIds.filter((other) => other !== id);
  }
}
