import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadWording } from '../../../lambdas/domain/language/load-wording.ts';
import { parseTime } from '../../../lambdas/domain/language/parse-time.ts';
import { ENGLISH_WORDING } from '../../../lambdas/domain/language/reason.ts';

const WEDNESDAY_MORNING = Date.parse('2026-06-03T10:00+02:00');
const parse = (typed: string, wording = ENGLISH_WORDING) => {
  const parsed = parseTime(typed, 'Europe/Berlin', WEDNESDAY_MORNING, wording);
  return 'problem' in parsed ? { problem: ENGLISH_WORDING.say(parsed.problem) } : parsed;
};

describe('a typed time', () => {
  it.each([
    ...['friday 18:00', 'Fri at 6pm.', '6 p.m. on Friday', '5 june 18:00', '2026-06-05 18:00', 'fri, 5 June at 18'].map(
      (typed) => [typed, '2026-06-05T18:00+02:00'],
    ),
    ['tomorrow 9am', '2026-06-04T09:00+02:00'],
    ['today 18.30', '2026-06-03T18:30+02:00'],
    ['tonight 8pm', '2026-06-03T20:00+02:00'],
    ['friday at 6 in the evening', '2026-06-05T18:00+02:00'],
    ['18：00', '2026-06-03T18:00+02:00'],
    ['9:00', '2026-06-04T09:00+02:00'],
    ['friday 10.15', '2026-06-05T10:15+02:00'],
    ['noon', '2026-06-03T12:00+02:00'],
    ['wednesday 9am', '2026-06-10T09:00+02:00'],
    ['next monday 12am', '2026-06-08T00:00+02:00'],
    ['june 5th 2027 6:30 pm', '2027-06-05T18:30+02:00'],
    ['25/12 10:00', '2026-12-25T10:00+01:00'],
    ['5 jan 10:00', '2027-01-05T10:00+01:00'],
    ['in 2 hours', '2026-06-03T12:00+02:00'],
    ['[date=2026-06-05 time=18:00:00 timezone="America/New_York"]', '2026-06-05T18:00-04:00'],
  ])('%j is %s', (typed, iso) => expect(parse(typed)).toEqual({ at: Date.parse(iso) }));

  it.each([
    ['next friday 18:00', 'Friday 5 June 2026 or Friday 12 June 2026'],
    ['3/4 18:00', '3 April 2027 or Thursday 4 March 2027'],
    ['at 6', '06:00 or 18:00'],
    ['friday 6:30', '06:30 or 18:30'],
    ['friday midnight', '23:59'],
    ['june 5', 'without a time'],
    ['[date=2026-06-05 timezone="UTC"]', 'without a time'],
    ['[date=2026-06-05 time=18:00:00 timezone="Nowhere"]', 'time zone'],
    ['today 9am', 'has passed'],
    ['2 june 18:00', 'has passed'],
    ['31 june 18:00', 'does not exist'],
    ['25:00', 'does not exist'],
    ['monday 5 june 18:00', 'which is Friday'],
    ['28 march 2027 02:30', 'clocks go forward'],
    ['25 october 02:30', 'clocks go back'],
    ['friday 18:00 EST', 'not clear'],
    ['tonight 1am', 'not clear'],
    ['', 'not clear'],
  ])('%j is refused with %j', (typed, text) =>
    expect(parse(typed)).toEqual({ problem: expect.stringContaining(text) }),
  );

  it('is in the future, or has a problem that does not repeat it', () => {
    const word = fc.constantFrom(...'next fri june 0 5 31 2025 18:00 6pm at in hours 3/4 today zebra'.split(' '));
    fc.assert(
      fc.property(fc.array(fc.oneof(word, word, fc.string()), { maxLength: 4 }), (words) => {
        const parsed = parse(words.join(' '));
        if ('at' in parsed) expect(parsed.at).toBeGreaterThan(WEDNESDAY_MORNING);
        else expect(parsed.problem).not.toMatch(/zebra|Invalid|NaN/);
      }),
      { seed: 20260101, numRuns: 1000 },
    );
  });
});

