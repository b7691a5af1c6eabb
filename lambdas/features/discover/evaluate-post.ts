import type { Post } from '../../domain/forum.ts';
import type { Job } from '../../domain/job/job.ts';
import type { ReviewReason } from '../../domain/job/review.ts';
import type { LikeCount } from '../../domain/rules/likes.ts';
import { type Match, matchRules } from '../../domain/rules/match.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { isBridgeConversation } from '../../services/discourse/bridge-conversation.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { ignoreBadResponse } from '../../services/discourse/feed.ts';
import { recordAuthor } from '../../services/discourse/resolve-names.ts';
import type { FeedRow } from '../../services/discourse/responses.ts';
import { throwIfLoginRequired } from './login-required.ts';
import type { PollRun } from './poll-run.ts';

export interface SelectionOptions {
  origin: Job['origin'];
  /** Whether the post is new enough for the matching rule. */
  isEligibleByDate(match: Match, post: Post): boolean;
  /** For a post that is too old: whether it came to the forum after the rule started. */
  looksImported?: ((match: Match, post: Post) => boolean) | undefined;
  /** The topic's tags, if the caller already has them. This saves a request. */
  tags?: string[] | undefined;
  /** The post has become eligible again, so its skipped job is reopened. */
  reopens?: boolean;
  /** The backlog had space for the post's topic, whose posts all get their jobs at once. */
  hasSpace?: boolean;
  /** The topic has just been tagged. It was last seen without the tag at this time. */
  untaggedAt?: number | undefined;
  needsReview?: ReviewReason | undefined;
  /** The post is picked as the most-liked, for the time slot of this schedule at this time. */
  pick?: { scheduleId: number; at: number };
}

export const countLikes = (post: Post, { pick }: SelectionOptions, now: number): LikeCount => ({
  count: post.likes,
  at: now,
  pickedFor: pick?.scheduleId,
});

/**
 * Returns the first rule that selects the post, if any, and the tags that the rules were given. `isImport` is set if
 * only the post's date keeps a rule from selecting it.
 */
export async function evaluatePost(run: PollRun, account: Account, row: FeedRow, options: SelectionOptions) {
  const { post, categoryId } = row;
  let tags = options.tags ?? row.tags;
  if (!post || post.ineligibleReason) return { tags };
  const forumCategories = await run.forum.categories(categoryId);
  const names = await run.knownNames();
  // A backfill's preview must write nothing.
  if (options.origin !== 'backfill') {
    recordAuthor(names, post);
    await run.deps.ledger.knownNames.saveChanges(names, run.deps.settings.accounts);
  }
  const likes = countLikes(post, options, run.deps.clock.now());
  const isNew = (match: Match) => options.isEligibleByDate(match, post);
  const findMatches = (knownTags: string[] | undefined): Match[] => {
    const result = matchRules(account, { post, categoryId, tags: knownTags, likes }, forumCategories, names);
    const all = 'matches' in result ? result.matches : [];
    return all.some((match) => isNew(match) || options.looksImported?.(match, post)) ? all : [];
  };

  let matches = findMatches(tags);
  // An import can have thousands of topics. So no topic is fetched for it, and a rule's tag is left to the tag's sweep.
  if (!tags && !matches.some(isNew)) return { tags, isImport: matches.some(({ rule }) => rule.tags.length === 0) };
  const dependsOnTags =
    matches.some(({ rule }) => rule.tags.length > 0) ||
    (matches.length > 0 && account.rules.some(({ exclude }) => exclude.tags.length > 0));
  if (!tags && dependsOnTags) {
    // One unreadable topic must not stop the cursor. The post gets a job, and the publisher checks the rules again.
    const topic = await run.topic(post.topicId).catch(ignoreBadResponse);
    if (topic instanceof NotAccessible) {
      throwIfLoginRequired(topic);
      return { tags: [] };
    }
    tags = topic?.tags;
    matches = findMatches(tags);
  }
  if (matches.length > 0 && (await isBridgeConversation(run.deps, run.forum, post))) return { tags };
  return matches.some(isNew) ? { rule: matches[0]?.rule, tags } : { tags, isImport: matches.length > 0 };
}
