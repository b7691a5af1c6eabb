import { DateTime, Info } from 'luxon';
import { foldSpelling, normalizeTyping, trimCharacters } from './command-words.ts';
import { replacePersianDate } from './persian-date.ts';
import { ENGLISH_WORDING, type Reason, type Wording } from './reason.ts';
import { translateTime } from './translate-time.ts';
import { baseLanguageOf } from './vocabulary.ts';

type Problem = { problem: Reason };
type TimeOfDay = { hour: number; minute: number };
type ParsedTime = { at: number } | Problem;

/** When and in which language a time was typed. */
interface TimeContext {
  now: DateTime;
  today: DateTime;
  wording: Wording;
}

const MAX_LENGTH = 200;
/** A date without a year that passed this recently is more likely a mistake than a plan for next year. */
const RECENT_DAYS = 60;
const MONTHS = Info.months('long', { locale: 'en' }).map((name) => name.toLowerCase());
const WEEKDAYS = Info.weekdays('long', { locale: 'en' }).map((name) => name.toLowerCase());
const DOTTED_TIME = /(?:^| )(?<hour>\d{1,2})\.(?<minute>\d\d)(?= |$)/;
/** In order of certainty: "25.12 10:00" has its time after the date. */
const TIME_PATTERNS = [
  /(?:^| )(?<hour>\d{1,2})(?:[:.](?<minute>\d\d))? ?(?<half>[ap])\.?m\.?(?= |$)/,
  /(?:^| )(?<hour>\d{1,2})(?:[:h](?<minute>\d\d)(?::00)?|h)(?= |$)/,
  DOTTED_TIME,
  /(?:^| )at (?<hour>\d{1,2})(?= |$)/,
  /(?:^| )(?<hour>\d{1,2})$/,
];
const DATE_PATTERNS = [
  /^(?<year>\d{4})[-/.](?<month>\d{1,2})[-/.](?<day>\d{1,2})\.?$/,
  /^(?<day>\d{1,2})(?:st|nd|rd|th|\.)? ?(?<name>[a-z]+)\.?(?: (?<year>\d{4}))?$/,
  /^(?<name>[a-z]+)\.? (?<day>\d{1,2})(?:st|nd|rd|th)?(?: (?<year>\d{4}))?$/,
];

/** The first and the last hour of each part of the day. */
const PERIODS: Record<string, [number, number]> = {
  morning: [0, 11],
  lunchtime: [11, 15],
  afternoon: [12, 23],
  evening: [16, 23],
};
const PERIOD = new RegExp(`(?:^| )(?:in )?(${Object.keys(PERIODS).join('|')})(?= |$)`);

const NOT_UNDERSTOOD: Problem = { problem: { code: 'badTimeNotUnderstood' } };
const NEEDS_TIME: Problem = { problem: { code: 'badTimeOnlyDay' } };
const NO_SUCH_DATE: Problem = { problem: { code: 'badTimeNoSuchDate' } };
const NO_SUCH_TIME: Problem = { problem: { code: 'badTimeNoSuchTime' } };

function formatDay(day: DateTime, wording: Wording): string {
  const language = baseLanguageOf(wording);
  if (language === 'en') return day.toFormat('cccc d LLLL yyyy');
  const format = (options: Intl.DateTimeFormatOptions) =>
    day.toJSDate().toLocaleDateString(wording.language, { ...options, timeZone: 'UTC' });
  // The full form of a Persian date has its parts in the wrong order.
  return language === 'fa'
    ? `${format({ weekday: 'long' })} ${format({ dateStyle: 'long' })}`
    : format({ dateStyle: 'full' });
}

/** English and Persian dates are written in both orders. */
function findDateOrder(wording: Wording): 'day' | 'month' | undefined {
  if (['en', 'fa'].includes(baseLanguageOf(wording))) return undefined;
  const parts = new Intl.DateTimeFormat(wording.language).formatToParts(0);
  return parts.map(({ type }) => type).find((type) => type === 'day' || type === 'month');
}

const formatTime = ({ hour, minute }: TimeOfDay): string =>
  [hour, minute].map((part) => String(part).padStart(2, '0')).join(':');
/** Calendar days are kept in UTC, where daylight saving cannot move them. */
const toDay = (year: number, month: number, day: number): DateTime => DateTime.utc(year, month, day, { locale: 'en' });
/** The number, from 1, of the name that a word of three or more letters begins. Otherwise 0. */
const findName = (names: string[], word: string): number =>
  word.length < 3 ? 0 : names.findIndex((name) => name.startsWith(word)) + 1;

