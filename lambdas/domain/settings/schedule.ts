import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { DateTime } from 'luxon';
import * as z from 'zod';
import { type Hours, timeOfDay, timeZone, weekdays } from './hours.ts';
import { listOf } from './values.ts';

const MINUTES_IN_DAY = 1440;
const MS_IN_DAY = MINUTES_IN_DAY * 60_000;

export const schedule = z.strictObject({
  days: weekdays.meta({ description: 'The days that have time slots. Default: all.' }),
  at: listOf(timeOfDay.refine((minutes) => minutes < MINUTES_IN_DAY, 'must be before "24:00"; midnight is "00:00"'))
    .refine((times) => times.length > 0, 'must name a time')
    .meta({ description: 'A time of day, such as "18:00", or a list of them.' }),
  timeZone: timeZone.optional().meta({
    description: 'The time zone of `at`. Default: the setting `timeZone`, the account’s `hours.timeZone`, or UTC.',
  }),
});

export interface WeeklyTimes {
  /** Monday is 1. */
  days: number[];
  /** Minutes after midnight. */
  at: number[];
  timeZone: string;
}

export interface Schedule extends WeeklyTimes {
  /** Names the schedule in the ledger. It is unique within an account. */
  id: number;
}

/** A schedule's id is part of an index key, which has room for this many. */
export const SCHEDULE_IDS = 900;

/** Rules have no names. So the id comes from what a rule selects, and stays when its times or its place change. */
export function chooseScheduleId(selection: unknown, taken: Set<number>): number {
  let id = crc32(JSON.stringify(selection)) % SCHEDULE_IDS;
  while (taken.has(id) && taken.size < SCHEDULE_IDS) id = (id + 1) % SCHEDULE_IDS;
  return id;
}

/** A time that daylight saving skips moves on with the clocks. A time that occurs twice counts the first time. */
function timesOn({ year, month, day }: DateTime, { at, timeZone: zone }: WeeklyTimes): number[] {
  const times = at.map((minutes) => {
    const time = DateTime.fromObject(
      { year, month, day, hour: Math.floor(minutes / 60), minute: minutes % 60 },
      { zone },
    );
    return Math.min(...time.getPossibleOffsets().map((each) => each.toMillis()));
  });
  return [...new Set(times)].sort((a, b) => a - b);
}

/** A time zone is slow to ask, and a forecast asks for the same few days again and again. */
const timesByDay = new LRUCache<string, number[], { day: number; times: WeeklyTimes }>({
  max: 100,
  memoMethod(_key, _stale, { context: { day, times } }) {
    const date = DateTime.fromMillis(day * MS_IN_DAY, { zone: 'UTC' });
    return times.days.includes(date.weekday) ? timesOn(date, times) : [];
  },
});

/** Yields every scheduled time from `from` on, without end. */
export function* scheduledTimes(times: WeeklyTimes, from: number): Generator<number, never> {
  const key = `${times.timeZone} ${times.days} ${times.at}`;
  // The date in any time zone is at most one day behind the date in UTC.
  for (let day = Math.floor(from / MS_IN_DAY) - 1; ; day++)
    yield* timesByDay.memo(`${key} ${day}`, { context: { day, times } }).filter((time) => time >= from);
}

function isWithinHours({ days, from, to, timeZone: zone }: Hours, time: number): boolean {
  const { weekday, hour, minute } = DateTime.fromMillis(time, { zone });
  const minutes = hour * 60 + minute;
  if (from < to) return days.includes(weekday) && minutes >= from && minutes < to;
  return minutes >= from ? days.includes(weekday) : minutes < to && days.includes(weekday === 1 ? 7 : weekday - 1);
}

/** A fixed year, so that settings which are valid today stay valid. */
const SAMPLE_YEAR = DateTime.utc(2026, 1, 5);

/** The first scheduled time outside the hours, in words. Two time zones can differ for only some weeks of a year. */
export function findTimeOutsideHours(times: WeeklyTimes, hours: Hours): string | undefined {
  const isSameZone = times.timeZone === hours.timeZone;
  const end = SAMPLE_YEAR.plus({ weeks: isSameZone ? 1 : 52 }).toMillis();
  const format = (time: number, zone: string, pattern: string) =>
    DateTime.fromMillis(time, { zone, locale: 'en-GB' }).toFormat(pattern);
  for (const time of scheduledTimes(times, SAMPLE_YEAR.toMillis())) {
    if (time >= end) break;
    if (isWithinHours(hours, time)) continue;
    const own = format(time, times.timeZone, 'cccc HH:mm');
    return isSameZone
      ? own
      : `${own} in ${times.timeZone} (in ${format(time, hours.timeZone, "LLLL 'that is' cccc HH:mm")} in ${hours.timeZone})`;
  }
  return undefined;
}
