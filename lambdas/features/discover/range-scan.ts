import { ruleSourcesOf } from '../../domain/rules/rule-sources.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Window } from '../../services/discourse/feed.ts';
import type { RangeScan } from './cursor/cursor-item.ts';
import type { FeedPosition } from './cursor/feed-position.ts';
import type { IdSpan, MissingReplies } from './cursor/missing-replies.ts';
import { isBackfill, isDone, type RangeScans } from './cursor/range-scans.ts';
import type { RuleStarts } from './cursor/rule-starts.ts';
import { enqueueIfMatched } from './enqueue-post.ts';
import type { SelectionOptions } from './evaluate-post.ts';
import type { PollRun } from './poll-run.ts';
import { SWEEP_STATE_ITEM } from './sweep-state.ts';
import { walkFeed } from './walk-feed.ts';

interface RangeScanParts {
  feed: Pick<FeedPosition, 'knownPosts'>;
  missingReplies: MissingReplies;
  rangeScans: RangeScans;
  ruleStarts: Pick<RuleStarts, 'newPostSelection'>;
}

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
  account: Account,
  scan: RangeScan,
  selection: SelectionOptions,
  windows: Windows,
  onGap?: (span: IdSpan) => void,
): Promise<void> {
  const skipTo = (id: number) => {
    if (id > scan.position) onGap?.({ from: scan.position + 1, to: id });
    scan.position = id;
  };
  for await (const { rows, upTo } of windows) {
    for (const row of rows.filter(({ post }) => !post?.ineligibleReason)) {
      skipTo(row.id - 1);
      const { result } = await enqueueIfMatched(run, account, row, selection);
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
  await scanWindows(run, account, scan, await backfillSelection(run, account, scan.since), windows);
}

export async function runRangeScans(
  run: PollRun,
  { feed, missingReplies, rangeScans, ruleStarts }: RangeScanParts,
  kind: RangeScan['kind'],
): Promise<void> {
  for (const scan of rangeScans.ofKind(kind)) {
    const account = run.deps.settings.accounts.find(({ id }) => id === scan.accountId);
    if (account && !isDone(scan)) {
      const windows = walkFeed(run, scan.position, scan.to, { knownPosts: feed.knownPosts });
      if (isBackfill(scan)) await advanceBackfill(run, account, scan, windows);
      else if (await run.hasBacklogSpace(account.id, 'rule'))
        await scanWindows(run, account, scan, ruleStarts.newPostSelection(account), windows, (gap) =>
          missingReplies.add([gap], run.deps.clock.now()),
        );
    }
    rangeScans.removeIfFinished(scan);
  }
}
