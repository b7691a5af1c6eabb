import type { Categories } from '../../domain/rules/categories.ts';
import type { RuleSource, RuleStart } from '../../domain/rules/rule-sources.ts';
import { DAY } from '../../domain/time.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { ignoreBadResponse } from '../../services/discourse/feed.ts';
import type { SelectionOptions } from './evaluate-post.ts';
import { evaluateTopic } from './evaluate-topic.ts';
import type { PollRun } from './poll-run.ts';
import { readSkippedJobs, waitBeforeReopening } from './skipped-jobs.ts';
import type { SweepState } from './sweep-state.ts';

/** Keeps a sweep's list of skipped posts, each of which gets another chance when it comes back. */

interface SweepContext {
  source: RuleSource;
  state: SweepState;
  start: RuleStart;
  recentSince: number;
  newPostSelection: SelectionOptions;
}
type SkippedPost = SweepState['skippedPosts'][number];

const MAX_SKIPPED_POSTS = 1000;

/** Records since when the rules allow each restricted category, so that an edit releases no skipped post. */
export function recordPrivateCategories({ source, state }: SweepContext, now: number): void {
  const allowed = source.account.rules
    .flatMap(({ allowPrivate, categories }) => (allowPrivate ? categories : []))
    .map((name) => state.privateCategories?.find((each) => each.name === name) ?? { name, since: now });
  if (allowed.length > 0) state.privateCategories = allowed;
  else delete state.privateCategories;
}

/** Since when a post may go out from this category. Undefined if the category is restricted, and no rule allows it. */
export function allowedSince(state: SweepState, categories: Categories, id: number | undefined): number | undefined {
  if (!categories.isRestricted(id)) return 0;
  return state.privateCategories?.find(({ name }) => categories.find(name)?.id === id)?.since;
}

/** Records the jobs that were skipped since the last sweep. */
export async function recordSkippedPosts(
  { deps }: PollRun,
  { source, state, recentSince }: SweepContext,
): Promise<void> {
  const after = Math.max(state.skippedReadTo, recentSince);
  for await (const { at, readTo, job } of readSkippedJobs(deps, source.account.id, after)) {
    state.skippedReadTo = readTo;
    if (!job?.topicId || state.skippedPosts.some((each) => each.postId === job.postId && each.at === at)) continue;
    const { topicId, postId, source: post } = job;
    // A new look at a topic starts all its skipped jobs again, so older entries would multiply.
    state.skippedPosts = state.skippedPosts.filter((each) => each.postId !== postId);
    state.skippedPosts.push({ topicId, postId, at, wait: waitBeforeReopening(job), createdAt: post?.createdAt });
  }
  state.skippedPosts = state.skippedPosts.filter(({ at }) => at > recentSince).slice(-MAX_SKIPPED_POSTS);
}

export const isDue = ({ at, wait = 0 }: SkippedPost, now: number): boolean => at + wait <= now;

/** The waits double, up to a day. */
export function postpone(skipped: SkippedPost, now: number): SkippedPost {
  const age = now - skipped.at;
  return { ...skipped, wait: age + Math.min(age, DAY) };
}

async function hasComeBack(run: PollRun, state: SweepState, { topicId, postId, at }: SkippedPost): Promise<boolean> {
  const topic = await run.topic(topicId).catch(ignoreBadResponse);
  if (!topic || topic instanceof NotAccessible) return false;
  const since = allowedSince(state, await run.forum.categories(), topic.categoryId) ?? at;
  return at > since && topic.posts.some(({ id, ineligibleReason }) => id === postId && !ineligibleReason);
}

/** A post can wait in the queue until it is too old for a sweep of the newest topics. So its topic is read directly. */
export async function reevaluateOldSkippedPosts(run: PollRun, context: SweepContext): Promise<void> {
  const { state, start, recentSince } = context;
  const now = run.deps.clock.now();
  const isOld = ({ createdAt = now }: SkippedPost) => createdAt >= start.at && createdAt < recentSince;
  for (const skipped of state.skippedPosts.filter((each) => isOld(each) && isDue(each, now))) {
    const isDone =
      (await hasComeBack(run, state, skipped)) &&
      (await evaluateTopic(run, context, skipped.topicId, { skipped: [skipped.postId], keepsWaits: true }));
    state.skippedPosts = state.skippedPosts.filter((each) => each !== skipped);
    if (!isDone) state.skippedPosts.push(postpone(skipped, now));
  }
}
