import { describeReason } from '../../lambdas/domain/language/reason.ts';
import { writeComment } from '../../lambdas/features/operate/comments.ts';
import { jobsFor } from '../../lambdas/features/operate/find-jobs.ts';
import { commandActor } from '../actor.ts';
import { printJobs } from '../job-table.ts';
import { withSession } from '../session.ts';
import type { JobOptions } from './decide.ts';

/** A comment cannot be taken back, so a post that is live on several accounts needs `--account`. */
export function comment(post: string, text: string, options: JobOptions): Promise<void> {
  return withSession(options, async ({ deps }) => {
    const [stored, another] = (await jobsFor(deps, post, options.account)).filter(
      ({ status }) => status.state === 'published',
    );
    const account = deps.settings.accounts.find(({ id }) => id === stored?.accountId);
    if (!stored || !account) throw new Error(describeReason({ code: 'commentNeedsLivePost' }));
    if (another) throw new Error('The post is live on several accounts. Name one with --account.');
    const { job, state } = await writeComment(deps, account, stored, text, commandActor());
    await printJobs(deps, [job], options);
    if (state === 'refused' || state === 'unconfirmed') process.exitCode = 1;
    else console.error(describeReason({ code: state === 'live' ? 'commentIsLive' : 'commentFollows' }));
  });
}
