import { findPostId } from '../../lambdas/discourse/address.ts';
import { Forum } from '../../lambdas/discourse/forum.ts';
import { requestPost } from '../../lambdas/publish/request.ts';
import { printJobs } from '../job-table.ts';
import { type Options, oneAccount } from '../options.ts';
import { withSession } from '../session.ts';
import { remark } from '../terminal.ts';

export function publish(post: string, options: Options & { account?: string; again?: boolean }): Promise<void> {
  return withSession({ ...options, creates: true }, async ({ bridge, isRunning }) => {
    const account = oneAccount(bridge.settings, options.account);
    const job = await requestPost(bridge, account, await findPostId(new Forum(bridge), post), options.again);
    await printJobs(bridge, [job], options);
    if (!isRunning) remark('It goes out when the bridge next runs on this ledger.');
  });
}