/** Reads a future time in a time zone. It asks instead of guessing, and a `problem` holds none of the typed text. */
export function parseTime(typed: string, timeZone: string, now: number, wording = ENGLISH_WORDING): ParsedTime {
  if (typed.length > MAX_LENGTH) return NOT_UNDERSTOOD;
  const text = trimCharacters(normalizeTyping(typed), ' "', ' ".!');
  if (/^\[date=/i.test(text)) return parseDateMarkup(text, timeZone, now, wording);

  const localNow = DateTime.fromMillis(now, { zone: timeZone });
  if (!localNow.isValid) return { problem: { code: 'badTimeZone' } };
  const context = { now: localNow, today: toDay(localNow.year, localNow.month, localNow.day), wording };
  const language = baseLanguageOf(wording);
  const folded = foldSpelling(text);
  const words = language === 'fa' ? replacePersianDate(folded, context.today.minus({ days: RECENT_DAYS })) : folded;
  if (words === undefined) return NO_SUCH_DATE;

  // English is tried first, because a word such as "am" means something else in another language.
  const english = parseEnglish(words, context);
  const isOpen = english === NOT_UNDERSTOOD || ('problem' in english && english.problem.code === 'badTimeWhichHour');
  return isOpen && language !== 'en' ? parseEnglish(translateTime(words, language), context) : english;
}

function parseEnglish(text: string, context: TimeContext): ParsedTime {
  const words = text
    .replace(/(?<=\d)t(?=\d)/, ' ')
    .replace(/,|\b(?:on|the|of)\b/g, ' ')
    .replace(/\b(?:12 )?(?:noon|midday)\b/, '12:00')
    .replace(/\btonight\b/, 'today evening')
    .replace(/\bthis (?=morning|afternoon|evening)/, 'today ')
    .replace(/ +/g, ' ')
    .trim();
  if (/\bmidnight\b/.test(words)) return { problem: { code: 'badTimeMidnight' } };
  const delay = parseDelay(words);
  if (delay) return { at: context.now.toMillis() + delay };
  return parseDayAndTime(words.replace(PERIOD, '').trim(), PERIODS[PERIOD.exec(words)?.[1] ?? ''], context);
}

function parseDelay(words: string): number | undefined {
  const text = words.replace('half an hour', '30 minutes').replace(/^in (?:an?|one) /, 'in 1 ');
  const match = /^in(?: (\d{1,3}(?:\.\d)?) ?(?:hours?|hrs?|h))?(?:(?: and)? (\d{1,4}) ?(?:minutes?|mins?|m))?$/.exec(
    text,
  );
  return match ? Math.round(Number(match[1] ?? 0) * 60 + Number(match[2] ?? 0)) * 60_000 : undefined;
}

/** Reads what the composer's calendar button writes: `[date=2026-06-05 time=18:00:00 timezone="Europe/Berlin"]`. */
function parseDateMarkup(text: string, timeZone: string, now: number, wording: Wording): ParsedTime {
  if (!/^\[[^[\]]*\]$/.test(text)) return NOT_UNDERSTOOD;
  const read = (name: string) => new RegExp(`[[ ]${name}="?([^" \\]]+)`, 'i').exec(text)?.[1];
  const date = read('date') ?? '';
  const time = read('time')?.replace(/^(\d\d):?(\d\d)(?::?\d\d)?$/, '$1:$2');
  if (!/^\d{4}-\d\d-\d\d$/.test(date)) return NOT_UNDERSTOOD;
  return time ? parseTime(`${date} ${time}`, read('timezone') ?? timeZone, now, wording) : NEEDS_TIME;
}

function parseDayAndTime(words: string, period: [number, number] | undefined, context: TimeContext): ParsedTime {
  const { now, wording } = context;
  // "18.30" is a time, although it has the form of a date.
  const onlyDay = /(?:^| )\d{1,2}\.\d\d$/.test(words) ? NOT_UNDERSTOOD : parseDay(words, context, false);
  if (words !== '' && onlyDay !== NOT_UNDERSTOOD) return 'problem' in onlyDay ? onlyDay : NEEDS_TIME;

  const match = TIME_PATTERNS.map((pattern) => pattern.exec(words)).find(Boolean);
  if (!match?.groups) return NOT_UNDERSTOOD;
  // Outside English, "05.03" can be a day or a time.
  const canBeDate = DOTTED_TIME.test(match[0]) && /^(?:0[1-9]|1[0-2])$/.test(match.groups.minute ?? '');
  if (canBeDate && !match.groups.half && baseLanguageOf(wording) !== 'en') return NOT_UNDERSTOOD;
  const time = period ? readTimeInPeriod(match.groups, period) : readTimeOfDay(match.groups);
  const dayWords = `${words.slice(0, match.index)}${words.slice(match.index + match[0].length)}`;
  const hasPassedToday = 'hour' in time && time.hour * 60 + time.minute <= now.hour * 60 + now.minute;
  const day = parseDay(dayWords.replace(/(?:^| )at\b/g, '').trim(), context, hasPassedToday);
  if ('problem' in day) return day;
  return 'problem' in time ? time : toInstant(day, time, context);
}

/** "12 in the evening" and "1 tonight" are refused, because they may belong to the next day. */
function readTimeInPeriod(
  parts: Record<string, string | undefined>,
  [first, last]: [number, number],
): TimeOfDay | Problem {
  const time = readTimeOfDay({ ...parts, hour: parts.hour?.padStart(2, '0'), minute: parts.minute ?? '00' });
  if ('problem' in time) return time;
  const hours = parts.half ? [time.hour] : [time.hour, time.hour + 12];
  const hour = hours.find((each) => each >= first && each <= last);
  return hour === undefined ? NOT_UNDERSTOOD : { ...time, hour };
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
  const [early, late] = [formatTime({ hour: hour % 12, minute }), formatTime({ hour: (hour % 12) + 12, minute })];
  return { problem: { code: 'badTimeWhichHour', early, late } };
}

function parseDay(words: string, context: TimeContext, hasPassedToday: boolean): DateTime | Problem {
  const { today, wording } = context;
  if (words === '') return today.plus({ days: hasPassedToday ? 1 : 0 });
  if (words === 'today') return today;
  if (words === 'tomorrow') return today.plus({ days: 1 });
  const [, count, unit] = /^in (\d{1,3}) (day|week)s?$/.exec(words) ?? [];
  if (count) return today.plus({ days: Number(count) * (unit === 'week' ? 7 : 1) });

  const [, prefix, name = '', dateWords] = /^(?:(this|next) )?([a-z]+)\.?(?: (.+))?$/.exec(words) ?? [];
  const weekday = findName(WEEKDAYS, name);
  if (!weekday) return parseDate(words, context);
  if (dateWords) {
    const date = parseDate(dateWords, context);
    if ('problem' in date || date.weekday === weekday) return date;
    return { problem: { code: 'badTimeWrongWeekday', day: formatDay(date, wording) } };
  }
  if (prefix === 'next') return findNextWeekday(weekday, context);
  const days = (weekday - today.weekday + 7) % 7;
  return today.plus({ days: days === 0 && hasPassedToday && !prefix ? 7 : days });
}

/** "Next Friday" is clear only when the coming Friday is in next week, whether weeks start on Sunday or Monday. */
function findNextWeekday(weekday: number, { today, wording }: TimeContext): DateTime | Problem {
  const days = (weekday - today.weekday + 7) % 7 || 7;
  const coming = today.plus({ days });
  const isClear = days === 7 || (weekday < today.weekday && today.weekday !== 7 && days > 2);
  return isClear ? coming : askWhichDay(coming, coming.plus({ weeks: 1 }), wording);
}

const askWhichDay = (first: DateTime, second: DateTime, wording: Wording): Problem => ({
  problem: { code: 'badTimeWhichDay', first: formatDay(first, wording), second: formatDay(second, wording) },
});

function parseDate(words: string, { today, wording }: TimeContext): DateTime | Problem {
  const numbers = /^(\d{1,2})[/.-](\d{1,2})(?:[/.-](\d{4}|\d\d)|\.)?$/.exec(words);
  if (numbers) {
    const order = findDateOrder(wording);
    const hasFullYear = numbers[3]?.length === 4;
    if (baseLanguageOf(wording) === 'fa' && !hasFullYear) return { problem: { code: 'badTimeWhichCalendar' } };
    // Where the month comes before the day, "27/03/28" may begin with the year.
    if (order === 'month' && numbers[3] && !hasFullYear) return NOT_UNDERSTOOD;
    const [first, second, year] = [Number(numbers[1]), Number(numbers[2]), numbers[3]?.padStart(4, '20')];
    const dayFirst = findDate(year, second, first, today);
    const monthFirst = findDate(year, first, second, today);
    if (order === 'day' && dayFirst) return dayFirst;
    if (order === 'month' && monthFirst && !year) return monthFirst;
    if (dayFirst && monthFirst && first !== second) return askWhichDay(dayFirst, monthFirst, wording);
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

function toInstant(day: DateTime, time: TimeOfDay, { now, wording }: TimeContext): ParsedTime {
  const instant = DateTime.fromObject({ year: day.year, month: day.month, day: day.day, ...time }, { zone: now.zone });
  const described = { time: formatTime(time), day: formatDay(day, wording) };
  const readings = instant.getPossibleOffsets();
  if (readings.every((reading) => reading <= now)) return { problem: { code: 'badTimePassed', ...described } };
  if (instant.hour !== time.hour || instant.minute !== time.minute) {
    return { problem: { code: 'badTimeClocksForward', ...described } };
  }
  if (readings.length > 1) {
    return { problem: { code: 'badTimeClocksBack', ...described } };
  }
  return { at: instant.toMillis() };
}
