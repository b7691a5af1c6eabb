import { ContestRunner, isDecided } from '../../lambdas/features/operate/contest.ts';
import { categoryId } from './categories.ts';
import { changeForum, write } from './forum-actions.ts';
import type { PostHistory } from './ground-truth.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

export const CONTEST_WINNERS = 2;

/** A topic that no rule selects, with three entries that have different likes. */
export interface Contest {
  first: PostHistory;
  entries: PostHistory[];
}

export function openContest(world: World): Contest {
  const { forum, histories, random, recording } = world;
  const start = histories.length;
  changeForum(world, 'open a contest', () => {
    const { topicId } = write(world, (text) => forum.createTopic({ ...text, category: categoryId('lounge') }));
    for (const index of [0, 1, 2]) {
      const { id } = write(world, ({ cooked, username }) => forum.reply(topicId, { cooked, username }));
      forum.setLikes(id, 3 * random.between(0, 5) + index);
    }
  });
  const contest = { first: histories[start] as PostHistory, entries: histories.slice(start + 1) };
  recording.contests.push(contest);
  return contest;
}

/** The operator runs `publish TOPIC --top N`. */
export function runContestCommand(world: World, workers: Workers): void {
  const { first, entries } = openContest(world);
  workers.command(async (deps) => {
    const account = world.anyAccount(deps.settings);
    for (const { post } of entries)
      world.recording.commands.push({ kind: 'publish', accountId: account.id, postId: post.id });
    const runner = new ContestRunner(deps, account, { via: 'command' });
    let contest = await runner.start('command', first.post.topicId, CONTEST_WINNERS);
    while (!isDecided(contest)) contest = await runner.step(contest);
  });
}
