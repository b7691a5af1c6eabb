import { LATE_AFTER } from '../../domain/job/review.ts';
import { FORUM_CLOCK_SKEW } from '../../domain/rules/rule-sources.ts';
import { HOUR } from '../../domain/time.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { recheckReview } from '../queue/recheck-job.ts';
import { compareTopics } from './compare-topics.ts';
import { SELECT_FOR } from './evaluate-topic.ts';
import type { PollRun } from './poll-run.ts';
import type { SourceLists } from './source-lists.ts';
import { findSourceLists } from './source-lists.ts';
import type { SweepContext } from './sweep-context.ts';
import type { Pass } from './sweep-state.ts';
import { verifyBaseline } from './tag-baseline.ts';

/**
 * Reads a source's list in slices, newest topic first. The feed cannot show a topic that is tagged, moved or published
 * as a draft, because none of these makes a post.
 */

/** A person who adds a tag waits for the post, so a tag's list gets more pages in each sweep. */
const PAGES_PER_SWEEP = { tag: 10, category: 3, forum: 3 };
const MAX_MUTED_LISTS_PER_SWEEP = 20;
/** Without a tag, a pass ends here, and goes back further than a week only this often. */
const MAX_PAGES_PER_PASS = 100;
const FULL_PASS_EVERY = HOUR;

function startPass({ source, state, start, feedHead, lastSweptAt }: SweepContext, now: number): Pass {
  const pass = { page: 0, head: feedHead, listedTopicIds: [], oldTopicCount: 0, startedAt: now };
  if (source.kind === 'tag') return pass;
  if (now - (state.fullPassAt ?? 0) >= FULL_PASS_EVERY) state.fullPassAt = now;
  const reach = state.fullPassAt === now ? SELECT_FOR : LATE_AFTER;
  return { ...pass, since: Math.max(start.at - FORUM_CLOCK_SKEW, lastSweptAt - reach) };
}

/** Compares one page. Returns undefined if the list cannot be read now. */
async function readPage(
  run: PollRun,
  context: SweepContext,
  lists: SourceLists,
  pass: Pass,
  list: string,
  page: number,
) {
  const response = await lists.read(list, page);
  if (!response) return undefined;
  const topics = response.topics.filter(({ createdAt }) => createdAt >= (pass.since ?? 0));
  await compareTopics(run, context, lists, pass, topics);
  pass.listedTopicIds = [...new Set([...pass.listedTopicIds, ...topics.map(({ id }) => id)])];
  const isAtLimit = pass.since !== undefined && page + 1 >= MAX_PAGES_PER_PASS;
  return {
    hasMore: response.hasMore && topics.length === response.topics.length && !isAtLimit,
    isAllNew: topics.length > 0 && topics.every(({ createdAt }) => createdAt > context.lastSweptAt),
  };
}

/**
 * Checks the topics that have left a tag's list. A topic that lost the tag is forgotten, so tagging it again selects it.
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
    const topic = await run.rereadTopic(id);
    if (topic instanceof NotAccessible || topic.tags.includes(source.name)) state.hiddenTopicIds.push(id);
    else for (const post of topic.posts) await recheckReview(run.deps, source.account.id, post.id);
    state.seenTopicIds = state.seenTopicIds.filter((other) => other !== id);
  }
}

async function finishPass(run: PollRun, context: SweepContext, lists: SourceLists, pass: Pass): Promise<void> {
  const { source, state } = context;
  const listed = new Set(pass.listedTopicIds);
  if (source.kind !== 'tag') {
    if (pass.startedAt === state.fullPassAt) state.seenTopicIds = state.seenTopicIds.filter((id) => listed.has(id));
    state.baselinePasses = 0;
    delete state.pass;
    return;
  }
  await checkMissingTopics(run, context, listed);
  delete state.pass;
  delete state.webhookTopicIds;
  state.tagIds = lists.tagIds;
  state.unlistedCategoryIds = lists.unlistedCategoryIds;
  // Topics can move between pages during a pass. So a list of several pages needs two baseline passes.
  state.baselinePasses = pass.hasSeveralPages ? Math.max(0, state.baselinePasses - 1) : 0;
  if (state.baselinePasses > 0) return;
  state.head = pass.head;
  // A topic that waits for space in the backlog has had the tag since the pass before.
  const isAnyLeft = listed.size > state.seenTopicIds.length;
  if (!isAnyLeft || (await run.hasBacklogSpace(source.account.id, 'rule'))) state.passedAt = pass.startedAt;
}

export async function sweepSource(run: PollRun, context: SweepContext): Promise<void> {
  const { source, state, evaluatedTopics } = context;
  const lists = await findSourceLists(run, context);
  const isInBaseline = () => source.kind === 'tag' && state.baselinePasses > 0;
  const mutedLists = lists.mutedCategoryIds.length - lists.unlistedCategoryIds.length;
  let pagesLeft = PAGES_PER_SWEEP[source.kind] + Math.min(mutedLists, MAX_MUTED_LISTS_PER_SWEEP);
  const [firstList] = lists.paths;
  if (source.kind !== 'tag') {
    state.seenTopicIds = [...new Set([...state.seenTopicIds, ...evaluatedTopics])];
    state.pass?.listedTopicIds.push(...evaluatedTopics);
  }
  // Most changes are to the newest topics, which must not wait for the end of a long pass.
  if (state.pass?.page && firstList && !isInBaseline()) {
    await readPage(run, context, lists, state.pass, firstList, 0);
    if (source.kind !== 'tag') pagesLeft--;
  }

  while (pagesLeft > 0 || isInBaseline()) {
    state.pass ??= startPass(context, run.deps.clock.now());
    const { pass } = state;
    const nextList = () => lists.paths.find((path) => !pass.finishedLists?.includes(path));
    // Discourse has no list for a tag that nobody has used yet.
    const list = nextList();
    if (list) {
      const page = (pass.list ?? firstList) === list ? pass.page : 0;
      const read = await readPage(run, context, lists, pass, list, page);
      if (!read) return;
      if (!read.isAllNew) pagesLeft--;
      pass.list = list;
      pass.page = read.hasMore ? page + 1 : 0;
      pass.hasSeveralPages ||= read.hasMore || page > 0;
      if (!read.hasMore) pass.finishedLists = [...(pass.finishedLists ?? []), list];
    }
    if (nextList()) continue;
    await finishPass(run, context, lists, pass);
    if (!isInBaseline()) break;
  }
  await verifyBaseline(run, context);
}
