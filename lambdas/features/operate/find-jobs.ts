import type { Job, State } from '../../domain/job/job.ts';
import type { Deps } from '../../services/deps.ts';
import { findPostId } from '../../services/discourse/find-post-id.ts';
import { Forum } from '../../services/discourse/forum.ts';
import type { ListState } from '../../services/ledger/index-keys.ts';
import { accountsNamed } from './find-accounts.ts';

export const sortByPost = (jobs: Job[]): Job[] =>
  jobs.toSorted((a, b) => a.postId - b.postId || a.id.localeCompare(b.id));

/** With a `state`, a local ledger reads only the jobs in that state. */
export async function findJobs({ ledger }: Deps, isWanted: (job: Job) => boolean, state?: State): Promise<Job[]> {
  const listStates: ListState[] | undefined = state && (state === 'published' ? [state, 'overstaying'] : [state]);
  const found: Job[] = [];
  for await (const job of ledger.jobs.all(listStates)) if (isWanted(job)) found.push(job);
  return sortByPost(found);
}

/** The jobs that a person means by a job's id, or by its post. */
export async function jobsFor(deps: Deps, typed: string, account: string | undefined): Promise<Job[]> {
  const { ledger, settings } = deps;
  const postId = /^\d+-\d+(?:-\d+)?$/.test(typed) ? undefined : await findPostId(new Forum(deps), typed);
  const reads =
    postId === undefined
      ? [ledger.jobs.get(typed)]
      : accountsNamed(settings, account).map(({ id }) => ledger.newestJob(id, postId));
  const found = (await Promise.all(reads)).filter((job) => job !== undefined);
  if (found.length === 0) throw new Error(`The ledger has no job for ${typed}. See \`ig-bridge jobs\`.`);
  return found;
}
