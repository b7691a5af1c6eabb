import * as z from 'zod';
import { listOf, text } from './values.ts';

const DAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

/** Parses a day’s name to its number. Monday is 1. */
const day = text.transform((value, context) => {
  const number = DAYS.findIndex((name) => value.length >= 3 && name.startsWith(value.toLowerCase())) + 1;
  if (!number) context.addIssue('must be a day such as mon or monday; list each day');
  return number;
});

export const weekdays = listOf(day)
  .refine((days) => days.length > 0, 'must name a day')
  .default([1, 2, 3, 4, 5, 6, 7]);

const TIME = 'must be a time of day such as "09:00" or "17:30"';

/** Parses a time of day to minutes after midnight. */
export const timeOfDay = z
  .string(TIME)
  .trim()
  .regex(/^(?:(?:[01]?\d|2[0-3]):[0-5]\d|24:00)$/, TIME)
  .transform((value) => Number(value.slice(0, -3)) * 60 + Number(value.slice(-2)));

/** `Intl` reads BST as Bangladesh's time, and EST as Panama's, which has no summer time. */
const AMBIGUOUS_ZONE = /^(?!UTC|GMT|[CEW]ET|JST)[A-Z]{3}$/i;

export const timeZone = text.transform((name, context) => {
  if (AMBIGUOUS_ZONE.test(name)) {
    context.addIssue('is an abbreviation, which can mean several zones; name a place, such as Europe/London');
    return z.NEVER;
  }
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    context.addIssue('must be a time zone such as Europe/Berlin or UTC');
    return z.NEVER;
  }
});

export const hours = z
  .strictObject({
    days: weekdays.meta({ description: 'The days on which the hours begin, such as `[mon, tue]`. Default: all.' }),
    from: timeOfDay.prefault('00:00').meta({ description: 'When the hours begin, such as "09:00". Default: 00:00.' }),
    to: timeOfDay
      .prefault('24:00')
      .meta({ description: 'When the hours end. If this is before `from`, they run past midnight. Default: 24:00.' }),
    timeZone: timeZone
      .optional()
      .meta({ description: 'The time zone of `from` and `to`. Default: the setting `timeZone`, or UTC.' }),
  })
  .refine(({ from, to }) => from !== to, 'has the same `from` and `to`; leave both out for the whole day');

export type Hours = z.output<typeof hours> & { timeZone: string };

export const completeHours = (written: z.output<typeof hours>, defaultZone = 'UTC'): Hours => ({
  ...written,
  timeZone: written.timeZone ?? defaultZone,
});
