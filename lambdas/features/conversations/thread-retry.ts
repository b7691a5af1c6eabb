import { clamp, HOUR, MINUTE } from '../../domain/time.ts';

/** When to try a thread again. The wait is half as long as the thread has been failing, and at least `minWait`. */
export const threadRetryAt = (failingSince: number, now: number, minWait = 0): number =>
  now + Math.max(minWait, clamp((now - failingSince) / 2, MINUTE / 2, HOUR));
