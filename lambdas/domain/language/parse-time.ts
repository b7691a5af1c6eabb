import { DateTime, Info } from 'luxon';
import { normalizeTyping, trimCharacters } from './command-words.ts';

type Problem = { problem: string };
type TimeOfDay = { hour: number; minute: number };
type ParsedTime = { at: number } | Problem;

const MAX_LENGTH = 200;
/** A date without a year that passed this recently is more likely a mistake than a plan for next year. */
const RECENT_DAYS = 60;
const MONTHS = Info.months('long', { locale: 'en' }).map((name) => name.toLowerCase());
const WEEKDAYS = Info.weekdays('long', { locale: 'en' }).map((name) => name.toLowerCase());
/** In order of certainty: "25.12 10:00" has its time after the date. */
const TIME_PATTERNS = [
  /(?:^| )(?<hour>\d{1,2})(?:[:.](?<minute>\d\d))? ?(?<half>[ap])\.?m\.?(?= |$)/,
  /(?:^| )(?<hour>\d{1,2})(?:[:h](?<minute>\d\d)(?::00)?|h)(?= |$)/,
  /(?:^| )(?<hour>\d{1,2})\.(?<minute>\d\d)(?= |$)/,
  /(?:^| )at (?<hour>\d{1,2})(?= |$)/,
  /(?:^| )(?<hour>\d{1,2})$/,
];
const DATE_PATTERNS = [
  /^(?<year>\d{4})[-/](?<month>\d{1,2})[-/](?<day>\d{1,2})$/,
  /^(?<day>\d{1,2})(?:st|nd|rd|th|\.)? ?(?<name>[a-z]+)\.?(?: (?<year>\d{4}))?$/,
  /^(?<name>[a-z]+)\.? (?<day>\d{1,2})(?:st|nd|rd|th)?(?: (?<year>\d{4}))?$/,
];

const NOT_UNDERSTOOD = { problem: 'That time is not clear. Write it like "friday 18:00" or "5 june 6pm".' };
const NEEDS_TIME = { problem: 'That is a day without a time. Add the time, as in "friday 18:00".' };
const NO_SUCH_DATE = { problem: 'That date does not exist. Check the day and the month.' };
const NO_SUCH_TIME = { problem: 'That time of day does not exist. Write it like "18:00" or "6pm".' };
const MIDNIGHT = { problem: 'Midnight can be the start or the end of a day. Write "00:00" or "23:59".' };

const formatDay = (day: DateTime): string => day.toFormat('cccc d LLLL yyyy');
const formatTime = ({ hour, minute }: TimeOfDay): string =>
  [hour, minute].map((part) => String(part).padStart(2, '0')).join(':');
/** Calendar days are kept in UTC, where daylight saving cannot move them. */
const toDay = (year: number, month: number, day: number): DateTime => DateTime.utc(year, month, day, { locale: 'en' });
/** The number, from 1, of the name that a word of three or more letters begins. Otherwise 0. */
const findName = (names: string[], word: string): number =>
  word.length < 3 ? 0 : names.findIndex((name) => name.startsWith(word)) + 1;

