import { DateTime } from 'luxon';

export const shortTime = (iso: string): string => `${iso.slice(0, 16).replace('T', ' ')} UTC`;

export const isoTime = (time: number | undefined): string | null =>
  time === undefined ? null : new Date(time).toISOString();

/** Such as "Friday 5 June 2026 at 18:00 (Europe/Berlin)". */
export const formatLongTime = (time: number, timeZone: string): string =>
  `${DateTime.fromMillis(time, { zone: timeZone, locale: 'en-GB' }).toFormat("cccc d LLLL yyyy 'at' HH:mm")} (${timeZone.replaceAll('_', ' ')})`;
