import type { Rule } from '../../lambdas/domain/settings/schema.ts';
import { DAY, HOUR, MINUTE } from '../../lambdas/domain/time.ts';
import { START } from './world.ts';

/** A rule's time slots, worked out without the bridge's code. The schedule must be daily and in UTC. */

export interface TrueTimeSlot {
  at: number;
  closesAt: number;
}

/** From the day of the bridge's first run until a day after `until`. */
export function timeSlotsOf({ schedule }: Rule, until: number): TrueTimeSlot[] {
  const times: number[] = [];
  for (let day = START - (START % DAY); day <= until + 2 * DAY; day += DAY)
    times.push(...(schedule?.at ?? []).map((minutes) => day + minutes * MINUTE));
  return times.slice(0, -1).map((at, index) => ({ at, closesAt: Math.min(at + 6 * HOUR, times[index + 1] ?? at) }));
}

export const pickTimeOf = ({ approval, delay }: Rule, { at }: TrueTimeSlot): number => at - (approval ? DAY : delay);
