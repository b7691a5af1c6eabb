import { HOUR, MINUTE, nextCheckAt } from '../../domain/time.ts';

/** When to try a thread again. `minWait` is what the forum asked for. */
export const threadRetryAt = (failingSince: number, now: number, minWait = 0): number =>
  Math.max(now + minWait, nextCheckAt(failingSince, now, MINUTE / 2, HOUR));
