import { isIn } from '../../lambdas/domain/job/job.ts';
import { MINUTE } from '../../lambdas/domain/time.ts';
import { presentJobs } from '../../lambdas/features/operate/job-view.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/** After this time, no repeated message or lagging index from the fault phase is left. */
const FAULTS_FADE_WITHIN = 10 * MINUTE;

/** Records what `jobs` shows for each running account whose queue has changed. checks/forecast.ts judges it later. */
export async function recordForecasts(world: World, workers: Workers): Promise<void> {
  const { recording, now, trace } = world;
  const lastFaultAt = Math.max(world.faultsEndedAt, world.ledgerGap?.to ?? 0);
  if (now() < lastFaultAt + FAULTS_FADE_WITHIN || world.pendingEvents > 0 || !workers.isIdle) return;
  if (recording.hasOpenCommands) return;
  for (const { id: accountId } of world.accounts) {
    const state = recording.accounts.get(accountId);
    const jobs = [...recording.jobs.values()].filter((job) => job.accountId === accountId);
    if (!state || state.pausedAt !== undefined || state.stop || state.slot) continue;
    if (state.ledgerRestore?.isHandled === false) continue;
    if (jobs.some(({ leasedUntil }) => leasedUntil !== undefined)) continue;

    const queue = jobs.filter((job) => isIn(job, 'waiting')).filter(({ review }) => review.state !== 'needed');
    const previous = recording.forecasts.findLast((forecast) => forecast.accountId === accountId);
    if (queue.length === 0 || queue.length === previous?.entries.length) continue;

    // With two pages, the bridge must find the rest of the queue in its indexes.
    const deps = workers.createReaderDeps();
    const pages = [0, 1].map((page) => queue.filter((_, index) => index % 2 === page));
    const views = (await Promise.all(pages.map((page) => presentJobs(deps, page)))).flat();
    const entries = queue.map((job) => {
      const { expectedAt: shown, reason } = views.find(({ id }) => id === job.id) ?? {};
      trace?.(`FORECAST ${job.id} at ${shown}: ${reason}`);
      return { job, expectedAt: shown ? Date.parse(shown) : undefined };
    });
    const hasJobForReview = views.some(
      ({ reasonCode }) => reasonCode === 'willBeStale' || reasonCode === 'comparingLedger',
    );
    recording.forecasts.push({ accountId, at: now(), entries, hasJobForReview });
  }
}
