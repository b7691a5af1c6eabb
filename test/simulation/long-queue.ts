import { DAY, MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { openSelectedTopic } from './forum-actions.ts';
import { pauseFor, retryWaitingJob } from './operator-actions.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/** What happens in a run with a long queue, which lasts long after the fault phase. */

const pauseForLong = (world: World, workers: Workers) =>
  pauseFor(world, workers, world.random.logUniform(30 * MINUTE, 10 * DAY));

/** Writes the posts of the queue within a short time, sometimes while the account is paused. */
export function fillQueue(world: World, workers: Workers): void {
  const { random, scenario } = world;
  if (random.happens(0.3)) pauseForLong(world, workers);
  const period = random.logUniform(MINUTE, scenario.faultPhaseLength);
  for (let left = scenario.queueLength; left > 0; left--) {
    world.schedule(random.between(1, period), () => openSelectedTopic(world));
  }
}

/** Called after each publication. Sometimes a person then pauses the account, retries a job or writes a new post. */
export function maybeDisturbQueue(world: World, workers: Workers): void {
  const { random } = world;
  if (!random.happens(0.15)) return;
  const action = random.pick(pauseForLong, retryWaitingJob, retryWaitingJob, openSelectedTopic);
  world.schedule(random.logUniform(SECOND, 20 * MINUTE), () => action(world, workers));
}
