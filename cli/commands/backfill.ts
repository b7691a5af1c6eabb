import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { timeZoneOf } from '../../lambdas/domain/settings/time-zone.ts';
import { SECOND } from '../../lambdas/domain/time.ts';
import type { RangeScan } from '../../lambdas/features/discover/cursor/cursor-item.ts';
import { readCursor } from '../../lambdas/features/discover/cursor/cursor-item.ts';
import { isDone } from '../../lambdas/features/discover/cursor/range-scans.ts';
import {
  type BackfillPlan,
  cancelBackfill,
  planBackfill,
  startBackfill,
} from '../../lambdas/features/operate/backfill.ts';
import { statePartition } from '../../lambdas/services/ledger/index-keys.ts';
import { PollScheduler } from '../../server/poll-scheduler.ts';
import type { DateArgument } from '../arguments.ts';
import { shorten } from '../job-table.ts';
import type { Options } from '../options.ts';
import { questions } from '../prompts.ts';
import { type Session, withSession } from '../session.ts';
import { print, printJson, printStderr, printTable } from '../terminal.ts';

interface BackfillOptions extends Options {
  fromId?: number;
  since?: DateArgument;
  yes?: boolean;
  cancel?: boolean;
}

const MAX_ROWS_SHOWN = 20;

function printPlan({ posts, from, to, lookedTo }: BackfillPlan): void {
  const rows = posts
    .slice(0, MAX_ROWS_SHOWN)
    .map(({ postId, account, username, title }) => [`P${postId}`, shorten(title), username, account]);
  printTable(rows);
  if (posts.length > MAX_ROWS_SHOWN) print(`and ${posts.length - MAX_ROWS_SHOWN} more`);
  print(`Post ids ${from} to ${Math.min(to, lookedTo)} would queue ${posts.length} job(s).`);
  if (lookedTo < to) print(`The backfill goes on from there to id ${to}, by the same rules.`);
}

/** Prints progress until the backfill is done or every backlog is full. If no bridge is running, it also polls. */
async function waitForBackfill({ deps, isRunning }: Session): Promise<RangeScan[]> {
  const { ledger, settings, clock } = deps;
  const scheduler = new PollScheduler(deps);
  for (let lastProgress = ''; ; ) {
    if (!isRunning()) await scheduler.tick();
    const cursor = await readCursor(ledger);
    const scans =
      cursor?.rangeScans.filter(
        ({ kind, accountId }) => kind === 'backfill' && settings.accounts.some(({ id }) => id === accountId),
      ) ?? [];
    const unfinished = scans.filter((scan) => !isDone(scan));
    if (unfinished.length === 0) return scans;

    const position = Math.min(...unfinished.map((scan) => scan.position));
    const progress = `At id ${position} of ${unfinished[0]?.to}; ${totalQueued(scans)} queued. ${cursor?.backoff?.reason ?? ''}`;
    if (progress !== lastProgress) {
      printStderr(progress);
      lastProgress = progress;
      continue;
    }
    const waiting = await Promise.all(
      unfinished.map(({ accountId }) => ledger.count(statePartition(accountId, 'waiting'))),
    );
    if (waiting.every((count) => count >= settings.maxBacklog)) return scans;
    await clock.sleep(2 * SECOND);
  }
}

const totalQueued = (scans: RangeScan[]) => scans.reduce((sum, { queued }) => sum + queued, 0);

export async function backfill(options: BackfillOptions): Promise<void> {
  const { fromId, since, yes, cancel, json } = options;
  if (cancel) {
    await withSession(options, ({ deps }) => cancelBackfill(deps));
    return json
      ? printJson({ cancelled: true })
      : print('No backfill is under way now. The jobs that were queued stay.');
  }
  if (!since && fromId === undefined) throw new SettingsError('Say where to start: --from-id N or --since DATE.');

  await withSession({ ...options, creates: true }, async (session) => {
    const start = since ? { since: since.inZone(timeZoneOf(session.deps.settings)) } : { fromId: fromId || 1 };
    const plan = await planBackfill(session.deps, start);
    if (plan.from > plan.to && fromId)
      throw new SettingsError(`The forum’s newest post is ${plan.to}. Give --from-id a lower number.`);
    const { rows: _, ...shown } = plan;
    if (!json) printPlan(plan);
    if (plan.isLedgerEmpty) {
      printStderr(
        'Warning: this ledger has published nothing, so it cannot know which of these posts are on Instagram already.',
      );
    }
    const canAsk = process.stdin.isTTY && !json;
    const mayQueue = plan.posts.length > 0 || plan.lookedTo < plan.to;
    if (!yes && !(canAsk && mayQueue && (await questions.confirm('Queue them?')))) {
      if (json) printJson({ ...shown, started: false });
      return printStderr(`Nothing was queued.${canAsk || !mayQueue ? '' : ' Add --yes to go ahead.'}`);
    }

    await startBackfill(session.deps, plan);
    printStderr('The backfill is stored. If you stop this command, the bridge goes on with it.');
    const scans = await waitForBackfill(session);
    const [queued, finished] = [totalQueued(scans), scans.every(isDone)];
    if (json) return printJson({ ...shown, started: true, queued, finished });
    print(
      `Queued ${queued} job(s).${finished ? '' : ' The backlog is full (maxBacklog). The bridge queues the rest as jobs are published.'}`,
    );
  });
}
