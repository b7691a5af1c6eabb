import { shortTime } from '../../domain/language/format-time.ts';
import { DAY, HOUR } from '../../domain/time.ts';
import type { Restore } from './cursor/cursor-item.ts';

/** Long enough for the alarm to go off. While it is on, it sends no email for another cause. */
export const ALARM_FOR = 2 * HOUR;
const REPORT_FOR = 3 * DAY;

export const isRestoreAlarmOn = (restore: Restore | undefined, now: number): boolean =>
  restore !== undefined && now < restore.noticedAt + ALARM_FOR;

export function describeRestore(restore: Restore | undefined, now: number, timeZone: string): string | undefined {
  if (!restore || now >= restore.noticedAt + REPORT_FOR) return undefined;
  const time = shortTime(restore.noticedAt, timeZone);
  return `The forum seems to have been restored from a backup: at ${time} it was using post ids again. New posts are still found. Posts that the forum has lost stay on Instagram until a person decides. This notice ends after three days.`;
}
