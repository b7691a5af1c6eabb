import type { Job, State } from '../../lambdas/domain/job/job.ts';
import { normalizeName } from '../../lambdas/domain/settings/values.ts';
import { findJobs } from '../../lambdas/features/operate/find-jobs.ts';
import { printJobs } from '../job-table.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';

export function jobs(options: Options & { state?: State; user?: string }): Promise<void> {
  const { state, user } = options;
  const isWanted = ({ status, username }: Job) =>
    (!state || status.state === state) && (!user || normalizeName(username) === normalizeName(user).replace(/^@/, ''));
  return withSession({ ...options, worksOffline: true }, async ({ deps }) =>
    printJobs(deps, await findJobs(deps, isWanted, state), options),
  );
}
