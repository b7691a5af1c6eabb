import { SECOND } from '../time.ts';

/** How long the last privacy check is valid. If the clock was set back, the check's age is unknown, so it is not valid. */

const PRIVACY_CHECK_TTL = 30 * SECOND;
const PUBLISH_WITHIN = 90 * SECOND;

/** A check that is not recent is repeated before the intent. */
export const isRecentCheck = (readAt: number, now: number): boolean =>
  now >= readAt && now - readAt <= PRIVACY_CHECK_TTL;

export const deadlineAfterCheck = (readAt: number): number => readAt + PUBLISH_WITHIN;

export const isBeforeDeadline = (deadline: number, now: number): boolean =>
  now < deadline && now >= deadline - PUBLISH_WITHIN;
