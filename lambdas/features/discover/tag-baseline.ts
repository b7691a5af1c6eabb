import { SECOND } from '../../domain/time.ts';
import { ignoreBadResponse } from '../../services/discourse/feed.ts';
import type { Revision } from '../../services/discourse/revisions.ts';
import { fetchRevisions } from '../../services/discourse/revisions.ts';
import { evaluateTopic } from './evaluate-topic.ts';
import { readFirstPost } from './likes/checked-topics.ts';
import type { PollRun } from './poll-run.ts';
import type { SweepContext } from './sweep-context.ts';
import type { SweepState } from './sweep-state.ts';
import { BASELINE_PASSES } from './sweep-state.ts';

/**
 * The first passes over a tag's list record the old topics that have the tag already. A topic can get the tag before a
 * pass reaches it, and only its history shows that.
 */

/** If more old topics than this get the tag in one pass, they go to review. Merged tags or new permissions can cause that. */
export const BULK_TAG_THRESHOLD = 20;

/** A page that is read this soon shows the list as it was at the start. */
const READ_AT_ONCE = 30 * SECOND;
const TOPICS_PER_SWEEP = 10;
const MAX_UNVERIFIED = 5000;

export function addToBaseline({ deps }: PollRun, state: SweepState, topicId: number): void {
  const isFirstPass = state.baselinePasses === BASELINE_PASSES;
  const isReadAtOnce = isFirstPass && deps.clock.now() - (state.baselineSince ?? 0) <= READ_AT_ONCE;
  if (state.baselinePasses === 0 || state.baselineSince === undefined || isReadAtOnce) return;
  const { topicIds = [], taggedCount = 0 } = state.unverified ?? {};
  // A topic that only the second pass lists has most likely just been tagged.
  state.unverified = {
    topicIds: (isFirstPass ? [...topicIds, topicId] : [topicId, ...topicIds]).slice(0, MAX_UNVERIFIED),
    taggedCount,
  };
}

async function wasTaggedSince(run: PollRun, topicId: number, tag: string, since: number): Promise<boolean> {
  const post = (await readFirstPost(run, topicId).then((row) => (row === 'unreadable' ? undefined : row)))?.post;
  if (!post || post.updatedAt < since) return false;
  const addsTag = ({ at, addedTags }: Revision) => at >= since && addedTags.includes(tag);
  const revisions = await fetchRevisions(run.forum, post, (each) => each.at < since || addsTag(each)).catch(
    ignoreBadResponse,
  );
  return revisions?.some(addsTag) ?? false;
}

/** Reads the history of some of the baseline's topics, and evaluates those that were tagged after the start. */
export async function verifyBaseline(run: PollRun, context: SweepContext): Promise<void> {
  const { source, state, feedHead } = context;
  const { unverified, baselineSince = 0 } = state;
  if (!unverified) return;
  for (const id of unverified.topicIds.slice(0, TOPICS_PER_SWEEP)) {
    if (await wasTaggedSince(run, id, source.name, baselineSince)) {
      const isBulk = unverified.taggedCount >= BULK_TAG_THRESHOLD;
      const tagged = { head: feedHead, untaggedAt: baselineSince };
      const needsReview = isBulk ? ({ code: 'manyTagged', tag: source.name } as const) : undefined;
      if (!(await evaluateTopic(run, context, id, { tagged, needsReview }))) return;
      unverified.taggedCount++;
    }
    unverified.topicIds.shift();
  }
  if (unverified.topicIds.length === 0) delete state.unverified;
}