describe('a time in the forum’s language', () => {
  const FRIDAY_EVENING = {
    ar: ['الجمعة ١٨:٠٠', 'يوم الجمعة الساعة ٦ مساءً', '٥ يونيو ١٨:٠٠', '5 حزيران 18:00', '5/6 18:00', 'بعد غد 18:00'],
    de: [
      'Freitag 18 Uhr',
      'am Freitag um 18.00 Uhr',
      'Fr. 18:00',
      '5. Juni 18:00',
      '05.06.2026 18:00',
      '5.6. 18 Uhr',
      'übermorgen 6 Uhr abends',
      'Freitag, 5. Juni 2026 um 18:00',
      '18 Uhr am Freitag',
    ],
    es: [
      'el viernes a las 18:00',
      '5 de junio a las 6 de la tarde',
      '5/6 18:00',
      'pasado mañana a las 18',
      'viernes, 5 de junio de 2026, 18:00',
    ],
    fa: [
      'جمعه ساعت ۶ عصر',
      'پس\u200cفردا ۱۸:۰۰',
      'پسفردا ۱۸:۰۰',
      '۱۵ خرداد ۱۸:۰۰',
      '۱۴۰۵/۳/۱۵ ۱۸:۰۰',
      'جمعه ۱۵ خرداد ۱۴۰۵ ساعت ۱۸',
      '۵ ژوئن ۱۸:۰۰',
      '۱۵/۰۳/۱۴۰۵ ۱۸:۰۰',
    ],
    fr: [
      'vendredi 18h',
      'vendredi à 18 h 00',
      'le 5 juin à 18 heures',
      '05/06/2026 18h00',
      'après-demain à 6h du soir',
    ],
    it: ['venerdi alle 18', '5 giugno ore 18:00', '5/6 18:00', 'dopodomani alle 6 di sera'],
    ja: [
      '金曜 18時',
      '金曜日の午後6時',
      '６月５日（金）１８：００',
      '2026年6月5日 18時00分',
      '6/5 18:00',
      '明後日18時',
    ],
    ko: ['금요일 오후 6시', '6월 5일 18시', '2026. 6. 5. 18:00', '모레 저녁 6시에'],
    nl: ['vrijdag om 18 uur', 'vr 18u00', '5 juni 18.00 uur', '5-6-2026 18:00', 'overmorgen 6 uur ’s avonds'],
    pt: ['sexta-feira às 18h', '5 de junho às 18:00', '05/06 18h00', 'sexta às 6 da tarde'],
    ru: ['в пятницу в 18:00', '5 июня в 6 вечера', '05.06.2026 18:00', 'пт 18:00', '5 июня 2026 г. в 18:00'],
    zh: ['周五下午6点', '星期五晚上六点', '6月5日 18:00', '六月五号18点', '后天18点'],
  };

  it.each(Object.entries(FRIDAY_EVENING))('is read in %s, and English still is', async (language, times) => {
    const wording = await loadWording(language);
    const all = [...times, wording.say('EXAMPLE_TIME'), 'friday 6pm', '5 june 18:00', '2026-06-05 18:00'];
    expect(all.filter((typed) => parse(typed, wording).at !== Date.parse('2026-06-05T18:00+02:00'))).toEqual([]);
  });

  it.each([
    ['de', '5. März 18:00', '2027-03-05T18:00+01:00'],
    ['de', '05.03.2027 18:00', '2027-03-05T18:00+01:00'],
    ['de', 'morgen 9 Uhr', '2026-06-04T09:00+02:00'],
    ['de', '18 Uhr 15 Juni', '2026-06-15T18:00+02:00'],
    ['de', 'morgen 12:30 am', '2026-06-04T00:30+02:00'],
    ['de', 'nächsten Montag 18 Uhr', '2026-06-08T18:00+02:00'],
    ['fr', 'demain 18h30', '2026-06-04T18:30+02:00'],
    ['fr', 'demain midi', '2026-06-04T12:00+02:00'],
    ['fr', 'lundi prochain 9h', '2026-06-08T09:00+02:00'],
    ['fr', '1er juillet 18h', '2026-07-01T18:00+02:00'],
    ['es', 'mañana a las 9 de la mañana', '2026-06-04T09:00+02:00'],
    ['es', 'mar 18:00', '2026-06-09T18:00+02:00'],
    ['es', 'vie 5 mar 18:00', '2027-03-05T18:00+01:00'],
    ['fa', 'فردا ۱۸:۰۰', '2026-06-04T18:00+02:00'],
    ['fa', 'يكشنبه ١٨:٠٠', '2026-06-07T18:00+02:00'],
    ['fa', 'سه شنبه ۱۸:۰۰', '2026-06-09T18:00+02:00'],
    ['fa', 'پنج‌شنبه ۱۸:۰۰', '2026-06-04T18:00+02:00'],
    ['fa', '۱ مهر ۱۸:۰۰', '2026-09-23T18:00+02:00'],
    ['zh', '明天下午六点半', '2026-06-04T18:30+02:00'],
    ['zh', '明天中午1点5分', '2026-06-04T13:05+02:00'],
    ['zh', '今晚十一点', '2026-06-03T23:00+02:00'],
    ['pt-BR', 'amanhã 9h', '2026-06-04T09:00+02:00'],
    ...Object.entries({
      ar: 'بعد ساعتين',
      de: 'in 2 Stunden',
      es: 'en 2 horas',
      fa: '۲ ساعت دیگر',
      fr: 'dans 2 heures',
      it: 'fra 2 ore',
      ja: '2時間後',
      ko: '2시간 후',
      nl: 'over 2 uur',
      pt: 'daqui a 2 horas',
      ru: 'через 2 часа',
      zh: '两个小时后',
    }).map((row) => [...row, '2026-06-03T12:00+02:00']),
  ])('in %s, %j is %s', async (language, typed, iso) =>
    expect(parse(typed, await loadWording(language))).toEqual({ at: Date.parse(iso) }),
  );

  it.each([
    ['de', 'Freitag 6 Uhr', '06:00 or 18:00'],
    ['de', 'nächsten Freitag 18 Uhr', 'Freitag, 5. Juni 2026 or Freitag, 12. Juni 2026'],
    ['de', 'Freitag halb 7', 'not clear'],
    ['de', '05.07', 'not clear'],
    ['de', 'Freitag', 'without a time'],
    ['zh', '明天9点', '09:00 or 21:00'],
    ['zh', '明天晚上12点', 'not clear'],
    ['ja', '15日', 'not clear'],
    ['ja', '27/03/28 18:00', 'not clear'],
    ['fa', '۴/۱۵ ۱۸:۰۰', 'Persian or the Gregorian'],
    ['fa', '۰۵/۰۴/۲۸ ۱۸:۰۰', 'Persian or the Gregorian'],
    ['fa', '۳۱ مهر ۱۸:۰۰', 'does not exist'],
    ['fa', '۱۰ خرداد ۱۸:۰۰', 'یکشنبه ۱۰ خرداد ۱۴۰۵ has passed'],
  ])('in %s, %j is refused with %j', async (language, typed, text) =>
    expect(parse(typed, await loadWording(language))).toEqual({ problem: expect.stringContaining(text) }),
  );
});
