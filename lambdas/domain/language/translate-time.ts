import { Info } from 'luxon';
import { escapeRegExp, foldSpelling, UNSPACED } from './command-words.ts';
import { TIME_WORDS } from './time-words.ts';

/** Rewrites a typed time in English words, so that one parser serves every language. Unknown words stay as they are. */

const lowerCase = (names: string[]) => names.map((name) => name.toLowerCase());
const MONTHS = lowerCase(Info.months('long', { locale: 'en' }));
const WEEKDAYS = lowerCase(Info.weekdays('long', { locale: 'en' }));
const MONTH = MONTHS.join('|');
const WEEKDAY = WEEKDAYS.join('|');
/** Between them, these counts take every plural form. */
const COUNTS = [1, 2, 3, 5, 11];
const HAN_DIGITS = '一二三四五六七八九';

type Replacement = [pattern: RegExp, english: string];

const replacementsByLanguage = new Map<string, Replacement[]>();

/** `text` has been through `foldSpelling`. */
export function translateTime(text: string, language: string): string {
  const replacements = replacementsByLanguage.get(language) ?? listReplacements(language);
  replacementsByLanguage.set(language, replacements);
  const words = replacements.reduce(
    (result, [pattern, english]) => result.replace(pattern, ` ${english} `),
    rewriteDates(replaceHanNumerals(text)),
  );
  return rewriteClock(words.replace(/[ ,()]+/g, ' ').trim(), TIME_WORDS[language]?.has24HourClock)
    .replace(new RegExp(`^(.+) (${WEEKDAY})\\b`), '$2 $1')
    .replace(/^(.+) (next|this)\b/, '$2 $1');
}

/** The numeral in 周五 belongs to the name of the day. */
const replaceHanNumerals = (text: string): string =>
  text
    .replace(/礼拜/g, '星期')
    .replace(
      /(?<![周期])(?:([二三四五])?(十)([一二三四五六七八九])?|([一二三四五六七八九两]))(?=[点时時分月日号个小天])/g,
      (_, tens = '一', ten, ones, only) => {
        const value = (digit = '?') => HAN_DIGITS.indexOf(digit.replace('两', '二')) + 1;
        return String(ten ? 10 * value(tens) + value(ones) : value(only));
      },
    )
    .replace(/个(?=小时)/, '');

/** Rewrites 2027年3月5日, 3월 5일, "2027. 3. 5." and "1er". */
const rewriteDates = (text: string): string =>
  text
    .replace(/(?<!\d)(?:(\d{4}) ?[年년] ?)?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日号일]/, (date, year = '', month, day) =>
      MONTHS[month - 1] ? ` ${day} ${MONTHS[month - 1]} ${year} ` : date,
    )
    .replace(/(\d{4})\. (\d{1,2})\. (\d{1,2})\./, '$1-$2-$3')
    .replace(/\b1(?:er|o)\b/, '1');

/** Joins an hour to its minutes. In "18 h 15 march", the second number is a day. */
const rewriteClock = (words: string, has24HourClock = false): string =>
  words
    .replace(/(?<![\d.])(\d{1,2})[:.](\d\d) ?h\b/, '$1:$2')
    .replace(/(\d) ?(?:h )?thirty\b/, '$1:30')
    .replace(/(\d) ?h ?(\d{1,2}) min\b/, (_, hour, minute) => `${hour}:${minute.padStart(2, '0')}`)
    .replace(new RegExp(`(\\d) ?h ?(\\d\\d)(?= |$)(?! (?:${MONTH}))`), '$1:$2')
    .replace(/(\d) ?h\b/, has24HourClock ? '$1:00' : '$1h')
    .replace(/^(?!.*(?:\d[h:]|at \d|\d lunchtime|lunchtime \d))(.*)lunchtime/, '$1noon');

