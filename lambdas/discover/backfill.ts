import type { Bridge } from '../bridge/bridge.ts';
import { headOf, idBefore, walk } from '../discourse/feed.ts';
import { Forum } from '../discourse/forum.ts';
import { newCursor, type Replay } from '../job/cursor.ts';
import { jobId } from '../job/job.ts';
import { NotNow } from '../operate/decisions.ts';
import { choose } from './offer.ts';
import { asBackfill, isDone } from './replay.ts';
import { Round, requestsPerMinute, Spent } from './round.ts';

export type BackfillStart = { fromId: number } | { since: number };

export interface BackfillPlan extends Pick<Replay, 'from' | 'to' | 'since'> {
  /** What it would queue among the ids up to `lookedTo`, which is as far as a minute's requests reach. */
  posts: { postId: number; account: string; title: string; username: string }[];
  lookedTo: number;
  /** A ledger that has published nothing cannot know what went out before it. */
  isLedgerEmpty: boolean;
}

/** What a backfill would queue. It writes nothing. */
export async function planBackfill(bridge: Bridge, start: BackfillStart): Promise<BackfillPlan> {
  const { ledger, settings } = bridge;
  const forum = new Forum(bridge);
  const cursor = (await ledger.cursor()) ?? newCursor(forum.url);
  const to = Math.max(cursor.head, headOf(await forum.feed()));
  const since = 'since' in start ? start.since : 0;
  const from = 'since' in start ? (await idBefore(forum, since, to)) + 1 : start.fromId;
  const states = await Promise.all(settings.accounts.map(({ id }) => ledger.account(id)));
  const isLedgerEmpty = states.every(({ lastPublishedAt }) => lastPublishedAt === undefined);
  const plan: BackfillPlan = { from, to, since, posts: [], lookedTo: from - 1, isLedgerEmpty };

  const round = new Round(bridge, cursor, {
    requests: await requestsPerMinute(bridge),
    until: Number.POSITIVE_INFINITY,
  });
  const offers = await Promise.all(
    settings.accounts.map(async (account) => ({ account, offer: await asBackfill(round, account, since) })),
  );
  try {
    for await (const { rows, upTo } of walk(round.forum, from - 1, Math.min(to, from + LOOK_AT))) {
      for (const row of rows) {
        for (const { account, offer } of offers) {
          if (!(await choose(round, account, row, offer)).rule || (await ledger.jobs.get(jobId(account.id, row.id))))
            continue;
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
    if (!(error instanceof Spent)) throw error;
  }
  return plan;
}

/** However many requests are allowed, the preview stays a preview. */
const LOOK_AT = 2000;

/** Stores the backfill in the cursor. The poller does the work, on the requests that new posts leave over. */
export async function startBackfill(
  { ledger, settings }: Bridge,
  plan: Pick<Replay, 'from' | 'to' | 'since'>,
): Promise<void> {
  const { from, to, since } = plan;
  await ledger.cursors.change((await ledger.cursor()) ?? newCursor(settings.forum.url), (cursor) => {
    const running = cursor.replays.filter((replay) => replay.kind === 'backfill' && !isDone(replay));
    // Asking again for the backfill that is under way resumes it.
    if (running.length > 0 && running.every((replay) => replay.since === since && (since > 0 || replay.from === from)))
      return cursor;
    if (running.length > 0)
      throw new NotNow('Another backfill is under way. Wait for it, or end it with backfill --cancel.');
    const replays = settings.accounts.map(
      ({ id }): Replay => ({ kind: 'backfill', accountId: id, from, position: from - 1, to, since, queued: 0 }),
    );
    return { ...cursor, replays: [...cursor.replays.filter(({ kind }) => kind !== 'backfill'), ...replays] };
  });
}

/** The jobs that it has queued stay. */
export async function cancelBackfill({ ledger }: Bridge): Promise<void> {
  const stored = await ledger.cursor();
  if (!stored) return;
  await ledger.cursors.change(stored, (cursor) => ({
    ...cursor,
    replays: cursor.replays.filter(({ kind }) => kind !== 'backfill'),
  }));
}
