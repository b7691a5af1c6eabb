import type { ReviewReason } from '../../domain/job/review.ts';
import type { RuleSource } from '../../domain/rules/rule-sources.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { ignoreBadResponse } from '../../services/discourse/feed.ts';
import { enqueueIfMatched } from './enqueue-post.ts';
import type { SelectionOptions } from './evaluate-post.ts';
import type { PollRun } from './poll-run.ts';

/** The reasons to select a post even though it is older than its rule. */
export interface SelectionTrigger {
  /**
   * Set when the topic has just been tagged: the newest post id when the tag's list was last read.
   * A first post up to this id is selected at any age. A later post, such as an import, is selected by its date.
   */
  head?: number;
  /** Also set when the topic has just been tagged: the time at which the tag's list was last read. */
  untaggedAt?: number | undefined;
  /** Posts that were selected before, and then skipped. */
  skipped?: number[];
  needsReview?: ReviewReason | undefined;
  keepsWaits?: SelectionOptions['keepsWaits'];
}

/** Evaluates the posts of a topic that has just entered a category or tag. Returns false if it must be tried again. */
export async function evaluateTopic(
  run: PollRun,
  { source, newPostSelection }: { source: RuleSource; newPostSelection: SelectionOptions },
  id: number,
  { head = 0, untaggedAt, skipped = [], needsReview, keepsWaits }: SelectionTrigger = {},
): Promise<boolean> {
  const topic = await run.topic(id).catch(ignoreBadResponse);
  if (!topic || topic instanceof NotAccessible || topic.ineligibleReason) return false;

  const options: SelectionOptions = {
    ...newPostSelection,
    tags: topic.tags,
    reopens: true,
    keepsWaits,
    untaggedAt,
    needsReview,
    isEligibleByDate: (match, post) =>
      newPostSelection.isEligibleByDate(match, post) ||
      skipped.includes(post.id) ||
      (post.number === 1 && post.id <= head && match.tags.includes(source.name)),
  };
  for (const post of topic.posts) {
    const row = { id: post.id, post, title: topic.title, categoryId: topic.categoryId };
    if ((await enqueueIfMatched(run, source.account, row, options)).result === 'backlogFull') return false;
  }
  // A sweep stores its own state before the run ends.
  await run.imports.save();
  // The list of categories can be read again during a sweep. If it shows a rename, no rule could match the topic.
  return source.kind !== 'category' || (await run.forum.categoriesIncluding([])).find(source.name) !== undefined;
}
