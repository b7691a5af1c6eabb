import { DAY, MINUTE, SECOND } from '../../lambdas/time/clock.ts';
import type { Publication } from './checks/publications.ts';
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

/** The time that the bridge's clock shows. */
export function bridgeTime({ now, clockJump }: World): number {
  return now() + (clockJump && now() < clockJump.to ? clockJump.offset : 0);
}

/** Whether the clock was wrong at some time in this period. A worker may act on a time for a while after it read it. */
export function wasClockWrong({ clockJump }: World, from: number, to = from): boolean {
  return clockJump !== undefined && clockJump.from <= to && from <= clockJump.to + 90 * SECOND;
}

/**
 * Whether the wrong clock made the bridge take a live post for one that did not go out. Either a step forward cut the
 * ten minutes of waiting short, or the call was dated wrongly and Instagram dropped the caption.
 */
export function isMissedByClock(world: World, { job: id, sentAt, post }: Publication): boolean {
  const { clockJump, recording } = world;
  if (!clockJump) return false;
  const { from, to, offset } = clockJump;
  const stepAt = offset > 0 ? from : to;
  const isMisdated = !post.caption && offset < 30 * MINUTE && wasClockWrong(world, sentAt);
  const isCutShort = (at: number) => sentAt <= stepAt && stepAt <= at && at < sentAt + 10 * MINUTE;
  return recording.jobWrites.some(
    ({ job, at }) =>
      job.id === id &&
      at > sentAt &&
      /^It did not go out|shows no sign/.test(job.reason) &&
      (isMisdated || isCutShort(at)),
  );
}
