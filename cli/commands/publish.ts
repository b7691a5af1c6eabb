import { timeZoneOf } from '../../lambdas/domain/settings/time-zone.ts';
import { oneAccount } from '../../lambdas/features/operate/find-accounts.ts';
import { requestPost } from '../../lambdas/features/operate/request-post.ts';
import { findPostId } from '../../lambdas/services/discourse/find-post-id.ts';
import { Forum } from '../../lambdas/services/discourse/forum.ts';
import { commandActor } from '../actor.ts';
import type { DateArgument } from '../arguments.ts';
import { printJobs } from '../job-table.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';

export function publish(
  post: string,
  options: Options & { account?: string; again?: boolean; at?: DateArgument },
): Promise<void> {
  return withSession({ ...options, creates: true }, async ({ deps }) => {
    const account = oneAccount(deps.settings, options.account);
    const postId = await findPostId(new Forum(deps), post);
    const at = options.at?.inZone(timeZoneOf(deps.settings, account));
    const job = await requestPost(deps, account, postId, commandActor(), { again: options.again, at });
    await printJobs(deps, [job], options);
  });
}
