import type { Rule } from '../../lambdas/domain/settings/schema.ts';
import { DAY, HOUR } from '../../lambdas/domain/time.ts';
import { momentOf, START } from './local-time.ts';

/** A rule's time slots, worked out without the bridge's code. The schedule must be daily. */

export interface TrueTimeSlot {
  at: number;
  closesAt: number;
}

/** From the day before the bridge's first run until a day after `until`. */
export function timeSlotsOf({ schedule }: Rule, until: number): TrueTimeSlot[] {
  const times: number[] = [];
  for (let day = -1; schedule && START + day * DAY <= until + 3 * DAY; day++)
    times.push(...schedule.at.map((minutes) => momentOf(schedule.timeZone, day, minutes)));
  times.sort((a, b) => a - b);
  return times.slice(0, -1).map((at, index) => ({ at, closesAt: Math.min(at + 6 * HOUR, times[index + 1] ?? at) }));
}

export const pickTimeOf = ({ approval, delay }: Rule, { at }: TrueTimeSlot): number => at - (approval ? DAY : delay);
