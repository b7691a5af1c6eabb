import { InvalidRequestError } from '../../domain/refusals.ts';
import { DAY, MINUTE } from '../../domain/time.ts';

/** A command can be read a few minutes after it was typed. */
const JUST_PASSED = 10 * MINUTE;
const FURTHEST = 366 * DAY;

/** Returns the time if a post can be scheduled for it. */
export function checkChosenTime(at: number, now: number): number {
  if (at < now - JUST_PASSED) throw new InvalidRequestError({ code: 'chosenTimeInPast' });
  if (at > now + FURTHEST) throw new InvalidRequestError({ code: 'chosenTimeTooFar' });
  return at;
}
