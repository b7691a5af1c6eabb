import { DAY, HOUR, MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { changeForum, openSelectedTopic } from './forum-actions.ts';
import { isOnForum } from './ground-truth.ts';
import { START } from './local-time.ts';
import { pauseFor } from './operator-actions.ts';
import { stopPoller } from './outages.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/** What happens in a run whose rules have time slots or go by likes. */

/** Old posts and replies get likes too, and some likes are taken back. */
function changeLikes(world: World): void {
  const { random, forum, histories } = world;
  const post = random.among(histories.filter(isOnForum))?.post;
  if (!post) return;
  const count = Math.max(0, post.likes + random.between(-2, 8));
  changeForum(world, `likes ${post.id}: ${count}`, () => forum.setLikes(post.id, count));
}

/** A popular post from before the bridge's first run. */
export function planLikedHistory(world: World): void {
  world.clock.at(START - world.random.between(5 * MINUTE, 20 * HOUR), () => {
    openSelectedTopic(world);
    const id = world.histories.at(-1)?.post.id ?? 0;
    changeForum(world, `likes ${id}: 50`, () => world.forum.setLikes(id, 50));
  });
}

export function startTimedActivity(world: World, workers: Workers): void {
  const { random } = world;
  const { faultPhaseLength } = world.scenario;
  const scatter = (count: number, within: number, action: () => void) => {
    for (let left = count; left > 0; left--) world.schedule(random.logUniform(10 * SECOND, within), action);
  };
  scatter(random.between(3, 7), faultPhaseLength, () => openSelectedTopic(world));
  if (world.accounts.some(({ rules }) => rules.some(({ likes }) => likes))) {
    scatter(random.between(8, 16), faultPhaseLength, () => changeLikes(world));
    if (random.happens(0.2)) world.schedule(random.between(HOUR, DAY), () => changeLikes(world));
  }
  const interrupt = random.pick(undefined, stopPoller, (_: World, duration: number) =>
    pauseFor(world, workers, duration),
  );
  if (interrupt)
    world.schedule(random.between(MINUTE, faultPhaseLength), () =>
      interrupt(world, random.logUniform(20 * MINUTE, 2 * DAY)),
    );
}
