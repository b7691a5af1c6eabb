import { DateTime } from 'luxon';

export const shortTime = (iso: string): string => `${iso.slice(0, 16).replace('T', ' ')} UTC`;

export const isoTime = (time: number | undefined): string | null =>
  time === undefined ? null : new Date(time).toISOString();

/** Such as "Friday 5 June 2026 at 18:00 (Europe/Berlin)". */
export function formatLongTime(time: number, timeZone: string, language = 'en'): string {
  const date = DateTime.fromMillis(time, { zone: timeZone, locale: 'en-GB' });
  // Typed dates are Gregorian, so the shown ones are too.
  const options = { dateStyle: 'full', timeStyle: 'short', timeZone, calendar: 'gregory' } as const;
  const text = language.startsWith('en')
    ? date.toFormat("cccc d LLLL yyyy 'at' HH:mm")
    : new Intl.DateTimeFormat(language, options).format(time);
  return `${text} (${timeZone.replaceAll('_', ' ')})`;
}
