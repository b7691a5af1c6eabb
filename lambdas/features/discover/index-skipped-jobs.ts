import { isIn } from '../../domain/job/job.ts';
import type { Deps } from '../../services/deps.ts';
import { statePartition } from '../../services/ledger/index-keys.ts';
import type { Cursor } from './cursor/cursor-item.ts';

const JOBS_PER_RUN = 100;

/**
 * A job that release 0.1 or 0.2 skipped gets its due time when it is read, and is in no index until it is written.
 * This writes the jobs that those releases still looked at, some in each run.
 */
export async function indexSkippedJobs({ ledger, settings }: Deps, cursor: Cursor): Promise<void> {
  const from = cursor.unindexedSkipsFrom;
  if (from === undefined) return;
  const lists = await Promise.all(
    settings.accounts.map(({ id }) => ledger.list({ ...statePartition(id, 'skipped'), from }, { limit: JOBS_PER_RUN })),
  );
  for (const { id } of lists.flat()) {
    const job = await ledger.jobs.get(id);
    if (job && isIn(job, 'skipped') && job.status.dueAt === job.status.recheck?.since && job.status.recheck)
      await ledger.jobs.trySave(job);
  }
  const ends = lists.flatMap((list) => list[JOBS_PER_RUN - 1]?.order ?? []);
  if (ends.length > 0) cursor.unindexedSkipsFrom = Math.max(from + 1, Math.min(...ends));
  else delete cursor.unindexedSkipsFrom;
}
