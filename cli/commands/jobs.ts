import type { Job, State } from '../../lambdas/job/job.ts';
import { fold } from '../../lambdas/settings/values.ts';
import { findJobs } from '../find-jobs.ts';
import { printJobs } from '../job-table.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';

export function jobs(options: Options & { state?: State; user?: string }): Promise<void> {
  const { state, user } = options;
  const isWanted = ({ status, username }: Job) =>
    (!state || status.state === state) && (!user || fold(username) === fold(user).replace(/^@/, ''));
  return withSession(options, async ({ bridge }) => printJobs(bridge, await findJobs(bridge, isWanted), options));
}
