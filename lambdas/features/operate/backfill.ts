import { BridgeError, InvalidStateError } from '../../domain/errors.ts';
import { isSamePost } from '../../domain/job/source.ts';
import type { Deps } from '../../services/deps.ts';
import { headOf, idBefore } from '../../services/discourse/feed.ts';
import { Forum } from '../../services/discourse/forum.ts';
import type { FeedRow } from '../../services/discourse/responses.ts';
import { CURSOR_ITEM, type Cursor, newCursor, type RangeScan, readCursor } from '../discover/cursor/cursor-item.ts';
import { type IdRange, isBackfill, isDone, newRangeScan } from '../discover/cursor/range-scans.ts';
import { evaluatePost } from '../discover/evaluate-post.ts';
import { BudgetExhaustedError, PollRun } from '../discover/poll-run.ts';
import { advanceBackfill, backfillSelection } from '../discover/range-scan.ts';
import { requestsPerMinute } from '../discover/request-budget.ts';
import { walkFeed } from '../discover/walk-feed.ts';

export type BackfillStart = { fromId: number } | { since: number };

export interface BackfillPlan extends IdRange {
  /** The posts that the backfill would queue, among the ids up to `lookedTo`. A preview uses one minute of requests. */
  posts: { postId: number; account: string; title: string; username: string }[];
  lookedTo: number;
  /** The feed's rows for `posts`, so that the backfill need not read those ids again. */
  rows: FeedRow[];
  /** True if this ledger has published nothing. It then cannot know which posts are already on Instagram. */
  isLedgerEmpty: boolean;
}

/** A preview stops after this many ids, even if it has requests left. */
const MAX_PREVIEW_IDS = 2000;

const newRun = async (deps: Deps) =>
  new PollRun(deps, { requests: await requestsPerMinute(deps), until: Number.POSITIVE_INFINITY });

async function hasJob({ ledger }: Deps, accountId: string, { id, post, title }: FeedRow): Promise<boolean> {
  return (await ledger.jobsOfPost(accountId, id)).some((job) => !post || isSamePost(job, post, title));
}

function replaceBackfills(cursor: Cursor, backfills: RangeScan[]): Cursor {
  return { ...cursor, rangeScans: [...cursor.rangeScans.filter((scan) => !isBackfill(scan)), ...backfills] };
}

/** Previews what a backfill would queue. It writes nothing. */
export async function planBackfill(deps: Deps, start: BackfillStart): Promise<BackfillPlan> {
  const { ledger, settings } = deps;
  const forum = new Forum(deps);
  const cursor = (await readCursor(ledger)) ?? newCursor(forum.url);
  const to = Math.max(cursor.feed.head, headOf(await forum.feed()));
  const since = 'since' in start ? start.since : 0;
  const from = 'since' in start ? (await idBefore(forum, since, to)) + 1 : start.fromId;
  const states = await Promise.all(settings.accounts.map(({ id }) => ledger.account(id)));
  const isLedgerEmpty = states.every(({ lastPublishedAt }) => lastPublishedAt === undefined);
  const plan: BackfillPlan = { from, to, since, posts: [], rows: [], lookedTo: from - 1, isLedgerEmpty };

  const run = await newRun(deps);
  const selections = await Promise.all(
    settings.accounts.map(async (account) => ({ account, selection: await backfillSelection(run, account, since) })),
  );
  try {
    const knownPosts = cursor.feed.knownPosts ?? [];
    for await (const { rows, upTo } of walkFeed(run, from - 1, Math.min(to, from + MAX_PREVIEW_IDS), { knownPosts })) {
      for (const row of rows) {
        for (const { account, selection } of selections) {
          const { rule, tags } = await evaluatePost(run, account, row, selection);
          row.tags ??= tags;
          if ((row.post && !rule) || (await hasJob(deps, account.id, row))) continue;
          if (plan.rows.at(-1) !== row) plan.rows.push(row);
          plan.posts.push({
            postId: row.id,
            account: account.name,
            title: row.title ?? '',
            username: row.post?.username ?? '',
          });
        }
        plan.lookedTo = row.id;
      }
      plan.lookedTo = upTo;
    }
  } catch (error) {
    if (!(error instanceof BudgetExhaustedError)) throw error;
  }
  return plan;
}

/** Returns true if the same backfill is already running. Throws if a different backfill is running. */
function isUnderWay({ rangeScans }: Cursor, { from, since }: IdRange): boolean {
  const running = rangeScans.filter((scan) => isBackfill(scan) && !isDone(scan));
  if (running.every((scan) => scan.since === since && (since > 0 || scan.from === from))) return running.length > 0;
  throw new InvalidStateError('Another backfill is under way. Wait for it, or end it with backfill --cancel.');
}

/** Queues the posts that the plan found, and stores the remaining range in the cursor for the poller. */
export async function startBackfill(deps: Deps, plan: IdRange & Partial<BackfillPlan>): Promise<void> {
  const { ledger, settings } = deps;
  const { from, rows = [], lookedTo = from - 1 } = plan;
  const stored = (await readCursor(ledger)) ?? newCursor(settings.forum.url);
  if (isUnderWay(stored, plan)) return;

  const run = await newRun(deps);
  const scans: RangeScan[] = [];
  for (const account of settings.accounts) {
    const scan = newRangeScan('backfill', account.id, plan);
    scans.push(scan);
    await advanceBackfill(run, account, scan, [{ rows, upTo: lookedTo }]).catch((error: unknown) => {
      // The poller continues from the scan's position.
      if (!(error instanceof BudgetExhaustedError || error instanceof BridgeError)) throw error;
    });
  }
  await ledger
    .store(CURSOR_ITEM)
    .change(stored, (cursor) => (isUnderWay(cursor, plan) ? cursor : replaceBackfills(cursor, scans)));
}

/** Stops the backfill. The jobs that it has already queued stay. */
export async function cancelBackfill({ ledger }: Deps): Promise<void> {
  const stored = await readCursor(ledger);
  if (!stored) return;
  await ledger.store(CURSOR_ITEM).change(stored, (cursor) => replaceBackfills(cursor, []));
}
