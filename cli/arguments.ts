import { InvalidArgumentError } from 'commander';
import { DateTime } from 'luxon';

export const wholeNumber = (min: number, max: number) => (typed: string) => {
  if (/^\d+$/.test(typed) && Number(typed) >= min && Number(typed) <= max) return Number(typed);
  throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
};

/** A typed date. Its moment depends on the settings' time zone, unless the date has an offset. */
export interface DateArgument {
  inZone(timeZone: string): number;
}

const ISO_DATE = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::[\d.]+)?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?)?$/;

/** Accepts only ISO dates, which mean the same in every country. */
export function date(typed: string): DateArgument {
  const iso = typed.replace(' ', 'T');
  const inZone = (zone: string) => DateTime.fromISO(iso, { zone }).toMillis();
  if (ISO_DATE.test(iso) && !Number.isNaN(inZone('UTC'))) return { inZone };
  throw new InvalidArgumentError('It must be a date such as 2026-01-31, 2026-01-31T18:00 or 2026-01-31T18:00+01:00.');
}

export function numberList(typed: string): number[] {
  const parts = typed.split(/[\s,]+/).filter(Boolean);
  if (parts.length > 0 && parts.every((part) => /^\d+$/.test(part))) return parts.map(Number);
  throw new InvalidArgumentError('It must be slide numbers such as 2,1.');
}

export function month(typed: string): string {
  if (/^[2-9]\d{3}-(?:0[1-9]|1[0-2])$/.test(typed)) return typed;
  throw new InvalidArgumentError('It must be a month such as 2026-11.');
}
