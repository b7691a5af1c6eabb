import { SECOND } from '../../domain/time.ts';

/** Whether a periodic task is due. A scheduled run can start a little early, and must not skip the task for that. */
export const isTimeFor = (lastAt: number, interval: number, now: number): boolean =>
  now - lastAt >= interval - Math.min(interval / 3, 20 * SECOND);
