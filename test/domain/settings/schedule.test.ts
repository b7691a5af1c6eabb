import { describe, expect, test } from 'vitest';
import { checkSettings } from '../../../lambdas/domain/settings/load.ts';
import { scheduledTimes } from '../../../lambdas/domain/settings/schedule.ts';

const load = (rules, account = {}, rest = {}) =>
  checkSettings({
    forum: { url: 'https://forum.example.com' },
    accounts: { main: { id: '1', ...account } },
    rules: [rules].flat().map((rule) => ({ categories: 'showcase', ...rule })),
    ...rest,
  }).accounts[0].rules;

function firstTimes(schedule, from, count) {
  const times = scheduledTimes(load({ schedule })[0].schedule, Date.parse(from));
  return Array.from({ length: count }, () => new Date(times.next().value).toISOString().slice(5, 16));
}

describe('the times of a schedule', () => {
  const timeZone = 'Europe/Berlin';

  test('come in order and once each, however they are written', () => {
    expect(firstTimes({ days: ['Sun', 'monday'], at: ['18:00', ' 9:00', '09:00'] }, '2026-06-01T10:00Z', 4)).toEqual([
      '06-01T18:00',
      '06-07T09:00',
      '06-07T18:00',
      '06-08T09:00',
    ]);
  });

  test('follow the wall clock through daylight saving', () => {
    expect(firstTimes({ at: '18:00', timeZone }, '2026-03-28T00:00Z', 2)).toEqual(['03-28T17:00', '03-29T16:00']);
  });

  test('move on with the clocks when their time is skipped', () => {
    expect(firstTimes({ at: ['02:30', '03:30'], timeZone }, '2026-03-29T00:00Z', 2)).toEqual([
      '03-29T01:30',
      '03-30T00:30',
    ]);
  });

  test('occur once when their time is repeated', () => {
    expect(firstTimes({ at: '02:30', timeZone }, '2026-10-24T12:00Z', 2)).toEqual(['10-25T00:30', '10-26T01:30']);
    expect(firstTimes({ at: '02:30', timeZone }, '2026-10-25T00:31Z', 1)).toEqual(['10-26T01:30']);
  });

  test('take their day from their own time zone', () => {
    const schedule = { days: 'monday', at: '08:00', timeZone: 'Pacific/Auckland' };
    expect(firstTimes(schedule, '2026-06-07T12:00Z', 1)).toEqual(['06-07T20:00']);
  });
});

test('a schedule’s time zone is its own, the setting’s, that of the hours, or UTC', () => {
  const hours = { timeZone: 'Asia/Tokyo' };
  const zoneOf = (own, ...rest) => load({ schedule: { at: '18:00', ...own } }, ...rest)[0].schedule.timeZone;
  expect(zoneOf({ timeZone: 'europe/paris' }, { hours }, { timeZone: 'Europe/Oslo' })).toBe('Europe/Paris');
  expect(zoneOf({}, { hours }, { timeZone: 'Europe/Oslo' })).toBe('Europe/Oslo');
  expect(zoneOf({}, { hours })).toBe('Asia/Tokyo');
  expect(zoneOf({})).toBe('UTC');
  for (const timeZone of ['BST', 'est', 'IST']) expect(() => zoneOf({}, {}, { timeZone })).toThrow('abbreviation');
  expect(zoneOf({}, {}, { timeZone: 'GMT' })).toBe('UTC');
});

test('a schedule keeps its id when its times or its place change, and no two share one', () => {
  const [{ schedule }] = load({ schedule: { at: '18:00' } });
  const [, moved, twin] = load([{ tags: 'news' }, { schedule: { at: '09:00' } }, { schedule: { at: '09:00' } }]);
  expect(moved.schedule.id).toBe(schedule.id);
  expect(twin.schedule.id).not.toBe(schedule.id);
});

test.each([
  ['sundays at 18:00', /must hold `name: value` lines/],
  [{ days: 'sunday' }, /schedule.at.* is missing/],
  [{ at: '6pm' }, /time of day/],
  [{ at: [] }, /must name a time/],
  [{ at: '24:00' }, /midnight is "00:00"/],
  [{ at: '18:00', days: 'weekend' }, /must be a day/],
  [{ at: '18:00', timeZone: 'Berlin' }, /must be a time zone/],
])('the schedule %j is refused', (schedule, message) => {
  expect(() => load({ schedule })).toThrow(message);
});

test.each([
  [{ at: ['09:00', '18:00'] }, { from: '09:00', to: '18:00' }, /Monday 18:00, which is outside/],
  [{ at: '12:00' }, { days: ['mon', 'tue'] }, /Wednesday 12:00/],
  [{ at: '01:00', days: 'fri' }, { days: 'fri', from: '22:00', to: '02:00' }, /Friday 01:00/],
  // The two zones are five hours apart for only a few weeks.
  [
    { at: '12:00', timeZone: 'America/New_York' },
    { from: '17:30', timeZone: 'Europe/Berlin' },
    /in March that is Sunday 17:00 in Europe\/Berlin/,
  ],
])('the schedule %j is refused with the hours %j', (schedule, hours, message) => {
  expect(() => load({ schedule }, { hours })).toThrow(message);
});

test('a time after midnight is within hours that began the day before', () => {
  const hours = { days: 'sun', from: '22:00', to: '02:00' };
  expect(load({ schedule: { at: '01:00', days: 'mon' } }, { hours })[0].schedule.at).toEqual([60]);
});

test.each([
  [{ likes: {} }, 'needs `min`, or `top: true`'],
  [{ likes: { min: 0 } }, 'likes.min'],
  [{ likes: { top: true } }, 'needs `schedule`'],
  [{ likes: { min: 3 }, posts: 'all' }, 'counts first posts only'],
  [{ likes: { top: true, within: '1h' }, delay: '1h', schedule: { at: '18:00' } }, 'must be longer than `delay`'],
])('the rule %j is refused', (rule, message) => {
  expect(() => load(rule)).toThrow(message);
});
