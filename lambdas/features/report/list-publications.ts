import type { Insights } from '../../domain/job/engagement.ts';
import { type Job, listAllPublications } from '../../domain/job/job.ts';
import type { Publication } from '../../domain/job/publication.ts';
import { BACKFILL_OFFSET, END_OF_CHOSEN_TIMES } from '../../domain/job/queue-position.ts';
import type { Deps } from '../../services/deps.ts';
import { LIST_STATES, statePartition } from '../../services/ledger/index-keys.ts';

const JOBS_AT_ONCE = 50;
/** Links are sent under the account's newest 25 posts. The index is in the order of each job's last change, so more are read. */
const EARLIER_JOBS = 100;

export interface ListedPublication {
  job: Job;
  publication: Publication;
  insights: Insights | undefined;
}

/** The job's insights are those of its newest publication. */
function publicationsOf(job: Job): ListedPublication[] {
  const all = listAllPublications(job);
  return all.map((publication) => ({
    job,
    publication,
    insights: publication === all.at(-1) ? job.insights : undefined,
  }));
}

/** What an account has published since `from`, and the earlier posts under which it may have sent links since. Oldest first. */
export async function listPublications(
  { ledger }: Deps,
  accountId: string,
  from: number,
): Promise<ListedPublication[]> {
  const ids = new Set<string>();
  // During `publish --again`, a job in any state can have an earlier publication.
  for (const state of LIST_STATES) {
    // Waiting jobs are sorted by position, and the others by their last change. Neither is before a publication.
    const spans =
      state === 'waiting'
        ? [{ to: END_OF_CHOSEN_TIMES - 1 }, { from, to: BACKFILL_OFFSET - 1 }, { from: BACKFILL_OFFSET + from }]
        : [{ from }];
    for (const span of spans)
      for (const { id } of await ledger.listAll({ ...statePartition(accountId, state), ...span })) ids.add(id);
  }
  for (const state of ['published', 'removed', 'overstaying'] as const) {
    const range = { ...statePartition(accountId, state), to: from };
    for (const { id } of await ledger.list(range, { limit: EARLIER_JOBS, descending: true })) ids.add(id);
  }
  const unread = [...ids];
  const found: ListedPublication[] = [];
  while (unread.length > 0) {
    const jobs = await Promise.all(unread.splice(0, JOBS_AT_ONCE).map((id) => ledger.jobs.get(id)));
    found.push(...jobs.flatMap((job) => (job ? publicationsOf(job) : [])));
  }
  return found.sort((a, b) => a.publication.at - b.publication.at || a.job.postId - b.job.postId);
}
