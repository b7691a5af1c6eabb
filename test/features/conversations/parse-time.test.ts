import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseTime } from '../../../lambdas/domain/language/parse-time.ts';

const WEDNESDAY_MORNING = Date.parse('2026-06-03T10:00+02:00');
const parse = (typed: string) => parseTime(typed, 'Europe/Berlin', WEDNESDAY_MORNING);

describe('a typed time', () => {
  it.each([
    ...['friday 18:00', 'Fri at 6pm.', '6 p.m. on Friday', '5 june 18:00', '2026-06-05 18:00', 'fri, 5 June at 18'].map(
      (typed) => [typed, '2026-06-05T18:00+02:00'],
    ),
    ['tomorrow 9am', '2026-06-04T09:00+02:00'],
    ['today 18.30', '2026-06-03T18:30+02:00'],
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
