import { MINUTE } from '../../lambdas/domain/time.ts';
import { localTime, START } from './local-time.ts';
import type { Random } from './random.ts';

/** Rules with a `schedule` or `likes`. */

export const hasTimedRules = (seed: number): boolean => seed % 7 === 5;

/** Each day has a few time slots. The first come soon after the bridge's first run, among the faults. */
function chooseSchedule(random: Random, timeZone: string) {
  const step = random.pick(7, 20, 45, 120);
  const times = Array.from({ length: random.between(2, 5) }, (_, index) => START + (index + 1) * step * MINUTE);
  return { at: times.map((time) => localTime(time, timeZone)) };
}

export function chooseTiming(random: Random, timeZone: string) {
  const kind = random.pick('schedule', 'schedule', 'min', 'scheduledMin', 'top', 'top', 'top');
  const schedule = kind === 'min' ? {} : { schedule: chooseSchedule(random, timeZone) };
  if (kind === 'schedule') return schedule;
  const likes =
    kind === 'top' ? { top: true, within: '2d', ...(random.happens(0.3) && { min: 3 }) } : { min: random.pick(3, 8) };
  return { ...schedule, likes, posts: 'first' as const };
}