/** Longer phrases come first, so that "pasado mañana" is not read as "mañana". */
function listReplacements(language: string): Replacement[] {
  const own = Object.entries(TIME_WORDS[language]?.words ?? {}).flatMap(([english, words]) =>
    words.map((word): [string, string] => [word, english]),
  );
  const relative = new Intl.RelativeTimeFormat(language, { numeric: 'auto' });
  const days = ['today', 'tomorrow', 'in 2 days'].map((english, count): [string, string] => [
    relative.format(count, 'day'),
    english,
  ]);
  const phrases = [...own, ...days, ...listNames(language)]
    .map(([phrase, english]) => ({ phrase: foldSpelling(phrase).replace(/\.$/, ''), english }))
    .sort((a, b) => b.phrase.length - a.phrase.length);
  return [
    ...listDelays(language),
    ...phrases.map(({ phrase, english }): Replacement => [toPattern(phrase, english), english]),
  ];
}

const SPACED_LETTER = `(?![${UNSPACED}])\\p{L}`;
const IS_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u');

/** A space or a hyphen inside a phrase may be left out, and Persian may have a space between any two letters. */
const toSource = (phrase: string): string =>
  escapeRegExp(phrase)
    .replace(/[ -]/g, '[ -]?')
    .replace(/(?<=\p{sc=Arabic})(?=\p{sc=Arabic})/gu, ' ?');

function toPattern(phrase: string, english: string): RegExp {
  // 日 alone is Sunday, but 15日 is a day of the month.
  if (IS_UNSPACED.test(phrase))
    return new RegExp(
      `${phrase.length === 1 && WEEKDAYS.includes(english) ? '(?<!\\d ?)' : ''}${toSource(phrase)}`,
      'gu',
    );
  // "mar" is March after a number, and otherwise Tuesday. A closing "am" is English.
  const before = MONTHS.includes(english) ? '(?<=\\d\\.? *(?:de +)?)' : '';
  const after = phrase === 'am' ? '(?! *$)' : '';
  return new RegExp(`(?<!${SPACED_LETTER})${before}${toSource(phrase)}(?!\\p{L})\\.?${after}`, 'gu');
}

/** The names of months and weekdays, alone and as they are written in a date. */
function listNames(language: string): [string, string][] {
  // The Levant has its own names for the months.
  const locales = language === 'ar' ? ['ar', 'ar-SY'] : [language];
  const name = (locale: string, options: Intl.DateTimeFormatOptions, type: string, time: number) =>
    new Intl.DateTimeFormat(locale, { ...options, calendar: 'gregory', timeZone: 'UTC' })
      .formatToParts(time)
      .find((part) => part.type === type)?.value ?? '';
  const names = locales.flatMap((locale) =>
    (['long', 'short'] as const).flatMap((width) => [
      ...MONTHS.flatMap((english, month) =>
        [{}, { day: 'numeric' } as const].map((options): [string, string] => [
          name(locale, { ...options, month: width }, 'month', Date.UTC(2024, month, 1)),
          english,
        ]),
      ),
      // 2024 began on a Monday.
      ...WEEKDAYS.map((english, day): [string, string] => [
        name(locale, { weekday: width }, 'weekday', Date.UTC(2024, 0, 1 + day)),
        english,
      ]),
    ]),
  );
  return names.filter(([each]) => /^\D+$/.test(each));
}

/** Such as "in 2 Stunden". Arabic says "in two hours" without a number. */
function listDelays(language: string): Replacement[] {
  const relative = new Intl.RelativeTimeFormat(language);
  return (['minute', 'hour', 'day', 'week'] as const).flatMap((unit) => {
    const amount = new Intl.NumberFormat(language, { style: 'unit', unit, unitDisplay: 'long' });
    return COUNTS.flatMap((count) => {
      const others = (TIME_WORDS[language]?.delays ?? []).map((delay) => delay.replace('#', amount.format(count)));
      return [relative.format(count, unit), ...others].map(foldSpelling).map((phrase): Replacement => {
        const source = toSource(phrase).replace(/\d+/, '(\\d+) ?');
        return [
          new RegExp(`(?<!${SPACED_LETTER})${source}(?!${SPACED_LETTER})`, 'u'),
          `in ${/\d/.test(phrase) ? '$1' : count} ${unit}s`,
        ];
      });
    });
  });
}
