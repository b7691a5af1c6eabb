import type { Insights } from '../../domain/job/engagement.ts';
import { type Job, publicationOf } from '../../domain/job/job.ts';
import type { Publication } from '../../domain/job/publication.ts';
import type { Deps } from '../../services/deps.ts';
import { LIST_STATES, statePartition } from '../../services/ledger/index-keys.ts';

const JOBS_AT_ONCE = 50;

export interface ListedPublication {
  job: Job;
  publication: Publication;
  insights: Insights | undefined;
}

/** The job's insights are those of its newest publication. */
function publicationsOf(job: Job): ListedPublication[] {
  const all = [job.previousPublications, publicationOf(job) ?? []].flat();
  return all.map((publication) => ({
    job,
    publication,
    insights: publication === all.at(-1) ? job.insights : undefined,
  }));
}

/** What an account published from `from` until just before `until`, oldest first. */
export async function listPublications(
  { ledger }: Deps,
  accountId: string,
  from: number,
  until: number,
): Promise<ListedPublication[]> {
  const ids = new Set<string>();
  // During `publish --again`, a job in any state can have an earlier publication.
  for (const state of LIST_STATES) {
    // A job's last change is never before its publication. Only waiting jobs are not sorted by that change.
    const range = { ...statePartition(accountId, state), ...(state !== 'waiting' && { from }) };
    for (const { id } of await ledger.listAll(range)) ids.add(id);
  }
  const unread = [...ids];
  const found: ListedPublication[] = [];
  while (unread.length > 0) {
    const jobs = await Promise.all(unread.splice(0, JOBS_AT_ONCE).map((id) => ledger.jobs.get(id)));
    const all = jobs.flatMap((job) => (job ? publicationsOf(job) : []));
    found.push(...all.filter(({ publication: { at } }) => at >= from && at < until));
  }
  return found.sort((a, b) => a.publication.at - b.publication.at || a.job.postId - b.job.postId);
}
