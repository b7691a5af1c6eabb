import { DateTime } from 'luxon';

/** When the bridge first runs. */
export const START = Date.parse('2027-03-01T12:00:00Z');

/** What a clock in the zone shows at this moment. */
export const localTime = (at: number, zone: string | undefined, format = 'HH:mm'): string =>
  DateTime.fromMillis(at, { zone }).toFormat(format);

const moments = new Map<string, number>();

/** When a clock in the zone shows these minutes after midnight. Days count from the day of the first run. */
export function momentOf(zone: string, day: number, minutes: number): number {
  const key = `${zone} ${day} ${minutes}`;
  const moment =
    moments.get(key) ??
    localDay(zone, day + Math.floor(minutes / 1440))
      .set({ hour: Math.floor(minutes / 60) % 24, minute: minutes % 60 })
      .toMillis();
  moments.set(key, moment);
  return moment;
}

export const localDay = (zone: string, day: number): DateTime =>
  DateTime.fromMillis(START, { zone }).plus({ days: day });
