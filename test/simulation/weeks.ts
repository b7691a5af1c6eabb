import { DAY, HOUR } from '../../lambdas/domain/time.ts';
import { openSelectedTopic, randomForumAction } from './forum-actions.ts';
import { handlePendingDecisions } from './operator-actions.ts';
import { beginOutage, stopPoller } from './outages.ts';
import type { Workers } from './workers.ts';
import type { World } from './world.ts';

/** What happens in a run whose faults and activity last for weeks. */
export function planWeeks(world: World, workers: Workers): void {
  const { random, scenario } = world;
  const scatter = (count: number, action: () => void) => {
    for (let left = count; left > 0; left--) world.schedule(random.between(HOUR, scenario.faultPhaseLength), action);
  };
  scatter(random.between(1, 3), () => openSelectedTopic(world));
  scatter(random.between(4, 10), () => randomForumAction(world));
  scatter(random.between(0, 1), () => beginOutage(world, { longest: 3 * DAY }));
  scatter(random.between(0, 1), () => stopPoller(world, random.logUniform(6 * HOUR, 12 * DAY)));
  for (let delay = DAY; delay < scenario.faultPhaseLength; delay += DAY)
    world.schedule(delay, () => handlePendingDecisions(world, workers));
}
