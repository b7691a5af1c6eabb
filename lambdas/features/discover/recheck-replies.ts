import { STRIDE } from '../../services/discourse/feed.ts';
import type { FeedRow } from '../../services/discourse/responses.ts';
import type { CursorParts } from './cursor/parts.ts';
import { enqueueNewPost } from './enqueue-new-post.ts';
import type { PollRun } from './poll-run.ts';
import { accountsWithReplies } from './reply-rules.ts';
import { walkFeed } from './walk-feed.ts';

type RecheckParts = Pick<CursorParts, 'feed' | 'ruleStarts' | 'sweeps' | 'missingReplies'>;

/** Returns false if the reply must be tried again. First posts are left to the sweeps. */
async function evaluateReply(run: PollRun, parts: RecheckParts, row: FeedRow): Promise<boolean> {
  if (!row.post || row.post.ineligibleReason) return false;
  let isDone = true;
  for (const account of row.post.number > 1 ? accountsWithReplies(run.deps.settings) : []) {
    const { result } = await enqueueNewPost(run, parts, account, row);
    if (result === 'backlogFull') isDone = false;
  }
  return isDone;
}

/** Reads the feed again where it had gaps. A reply that is unhidden or recovered keeps its id, and changes no list. */
export async function recheckReplies(run: PollRun, parts: RecheckParts): Promise<void> {
  const { feed, missingReplies } = parts;
  const now = run.deps.clock.now();
  const options = { knownPosts: feed.knownPosts, skips: (id: number) => !missingReplies.has(id) };
  for (let gap = missingReplies.nextDue(now); gap; gap = missingReplies.nextDue(now)) {
    // The gap's page also covers the gaps that follow closely.
    const span = { from: gap.from, to: Math.max(gap.to, gap.from + STRIDE - 1) };
    for await (const { rows, upTo } of walkFeed(run, span.from - 1, span.to, options)) {
      for (const row of rows.filter(({ id }) => missingReplies.has(id))) {
        if (await evaluateReply(run, parts, row)) missingReplies.remove({ from: row.id, to: row.id });
      }
      missingReplies.recordChecked({ from: span.from, to: upTo }, now);
    }
  }
}
