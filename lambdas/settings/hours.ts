import * as z from 'zod';
import { listOf, text } from './values.ts';

const DAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

/** 1 is Monday. */
const day = text.transform((value, context) => {
  const number = DAYS.findIndex((name) => value.length >= 3 && name.startsWith(value.toLowerCase())) + 1;
  if (!number) context.addIssue('must be a day such as mon or monday; list each day');
  return number;
});

const TIME = 'must be a time of day such as "09:00" or "17:30"';

/** Minutes after midnight. */
const timeOfDay = z
  .string(TIME)
  .trim()
  .regex(/^(?:(?:[01]?\d|2[0-3]):[0-5]\d|24:00)$/, TIME)
  .transform((value) => Number(value.slice(0, -3)) * 60 + Number(value.slice(-2)));

const timeZone = text.transform((name, context) => {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    context.addIssue('must be a time zone such as Europe/Berlin or UTC');
    return z.NEVER;
  }
});

export const hours = z
  .strictObject({
    /** The days on which a span begins. Default: all. */
    days: listOf(day)
      .refine((days) => days.length > 0, 'must name a day')
      .default([1, 2, 3, 4, 5, 6, 7]),
    from: timeOfDay.prefault('00:00'),
    /** Before `from`, the span runs past midnight. */
    to: timeOfDay.prefault('24:00'),
    /** Default: UTC. */
    timeZone: timeZone.default('UTC'),
  })
  .refine(({ from, to }) => from !== to, 'has the same `from` and `to`; leave both out for the whole day');

export type Hours = z.output<typeof hours>;
