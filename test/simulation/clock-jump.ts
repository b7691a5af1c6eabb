import { DAY, MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { openSelectedTopic } from './forum-actions.ts';
import type { World } from './world.ts';

/** For some minutes, the bridge's clock is ahead or behind by up to a year. The forum and Instagram keep the true time. */
export interface ClockJump {
  from: number;
  to: number;
  offset: number;
}

export function planClockJump(world: World): void {
  const { random, scenario, trace } = world;
  world.schedule(Math.ceil(scenario.faultPhaseLength * random.next() ** 2), () => {
    const length = random.logUniform(MINUTE, 15 * MINUTE);
    const offset = random.pick(1, 1, -1) * random.logUniform(MINUTE, 365 * DAY);
    world.clockJump = { from: world.now(), to: world.now() + length, offset };
    trace?.(`CLOCK jumps by ${Math.round(offset / MINUTE)} minutes`);
    world.schedule(random.between(SECOND, length), () => openSelectedTopic(world));
    world.schedule(length, () => trace?.('CLOCK is right again'));
  });
}

/** The time that the clock of the bridge's machine shows. */
export function bridgeTime({ now, clockJump }: World): number {
  return now() + (clockJump && now() < clockJump.to ? clockJump.offset : 0);
}