/** Reads a future time in a time zone. It asks instead of guessing, and a `problem` holds none of the typed text. */
export function parseTime(typed: string, timeZone: string, now: number): ParsedTime {
  if (typed.length > MAX_LENGTH) return NOT_UNDERSTOOD;
  const text = trimCharacters(normalizeTyping(typed), ' "', ' ".!');
  if (/^\[date=/i.test(text)) return parseDateMarkup(text, timeZone, now);

  const localNow = DateTime.fromMillis(now, { zone: timeZone });
  if (!localNow.isValid) return { problem: 'The time zone is not known. Use a name such as Europe/Berlin.' };
  const words = text
    .toLowerCase()
    .replace(/(?<=\d)t(?=\d)/, ' ')
    .replace(/,|\b(?:on|the|of)\b/g, ' ')
    .replace(/\b(?:12 )?(?:noon|midday)\b/, '12:00')
    .replace(/ +/g, ' ')
    .trim();
  if (/\bmidnight\b/.test(words)) return MIDNIGHT;
  const delay = parseDelay(words);
  return delay ? { at: now + delay } : parseDayAndTime(words, localNow);
}

function parseDelay(words: string): number | undefined {
  const text = words.replace('half an hour', '30 minutes').replace(/^in (?:an?|one) /, 'in 1 ');
  const match = /^in(?: (\d{1,3}(?:\.\d)?) ?(?:hours?|hrs?|h))?(?:(?: and)? (\d{1,4}) ?(?:minutes?|mins?|m))?$/.exec(
    text,
  );
  return match ? Math.round(Number(match[1] ?? 0) * 60 + Number(match[2] ?? 0)) * 60_000 : undefined;
}

/** Reads what the composer's calendar button writes: `[date=2026-06-05 time=18:00:00 timezone="Europe/Berlin"]`. */
function parseDateMarkup(text: string, timeZone: string, now: number): ParsedTime {
  if (!/^\[[^[\]]*\]$/.test(text)) return NOT_UNDERSTOOD;
  const read = (name: string) => new RegExp(`[[ ]${name}="?([^" \\]]+)`, 'i').exec(text)?.[1];
  const date = read('date') ?? '';
  const time = read('time')?.replace(/^(\d\d):?(\d\d)(?::?\d\d)?$/, '$1:$2');
  if (!/^\d{4}-\d\d-\d\d$/.test(date)) return NOT_UNDERSTOOD;
  return time ? parseTime(`${date} ${time}`, read('timezone') ?? timeZone, now) : NEEDS_TIME;
}

function parseDayAndTime(words: string, now: DateTime): ParsedTime {
  const today = toDay(now.year, now.month, now.day);
  // "18.30" is a time, although it has the form of a date.
  const onlyDay = /(?:^| )\d{1,2}\.\d\d$/.test(words) ? NOT_UNDERSTOOD : parseDay(words, today, false);
  if (words !== '' && onlyDay !== NOT_UNDERSTOOD) return 'problem' in onlyDay ? onlyDay : NEEDS_TIME;

  const match = TIME_PATTERNS.map((pattern) => pattern.exec(words)).find(Boolean);
  if (!match?.groups) return NOT_UNDERSTOOD;
  const time = readTimeOfDay(match.groups);
  const dayWords = `${words.slice(0, match.index)}${words.slice(match.index + match[0].length)}`;
  const hasPassedToday = 'hour' in time && time.hour * 60 + time.minute <= now.hour * 60 + now.minute;
  const day = parseDay(dayWords.replace(/^at\b|\bat$/g, '').trim(), today, hasPassedToday);
  if ('problem' in day) return day;
  return 'problem' in time ? time : toInstant(day, time, now);
}

function readTimeOfDay(parts: Record<string, string | undefined>): TimeOfDay | Problem {
  const hour = Number(parts.hour);
  const minute = Number(parts.minute ?? 0);
  if (hour > 23 || minute > 59) return NO_SUCH_TIME;
  if (parts.half) {
    if (hour > 12 && parts.half === 'p') return { hour, minute };
    return hour < 1 || hour > 12 ? NO_SUCH_TIME : { hour: (hour % 12) + (parts.half === 'p' ? 12 : 0), minute };
  }
  // "9:30" and "06:30" are read on the 24-hour clock, but "6:30" often means the evening.
  const lastUnclearHour = parts.minute ? 7 : 12;
  if (parts.hour?.startsWith('0') || hour > lastUnclearHour) return { hour, minute };
  const [early, late] = [0, 12].map((hours) => formatTime({ hour: (hour % 12) + hours, minute }));
  return { problem: `Do you mean ${early} or ${late}? Write the time in one of those two ways.` };
}

function parseDay(words: string, today: DateTime, hasPassedToday: boolean): DateTime | Problem {
  if (words === '') return today.plus({ days: hasPassedToday ? 1 : 0 });
  if (words === 'today') return today;
  if (words === 'tomorrow') return today.plus({ days: 1 });
  const [, count, unit] = /^in (\d{1,3}) (day|week)s?$/.exec(words) ?? [];
  if (count) return today.plus({ days: Number(count) * (unit === 'week' ? 7 : 1) });

  const [, prefix, name = '', dateWords] = /^(?:(this|next) )?([a-z]+)\.?(?: (.+))?$/.exec(words) ?? [];
  const weekday = findName(WEEKDAYS, name);
  if (!weekday) return parseDate(words, today);
  if (dateWords) {
    const date = parseDate(dateWords, today);
    if ('problem' in date || date.weekday === weekday) return date;
    return { problem: `The weekday does not match the date, which is ${formatDay(date)}. Correct one of them.` };
  }
  if (prefix === 'next') return findNextWeekday(weekday, today);
  const days = (weekday - today.weekday + 7) % 7;
  return today.plus({ days: days === 0 && hasPassedToday && !prefix ? 7 : days });
}

/** "Next Friday" is clear only when the coming Friday is in next week, whether weeks start on Sunday or Monday. */
function findNextWeekday(weekday: number, today: DateTime): DateTime | Problem {
  const days = (weekday - today.weekday + 7) % 7 || 7;
  const coming = today.plus({ days });
  const isClear = days === 7 || (weekday < today.weekday && today.weekday !== 7 && days > 2);
  return isClear ? coming : askWhichDay(coming, coming.plus({ weeks: 1 }));
}

const askWhichDay = (first: DateTime, second: DateTime): Problem => ({
  problem: `Do you mean ${formatDay(first)} or ${formatDay(second)}? Write the date with the name of its month, and the time.`,
});

function parseDate(words: string, today: DateTime): DateTime | Problem {
  const numbers = /^(\d{1,2})[/.-](\d{1,2})(?:[/.-](\d{4}|\d\d)|\.)?$/.exec(words);
  if (numbers) {
    const [first, second, year] = [Number(numbers[1]), Number(numbers[2]), numbers[3]?.padStart(4, '20')];
    const dayFirst = findDate(year, second, first, today);
    const monthFirst = findDate(year, first, second, today);
    if (dayFirst && monthFirst && first !== second) return askWhichDay(dayFirst, monthFirst);
    return dayFirst ?? monthFirst ?? NO_SUCH_DATE;
  }
  const parts = DATE_PATTERNS.map((pattern) => pattern.exec(words)).find(Boolean)?.groups;
  const month = parts?.name ? findName(MONTHS, parts.name) : Number(parts?.month);
  if (!parts || (parts.name && !month)) return NOT_UNDERSTOOD;
  return findDate(parts.year, month, Number(parts.day), today) ?? NO_SUCH_DATE;
}

function findDate(year: string | undefined, month: number, day: number, today: DateTime): DateTime | undefined {
  const years = year ? [Number(year)] : [today.year - 1, today.year, today.year + 1];
  const earliest = today.minus({ days: RECENT_DAYS });
  return years.map((each) => toDay(each, month, day)).find((date) => date.isValid && (year || date >= earliest));
}

function toInstant(day: DateTime, time: TimeOfDay, now: DateTime): ParsedTime {
  const instant = DateTime.fromObject({ year: day.year, month: day.month, day: day.day, ...time }, { zone: now.zone });
  const described = `${formatTime(time)} on ${formatDay(day)}`;
  const readings = instant.getPossibleOffsets();
  if (readings.every((reading) => reading <= now)) return { problem: `${described} has passed. Choose a later time.` };
  if (instant.hour !== time.hour || instant.minute !== time.minute) {
    return { problem: `${described} does not exist, because the clocks go forward. Choose another time.` };
  }
  if (readings.length > 1) {
    return { problem: `${described} happens twice, because the clocks go back. Choose another time.` };
  }
  return { at: instant.toMillis() };
}
