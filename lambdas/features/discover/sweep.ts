import { BridgeError, isInternalError, toBridgeError } from '../../domain/errors.ts';
import { describeUnreadableExclusion } from '../../domain/rules/known-names.ts';
import { ruleSourcesOf } from '../../domain/rules/rule-sources.ts';
import { MINUTE } from '../../domain/time.ts';
import { BadResponseError, NotAccessible } from '../../services/discourse/client.ts';
import { checkExclusions } from './check-exclusions.ts';
import type { CursorParts } from './cursor/parts.ts';
import { evaluateTopic } from './evaluate-topic.ts';
import { followCategory } from './follow-category.ts';
import { BudgetExhaustedError, type PollRun } from './poll-run.ts';
import { reevaluateTopics } from './reevaluate.ts';
import { reevaluateOldSkippedPosts } from './skipped-posts.ts';
import { type SweepContext, withSweepContext } from './sweep-context.ts';
import { sweepTag } from './sweep-tag.ts';
import { categoryListPath } from './topic-lists.ts';

/** A sweep reads all topics that are newer than the last sweep, and this many pages of older topics. */
const MAX_OLD_PAGES = 3;
const MAX_SEEN_TOPICS = 2000;

/** Reads the newest topics of a list. The feed misses a published draft or a moved topic, which keeps its old post ids. */
async function sweepNewestTopics(run: PollRun, context: SweepContext, listPath: string): Promise<void> {
  const { state, start, evaluatedTopics, lastSweptAt, recentSince } = context;
  state.seenTopicIds = [...new Set([...state.seenTopicIds, ...evaluatedTopics])].slice(-MAX_SEEN_TOPICS);
  const since = Math.max(start.at - MINUTE, recentSince);
  for (let { page, oldPages } = state.resume ?? { page: 0, oldPages: 0 }; oldPages < MAX_OLD_PAGES; page++) {
    if (page > 0) state.resume = { page, oldPages };
    const response = await run.forum.topics(listPath, page);
    if (response instanceof NotAccessible) break;
    const recent = response.topics.filter(({ createdAt }) => createdAt >= since);
    for (const { id } of recent.toReversed()) {
      if (!state.seenTopicIds.includes(id) && (await evaluateTopic(run, context, id, { keepsWaits: true })))
        state.seenTopicIds.push(id);
    }
    await reevaluateTopics(run, context, recent);
    if (!response.hasMore || recent.length < response.topics.length) break;
    if (recent.some(({ createdAt }) => createdAt <= lastSweptAt)) oldPages++;
  }
  delete state.resume;
  await reevaluateOldSkippedPosts(run, context);
}

async function sweepSource(
  run: PollRun,
  context: SweepContext,
  reportProblem: (reason: string) => void,
): Promise<void> {
  const { kind, name } = context.source;
  if (kind === 'tag') return sweepTag(run, context);
  if (kind === 'forum') return sweepNewestTopics(run, context, '/latest');
  const forumCategories = await run.forum.categories();
  const category = forumCategories.find(name);
  if (!category) return reportProblem(forumCategories.problem(name));
  return sweepNewestTopics(run, context, categoryListPath(forumCategories, category.id));
}

/** Whether an error concerns the whole run, and not only the list that was being read. */
const endsRun = (error: unknown): boolean =>
  error instanceof BudgetExhaustedError || (error instanceof BridgeError && !(error instanceof BadResponseError));

/** Finds posts that become eligible after the feed has passed their ids. An unfinished round goes on in the next run. */
export async function sweep(
  run: PollRun,
  parts: Pick<CursorParts, 'feed' | 'ruleStarts' | 'sweeps' | 'rangeScans' | 'missingReplies'>,
): Promise<void> {
  const { settings, telemetry } = run.deps;
  const { sweeps, ruleStarts } = parts;
  if (sweeps.hasPending) await checkExclusions(run);
  for (const source of ruleSourcesOf(settings.accounts).filter(({ key }) => sweeps.isPending(key))) {
    const { key, account } = source;
    const problems = (await run.knownNames()).unreadableExclusions(account).map(describeUnreadableExclusion);
    const reportProblem = (reason: string) => {
      sweeps.recordProblem(key, [reason, ...problems].join(' '));
      telemetry.log('error', 'rules', { reason });
    };
    try {
      if (problems.length > 0) sweeps.recordProblem(key, problems.join(' '));
      else sweeps.clearProblem(key);
      if (source.kind === 'category') await followCategory(run, parts, source);
      await withSweepContext(run, parts, source, (context) => sweepSource(run, context, reportProblem));
      sweeps.clearEvaluatedTopics(key);
      if (!ruleStarts.get(key)?.category?.isMissing) sweeps.recordListRead(key);
    } catch (error) {
      if (endsRun(error)) throw error;
      if (isInternalError(error)) telemetry.logError(error);
      // One list that cannot be read or stored must not stop the sweeps of the others.
      reportProblem(telemetry.redactor.clean(toBridgeError(error).message));
    }
    sweeps.markSwept(key);
  }
}
