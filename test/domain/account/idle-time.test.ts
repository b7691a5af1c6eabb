import { expect, it } from 'vitest';
import { newAccountState } from '../../../lambdas/domain/account/account-state.ts';
import { endIdlePeriod, idleTimeSince } from '../../../lambdas/domain/account/idle-time.ts';
import { settingsSchema } from '../../../lambdas/domain/settings/schema.ts';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';

const hours = { days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '09:00', to: '17:00' };
const { accounts } = settingsSchema.parse({
  forum: { url: 'https://forum.test' },
  accounts: { main: { id: '17841400000000001', hours } },
  rules: [{ categories: ['showcase'] }],
});

it.each([
  ['from Friday’s last minutes to Monday morning', '2027-03-05T16:58Z', '2027-03-08T09:01Z', 3 * MINUTE],
  ['over a weekend', '2027-03-06T10:00Z', '2027-03-07T20:00Z', 0],
  ['over a whole week', '2027-03-01T12:00Z', '2027-03-08T12:00Z', 40 * HOUR],
])('counts only the account’s hours as idle time, %s', (_, since, now, expected) => {
  const [account] = accounts;
  expect(idleTimeSince(account, newAccountState(account.id), Date.parse(since), Date.parse(now))).toBe(expected);
});

it('keeps an earlier idle period when a later one ends', () => {
  const account = { ...accounts[0], hours: undefined };
  const now = Date.parse('2027-03-05T12:00Z');
  const outage = { from: now - 30 * HOUR, to: now - 20 * HOUR };
  const state = { ...newAccountState(account.id), lastPublishedAt: now - account.minGap, idlePeriods: [outage] };
  expect(idleTimeSince(account, endIdlePeriod(account, state, now), outage.from, now)).toBe(10 * HOUR);
});

it('counts a short wait neither before nor after it has ended, so a forecast of staleness comes true', () => {
  const account = { ...accounts[0], hours: undefined };
  const now = Date.parse('2027-03-05T12:00Z');
  const state = { ...newAccountState(account.id), lastPublishedAt: now - account.minGap - 2 * MINUTE };
  const ended = { ...endIdlePeriod(account, state, now), lastPublishedAt: now };
  expect([state, ended].map((each) => idleTimeSince(account, each, 0, now))).toEqual([0, 0]);
});
