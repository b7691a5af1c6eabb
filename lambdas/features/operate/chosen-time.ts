import { SettingsError } from '../../domain/settings/settings-error.ts';
import { DAY, MINUTE } from '../../domain/time.ts';

/** A command can be read a few minutes after it was typed. */
const JUST_PASSED = 10 * MINUTE;
const FURTHEST = 366 * DAY;

/** Returns the time if a post can be scheduled for it. */
export function checkChosenTime(at: number, now: number): number {
  if (at < now - JUST_PASSED) throw new SettingsError('That time is in the past. Choose a later one.');
  if (at > now + FURTHEST) throw new SettingsError('That time is more than a year away. Check the year.');
  return at;
}
