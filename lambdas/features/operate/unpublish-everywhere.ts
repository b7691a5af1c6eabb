import type { Actor } from '../../domain/job/actor.ts';
import type { Job } from '../../domain/job/job.ts';
import type { Deps } from '../../services/deps.ts';
import { accountOfJob } from './find-accounts.ts';
import { unpublish } from './unpublish.ts';

export interface UnpublishResults {
  results: Job[];
  failures: { job: Job; error: unknown }[];
}

/** A failure on one account does not keep the post on the others. */
export async function unpublishEach(deps: Deps, jobs: Job[], actor: Actor): Promise<UnpublishResults> {
  const outcome: UnpublishResults = { results: [], failures: [] };
  for (const job of jobs) {
    try {
      outcome.results.push(await unpublish(deps, accountOfJob(deps.settings, job), job, actor));
    } catch (error) {
      outcome.failures.push({ job, error });
    }
  }
  return outcome;
}

/** After a restore of the forum, another post can have the same id. A draft gets a new date when it is published. */
function isForSamePost(a: Job, b: Job): boolean {
  const isSameAuthorAndTopic = a.username === b.username && a.topicId === b.topicId;
  if (!a.source || !b.source) return isSameAuthorAndTopic;
  return a.source.createdAt === b.source.createdAt || (isSameAuthorAndTopic && a.title === b.title);
}

/** Takes a job's post down on every account. */
export async function unpublishEverywhere(deps: Deps, job: Job, actor: Actor): Promise<UnpublishResults> {
  const others = deps.settings.accounts.filter(({ id }) => id !== job.accountId);
  const found = await Promise.all(others.map(({ id }) => deps.ledger.newestJob(id, job.postId)));
  const copies = found.flatMap((other) => (other && isForSamePost(job, other) ? other : []));
  return unpublishEach(deps, [job, ...copies], actor);
}
