import { belongsTo, ruleSourcesOf } from '../../domain/rules/rule-sources.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { FeedRow } from '../../services/discourse/responses.ts';
import { findBlock, recordBlock } from './blocked-topics.ts';
import { type EnqueueOutcome, enqueueIfMatched } from './enqueue-post.ts';
import type { PollRun } from './poll-run.ts';
import { accountsWithReplies } from './reply-rules.ts';
import { type SweepContextParts, withSweepContext } from './sweep-context.ts';

/**
 * A sweep does not evaluate a topic that it has seen, and does not notice one that leaves its list for a short time.
 * So it is told what has kept a reply of such a topic out, and evaluates the topic again when that ends.
 */
async function recordReplyBlock(
  run: PollRun,
  parts: SweepContextParts,
  account: Account,
  { post, categoryId, tags }: FeedRow,
): Promise<void> {
  if (!post || post.number === 1 || !accountsWithReplies(run.deps.settings).includes(account)) return;
  const id = post.topicId;
  const [categories, names] = [await run.forum.categories(categoryId), await run.knownNames()];
  for (const source of ruleSourcesOf([account])) {
    const block = belongsTo(source, { categoryId, tags }, categories)
      ? findBlock(source, { categoryId, tags: tags ?? [] }, categories, names)
      : { hasLeft: true };
    if (!block) continue;
    if (!parts.sweeps.evaluatedTopics(source.key).includes(id) && !(await run.seenTopics(source.key)).has(id)) continue;
    await withSweepContext(run, parts, source, async ({ state, evaluatedTopics }) => {
      if (evaluatedTopics.includes(id) && !state.seenTopicIds.includes(id)) state.seenTopicIds.push(id);
      if (!state.blockedTopics.some((each) => each.id === id)) recordBlock(state, id, block);
    });
  }
}

/** Saves a job for a post from the feed, if it is new and a rule selects it. */
export async function enqueueNewPost(
  run: PollRun,
  parts: SweepContextParts,
  account: Account,
  row: FeedRow,
): Promise<EnqueueOutcome> {
  const outcome = await enqueueIfMatched(run, account, row, parts.ruleStarts.newPostSelection(account));
  if (outcome.result === 'notSelected') await recordReplyBlock(run, parts, account, { ...row, tags: outcome.tags });
  return outcome;
}
