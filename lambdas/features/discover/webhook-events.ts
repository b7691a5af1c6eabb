import { BridgeError } from '../../domain/errors.ts';
import { belongsTo, ruleSourcesOf } from '../../domain/rules/rule-sources.ts';
import { MINUTE } from '../../domain/time.ts';
import type { Deps } from '../../services/deps.ts';
import { NotAccessible } from '../../services/discourse/client.ts';
import { recheckPost } from '../queue/recheck-job.ts';
import { isBackingOff } from './cursor/backoff.ts';
import { readCursor } from './cursor/cursor-item.ts';
import type { FeedPosition } from './cursor/feed-position.ts';
import { splitCursor } from './cursor/parts.ts';
import { enqueueIfMatched } from './enqueue-post.ts';
import { evaluateTopic } from './evaluate-topic.ts';
import { BudgetExhaustedError, PollRun } from './poll-run.ts';
import { webhookRequestsPerMinute } from './request-budget.ts';
import { type SweepContextParts, withSweepContext } from './sweep-context.ts';

/** A webhook only reads the cursor. */
type WebhookParts = SweepContextParts & { feed: Pick<FeedPosition, 'hasEvaluated'> };

/** Further newly tagged topics wait for the next sweep. Only a sweep sees enough topics to detect bulk tagging. */
const MAX_TAGGED_BETWEEN_SWEEPS = 3;
/** The longest time for which webhooks are left to the poller. */
const MAX_WAIT = 60 * MINUTE;

async function evaluateNewPost(run: PollRun, { feed, ruleStarts }: WebhookParts, id: number): Promise<void> {
  const { forum, deps } = run;
  if (feed.hasEvaluated(id)) return;
  const post = await forum.post(id, 'bridge');
  if (post instanceof NotAccessible || post.ineligibleReason) return;
  const accounts = deps.settings.accounts.filter(
    ({ rules }) => post.number === 1 || rules.some(({ posts }) => posts === 'all'),
  );
  const topic = accounts.length > 0 ? await run.topic(post.topicId) : undefined;
  if (!topic || topic instanceof NotAccessible || topic.ineligibleReason) return;
  const row = { id, post, title: topic.title, categoryId: topic.categoryId };
  for (const account of accounts)
    await enqueueIfMatched(run, account, row, { ...ruleStarts.newPostSelection(account), tags: topic.tags });
}

async function evaluateChangedTopic(run: PollRun, parts: WebhookParts, id: number): Promise<void> {
  const { forum, deps } = run;
  const topic = await run.topic(id);
  if (topic instanceof NotAccessible || topic.ineligibleReason) return;
  const forumCategories = await forum.categories(topic.categoryId);
  for (const source of ruleSourcesOf(deps.settings.accounts)) {
    if (!belongsTo(source, topic, forumCategories) || parts.sweeps.evaluatedTopics(source.key).includes(id)) continue;
    await withSweepContext(run, parts, source, async (context) => {
      const { state } = context;
      if (state.seenTopicIds.includes(id) || state.hiddenTopicIds.includes(id)) return;
      if (source.kind !== 'tag') return void (await evaluateTopic(run, context, id));
      const webhookTopicIds = new Set(state.webhookTopicIds).add(id);
      if (state.baselinePasses > 0 || webhookTopicIds.size > MAX_TAGGED_BETWEEN_SWEEPS) return;
      state.webhookTopicIds = [...webhookTopicIds];
      await evaluateTopic(run, context, id, { tagged: { head: state.head, untaggedAt: state.passedAt } });
    });
  }
}

/** Webhooks share the forum's rate limit with the poller, and with every other user of an admin key. */
async function currentBudget(deps: Deps, now: number) {
  const { forumCache } = deps;
  if ((forumCache.webhookBudget?.until ?? 0) <= now) forumCache.webhookBudget = undefined;
  forumCache.webhookBudget ??= { left: await webhookRequestsPerMinute(deps), until: now + MINUTE };
  return forumCache.webhookBudget;
}

/** Does now what the feed or a sweep would do soon. It never does more, because a webhook can be delivered again. */
export async function handleWebhookEvent(
  deps: Deps,
  { kind, id }: { kind: 'post' | 'topic'; id: number },
): Promise<void> {
  const { ledger, clock, telemetry } = deps;
  const postIds = kind === 'post' ? [id] : ((await ledger.topics.get(String(id)))?.postIds ?? []);
  for (const postId of postIds) await recheckPost(deps, postId);

  const now = clock.now();
  const budget = await currentBudget(deps, now);
  const cursor = budget.left > 0 ? await readCursor(ledger) : undefined;
  if (!cursor || isBackingOff(cursor.backoff, now)) return;
  const parts = splitCursor(cursor);
  if (!parts.feed.hasStarted) return;

  const run = new PollRun(deps, { requests: budget.left, until: now + MINUTE });
  try {
    await (kind === 'post' ? evaluateNewPost : evaluateChangedTopic)(run, parts, id);
    budget.left -= run.counts.requests;
  } catch (error) {
    if (!(error instanceof BridgeError || error instanceof BudgetExhaustedError)) throw error;
    const pause = error instanceof BridgeError ? Math.min(error.detail.retryAfter ?? 0, MAX_WAIT) : 0;
    budget.left = pause ? 0 : budget.left - run.counts.requests;
    if (pause) budget.until = clock.now() + pause;
    telemetry.log('info', 'webhook', { reason: `The poller will handle this webhook’s event later. ${error.message}` });
  }
}
