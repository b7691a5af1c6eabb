import { DateTime } from 'luxon';

const inZone = (time: number | string, zone: string) =>
  DateTime.fromJSDate(new Date(time), { zone }).setLocale('en-GB');

/** Such as "2026-06-05 18:00 Europe/Berlin". A string is an ISO time. */
export const shortTime = (time: number | string, timeZone: string): string =>
  `${inZone(time, timeZone).toFormat('yyyy-MM-dd HH:mm')} ${timeZone}`;

export const shortDate = (time: number, timeZone: string): string => inZone(time, timeZone).toFormat('yyyy-MM-dd');

export const timeOfDay = (time: number, timeZone: string): string => inZone(time, timeZone).toFormat('HH:mm:ss');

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
