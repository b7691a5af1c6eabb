import { jobsFor } from '../../lambdas/features/operate/find-jobs.ts';
import { unpublishEach } from '../../lambdas/features/operate/unpublish-everywhere.ts';
import { commandActor } from '../actor.ts';
import { printJobs } from '../job-table.ts';
import { withSession } from '../session.ts';
import type { JobOptions } from './decide.ts';

/** Works on every account, unless one is named. The command fails while the post is still on any account. */
export function unpublish(post: string, options: JobOptions): Promise<void> {
  return withSession(options, async ({ deps }) => {
    const jobs = await jobsFor(deps, post, options.account);
    const { results, failures } = await unpublishEach(deps, jobs, commandActor());
    if (results.length > 0) await printJobs(deps, results, options);
    if (failures[0]) throw failures[0].error;
    if (results.some(({ status }) => status.state === 'published')) process.exitCode = 1;
  });
}
