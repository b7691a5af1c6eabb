import type { DateTime } from 'luxon';
import { foldSpelling } from './command-words.ts';

const SEARCHED_DAYS = 3 * 366;

/**
 * Replaces a date of the Persian calendar in folded text by the ISO date. Returns undefined if no such day comes in the
 * three years from `earliest`.
 */
export function replacePersianDate(text: string, earliest: DateTime): string | undefined {
  const months = listMonths();
  const match = [
    new RegExp(
      `(?<![\\d:])(?<day>\\d{1,2})(?: ?ام)? ?(?<name>${months.join('|')})(?: ?ماه)?(?!\\p{L})(?: (?<year>\\d{4}))?`,
      'u',
    ),
    /(?<!\d)(?<year>1[34]\d\d)[-/.](?<month>\d{1,2})[-/.](?<day>\d{1,2})(?!\d)/,
    /(?<!\d)(?<day>\d{1,2})[-/.](?<month>\d{1,2})[-/.](?<year>1[34]\d\d)(?!\d)/,
  ]
    .map((pattern) => pattern.exec(text))
    .find(Boolean);
  if (!match?.groups) return text;

  const { day, name, month, year } = match.groups;
  const wanted = { day, month: name ? months.indexOf(name) + 1 : month, year };
  for (let days = 0; days < SEARCHED_DAYS; days++) {
    const date = earliest.plus({ days });
    const parts = readParts(date);
    if (Object.entries(wanted).every(([type, value]) => value === undefined || parts[type] === Number(value)))
      return text.replace(match[0], ` ${date.toISODate()} `);
  }
  return undefined;
}

const NUMERIC = new Intl.DateTimeFormat('en-u-ca-persian', { timeZone: 'UTC' });

const readParts = (date: DateTime): Record<string, number> =>
  Object.fromEntries(NUMERIC.formatToParts(date.toMillis()).map(({ type, value }) => [type, Number(value)]));

/** The names from Farvardin on. The first of April always lies in that month, and so on through the year. */
function listMonths(): string[] {
  const format = new Intl.DateTimeFormat('fa-u-ca-persian', { month: 'long', timeZone: 'UTC' });
  return Array.from({ length: 12 }, (_, month) => foldSpelling(format.format(Date.UTC(2024, 3 + month, 1))));
}
