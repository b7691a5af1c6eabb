import { ruleSourcesOf } from '../../domain/rules/rule-sources.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Window } from '../../services/discourse/feed.ts';
import type { FeedRow } from '../../services/discourse/responses.ts';
import type { RangeScan } from './cursor/cursor-item.ts';
import type { IdSpan } from './cursor/missing-replies.ts';
import type { CursorParts } from './cursor/parts.ts';
import { isBackfill, isDone } from './cursor/range-scans.ts';
import { enqueueNewPost } from './enqueue-new-post.ts';
import { type EnqueueOutcome, enqueueIfMatched } from './enqueue-post.ts';
import type { SelectionOptions } from './evaluate-post.ts';
import type { PollRun } from './poll-run.ts';
import { SWEEP_STATE_ITEM } from './sweep-state.ts';
import { walkFeed } from './walk-feed.ts';

type Windows = AsyncIterable<Window> | Window[];

/** Selects posts for a backfill. The sweeps have listed the tagged topics, so no other topic needs a request. */
export async function backfillSelection(run: PollRun, account: Account, since: number): Promise<SelectionOptions> {
  const tagSources = ruleSourcesOf([account]).filter(({ kind }) => kind === 'tag');
  const states = await Promise.all(tagSources.map(({ key }) => run.deps.ledger.store(SWEEP_STATE_ITEM).get(key)));
  const sweptTo = Math.min(...states.map((state) => (state?.baselinePasses === 0 ? state.head : 0)));
  const tagged = new Set(states.flatMap((state) => (state ? [...state.seenTopicIds, ...state.hiddenTopicIds] : [])));
  return {
    origin: 'backfill',
    isEligibleByDate: (match, { id, createdAt, topicId }) =>
      createdAt >= since && (match.tags.length === 0 || id > sweptTo || tagged.has(topicId)),
  };
}

/**
 * Queues posts and moves the scan's position, until the windows end or the account's backlog is full. `onGap` gets the
 * ids that the scan has passed without seeing a post.
 */
async function scanWindows(
  run: PollRun,
  scan: RangeScan,
  windows: Windows,
  enqueue: (row: FeedRow) => Promise<EnqueueOutcome>,
  onGap?: (span: IdSpan) => void,
): Promise<void> {
  const skipTo = (id: number) => {
    if (id > scan.position) onGap?.({ from: scan.position + 1, to: id });
    scan.position = id;
  };
  for await (const { rows, upTo } of windows) {
    for (const row of rows.filter(({ post }) => !post?.ineligibleReason)) {
      skipTo(row.id - 1);
      const { result } = await enqueue(row);
      if (result === 'backlogFull') return;
      if (result === 'saved') scan.queued++;
      scan.position = row.id;
    }
    await run.imports.save();
    skipTo(upTo);
  }
}

export async function advanceBackfill(
  run: PollRun,
  account: Account,
  scan: RangeScan,
  windows: Windows,
): Promise<void> {
  if (!(await run.hasBacklogSpace(account.id, 'backfill'))) return;
  const selection = await backfillSelection(run, account, scan.since);
  await scanWindows(run, scan, windows, (row) => enqueueIfMatched(run, account, row, selection));
}

export async function runRangeScans(run: PollRun, parts: CursorParts, kind: RangeScan['kind']): Promise<void> {
  const { feed, missingReplies, rangeScans } = parts;
  for (const scan of rangeScans.ofKind(kind)) {
    const account = run.deps.settings.accounts.find(({ id }) => id === scan.accountId);
    if (account && !isDone(scan)) {
      const windows = walkFeed(run, scan.position, scan.to, { knownPosts: feed.knownPosts });
      if (isBackfill(scan)) await advanceBackfill(run, account, scan, windows);
      else if (await run.hasBacklogSpace(account.id, 'rule'))
        await scanWindows(
          run,
          scan,
          windows,
          (row) => enqueueNewPost(run, parts, account, row),
          (gap) => missingReplies.add([gap], run.deps.clock.now()),
        );
    }
    rangeScans.removeIfFinished(scan);
  }
}
