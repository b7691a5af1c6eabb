import { describe, expect, it } from 'vitest';
import { nextOpening } from '../../../lambdas/domain/account/gates.ts';
import { hours } from '../../../lambdas/domain/settings/hours.ts';

const berlin = (from: string, to: string, days?: string[]) => ({ from, to, days, timeZone: 'Europe/Berlin' });
const santiago = { days: ['sun'], timeZone: 'America/Santiago' };

// Berlin skips 02:00 to 03:00 on 29 March 2026, and repeats it on 25 October. Santiago skips midnight on 6 September.
describe('the hours', () => {
  it.each([
    ['at their first moment', berlin('09:00', '17:00'), '06-01T07:00', '06-01T07:00'],
    ['at their end', berlin('09:00', '17:00'), '06-01T15:00', '06-02T07:00'],
    ['over a weekend', berlin('09:00', '17:00', ['mon', 'fri']), '06-05T16:00', '06-08T07:00'],
    ['past midnight, on the day that began them', berlin('22:00', '02:00', ['fri']), '06-05T23:30', '06-05T23:30'],
    ['past midnight, on another day', berlin('22:00', '02:00', ['fri']), '06-04T23:30', '06-05T20:00'],
    ['in the last minute of a day', berlin('18:00', '24:00'), '06-01T21:59', '06-01T21:59'],
    ['at midnight', berlin('18:00', '24:00'), '06-01T22:00', '06-02T16:00'],
    ['as the clocks go forward', berlin('09:00', '17:00'), '03-28T16:00', '03-29T07:00'],
    ['as the clocks go back', berlin('09:00', '17:00'), '10-24T15:00', '10-25T08:00'],
    ['at the end of the short night', berlin('22:00', '06:00'), '03-29T04:00', '03-29T20:00'],
    ['at the end of the long night', berlin('22:00', '06:00'), '10-25T04:59', '10-25T04:59'],
    ['from a time that is skipped', berlin('02:00', '04:00'), '03-29T00:00', '03-29T01:00'],
    ['wholly within the skipped hour', berlin('02:00', '03:00'), '03-29T00:00', '03-30T00:00'],
    ['in the repeated hour', berlin('02:00', '03:00'), '10-25T01:30', '10-25T01:30'],
    ['on a day without a midnight', santiago, '09-05T12:00', '09-06T04:00'],
    ['after a day without a midnight', santiago, '09-07T03:00', '09-13T03:00'],
  ])('%s', (_, written, now, opens) => {
    const utc = (time: string) => new Date(`2026-${time}Z`);
    expect(new Date(nextOpening(hours.parse(written), utc(now).getTime()))).toEqual(utc(opens));
  });
});
