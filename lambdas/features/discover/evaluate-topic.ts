import type { ReviewReason } from '../../domain/job/review.ts';
import { LATE_AFTER } from '../../domain/job/review.ts';
import { belongsTo } from '../../domain/rules/rule-sources.ts';
import { DAY } from '../../domain/time.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { ignoreBadResponse } from '../../services/discourse/feed.ts';
import { enqueueIfMatched } from './enqueue-post.ts';
import type { SelectionOptions } from './evaluate-post.ts';
import type { PollRun } from './poll-run.ts';
import type { SweepContext } from './sweep-context.ts';

/** A topic that comes into a category later than this after it was written gets no job. */
export const SELECT_FOR = 90 * DAY;

export interface Arrival {
  /**
   * Set if the topic has got the source's tag. A first post up to the id `head` is then selected at any age. A later
   * post, such as an import, is selected by its date. `untaggedAt` is when the list was last read without the topic.
   */
  tagged?: { head: number; untaggedAt: number | undefined } | undefined;
  needsReview?: ReviewReason | undefined;
}

/** Evaluates the posts of a topic that has just entered a category or tag. Returns false if it must be tried again. */
export async function evaluateTopic(
  run: PollRun,
  { source, newPostSelection, lastSweptAt }: SweepContext,
  id: number,
  { tagged, needsReview }: Arrival = {},
): Promise<boolean> {
  // The topic would be read in vain, and again in every sweep.
  if (!(await run.hasBacklogSpace(source.account.id, newPostSelection.origin))) return false;
  const topic = await run.topic(id).catch(ignoreBadResponse);
  if (!topic || topic instanceof NotAccessible || topic.ineligibleReason) return false;
  // The topic has left again since the list was made.
  if (!belongsTo(source, topic, await run.forum.categories(topic.categoryId))) return false;
  // A first post that is hidden or deleted can come back without any change in the topic's list.
  const first = topic.posts.find(({ number }) => number === 1);
  if (!first || first.ineligibleReason === 'hidden' || first.ineligibleReason === 'deleted') return false;
  for (const post of topic.posts) {
    const age = lastSweptAt - post.createdAt;
    const options: SelectionOptions = {
      ...newPostSelection,
      tags: topic.tags,
      reopens: true,
      // A second evaluation would reopen the jobs that were skipped meanwhile, and might never get past them.
      hasSpace: true,
      untaggedAt: tagged?.untaggedAt,
      needsReview: needsReview ?? (!tagged && age > LATE_AFTER ? { code: 'late' } : undefined),
      isEligibleByDate: (match) =>
        (newPostSelection.isEligibleByDate(match, post) && (tagged !== undefined || age <= SELECT_FOR)) ||
        (post.number === 1 && post.id <= (tagged?.head ?? 0) && match.tags.includes(source.name)),
    };
    const row = { id: post.id, post, title: topic.title, categoryId: topic.categoryId };
    await enqueueIfMatched(run, source.account, row, options);
  }
  // A sweep stores its own state before the run ends.
  await run.imports.save();
  return true;
}
