import { describeLikes } from '../../lambdas/domain/rules/likes.ts';
import { SECOND } from '../../lambdas/domain/time.ts';
import { ContestRunner, describeContestNotes, isDecided } from '../../lambdas/features/operate/contest.ts';
import { oneAccount } from '../../lambdas/features/operate/find-accounts.ts';
import { findTopicId } from '../../lambdas/services/discourse/find-post-id.ts';
import { Forum } from '../../lambdas/services/discourse/forum.ts';
import { waitForRateLimit } from '../../lambdas/services/discourse/wait-for-rate-limit.ts';
import { commandActor } from '../actor.ts';
import { printJobs } from '../job-table.ts';
import type { Options } from '../options.ts';
import { withSession } from '../session.ts';
import { printStderr } from '../terminal.ts';

const announceWait = (ms: number) => printStderr(`The forum asks for a pause of ${Math.ceil(ms / SECOND)} seconds.`);

export function publishTop(topic: string, options: Options & { account?: string; top: number }): Promise<void> {
  return withSession({ ...options, creates: true }, async ({ deps }) => {
    const account = oneAccount(deps.settings, options.account);
    const patiently = <T>(read: () => Promise<T>) => waitForRateLimit(deps.clock, read, announceWait);
    const topicId = await patiently(() => findTopicId(new Forum(deps), topic));
    const runner = new ContestRunner(deps, account, commandActor());
    let contest = await patiently(() => runner.start('', topicId, options.top));
    printStderr(`Counting the likes in "${contest.title}".`);
    while (!isDecided(contest)) contest = await patiently(() => runner.step(contest));

    const notes = describeContestNotes(contest);
    if (contest.winners.length === 0) throw new Error(notes.join('\n'));
    for (const [index, { number, username, likes }] of contest.winners.entries())
      printStderr(`${index + 1}. Reply ${number} by ${username}, ${describeLikes(likes)}`);
    notes.forEach(printStderr);
    const jobs = await Promise.all(contest.winners.map(({ jobId }) => deps.ledger.jobs.get(jobId)));
    await printJobs(
      deps,
      jobs.flatMap((job) => job ?? []),
      options,
    );
  });
}
