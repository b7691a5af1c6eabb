import fc from 'fast-check';
import { expect, test } from 'vitest';
import { newAccountState } from '../../../lambdas/domain/account/account-state.ts';
import { forecast } from '../../../lambdas/domain/account/forecast.ts';
import { nextOpening } from '../../../lambdas/domain/account/gates.ts';
import { DAY, HOUR } from '../../../lambdas/domain/time.ts';

/** Three days before the clocks change in Berlin. */
const NOW = Date.parse('2026-03-26T12:00Z');

const accounts = fc.record({
  rules: fc.constant([]),
  minGap: fc.constantFrom(0, HOUR, 7 * HOUR),
  dailyLimit: fc.integer({ min: 1, max: 5 }),
  hours: fc.option(
    fc.record({
      days: fc.subarray([1, 2, 3, 4, 5, 6, 7], { minLength: 1 }),
      from: fc.constantFrom(0, 150, 1320),
      to: fc.constantFrom(180, 600),
      timeZone: fc.constant('Europe/Berlin'),
    }),
    { nil: undefined },
  ),
});
const queues = fc
  .array(fc.record({ wait: fc.constantFrom(0, 0, HOUR, 2 * DAY), holdsTurn: fc.boolean() }), { maxLength: 10 })
  .map((jobs) =>
    jobs.map(({ wait, holdsTurn }, position) => ({ id: String(position), position, notBefore: NOW + wait, holdsTurn })),
  );

test('every job gets a time that keeps the gates, its own wait and the order', () => {
  fc.assert(
    fc.property(accounts, queues, (account, queue) => {
      const turns = forecast(account, newAccountState('1'), queue.toReversed(), NOW);
      const order = queue.map((job) => ({ ...job, ...turns.get(job.id) })).sort((a, b) => a.jobsAhead - b.jobsAhead);
      for (const [index, { at, notBefore, position }] of order.entries()) {
        expect(at).toBeGreaterThanOrEqual(notBefore);
        expect(at).toBeGreaterThanOrEqual((order[index - 1]?.at ?? 0) + account.minGap);
        expect(at).toBeGreaterThanOrEqual((order[index - account.dailyLimit]?.at ?? 0) + DAY);
        if (account.hours) expect(nextOpening(account.hours, at)).toBe(at);
        const overtaken = order.slice(index + 1).filter((other) => other.position < position);
        expect(overtaken.filter((other) => other.notBefore <= at || other.holdsTurn)).toEqual([]);
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('two jobs with the same position are expected in the order of the index, which is by id', () => {
  const queue = ['b', 'a'].map((id) => ({ id, position: 1, notBefore: NOW, holdsTurn: false }));
  const turns = forecast({ rules: [], minGap: HOUR, dailyLimit: 5 }, newAccountState('1'), queue, NOW);
  expect([turns.get('a').at, turns.get('b').at]).toEqual([NOW, NOW + HOUR]);
});
