import { expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { momentOf } from '../local-time.ts';
import { forecast } from './forecast.ts';

const TIME_SLOT = momentOf('UTC', 0, 16 * 60);
const account = { id: 'main', minGap: 15 * MINUTE, rules: [{ schedule: { timeZone: 'UTC', at: [16 * 60] } }] };

/** Two jobs are expected 45 and 30 minutes before a time slot. The second goes out after the time slot. */
function violationsWhenFirstIsProcessedFor(duration) {
  const madeAt = TIME_SLOT - 45 * MINUTE;
  const jobOf = (postId) => ({ id: `${postId}`, postId, status: { state: 'waiting', notBefore: 0 } });
  const entries = [
    { job: jobOf(1), expectedAt: madeAt },
    { job: jobOf(2), expectedAt: madeAt + account.minGap },
  ];
  const world = {
    now: () => TIME_SLOT + HOUR,
    histories: [1, 2].map((id) => ({ contentId: id, post: { id } })),
    recording: {
      forecasts: [{ accountId: account.id, at: madeAt, entries }],
      containers: [{ contentId: 1, duration, container: { accountId: account.id, readyAt: madeAt + duration } }],
      invocations: [],
      jobWrites: [],
      accountWrites: [],
    },
  };
  const published = (job, timestamp) => ({ job, sentAt: timestamp, post: { timestamp } });
  return [...forecast(world, account, [published('1', madeAt + duration), published('2', TIME_SLOT + MINUTE)])];
}

it('lets a job wait for a time slot if the job ahead has delayed it into the gap before that time slot', () => {
  expect(violationsWhenFirstIsProcessedFor(14 * MINUTE)).toEqual([]);
});

it('reports a job that waits for a time slot although it could have gone out before the gap', () => {
  expect(violationsWhenFirstIsProcessedFor(5 * MINUTE)).toEqual([expect.stringMatching(/^Job 2 .* too late/)]);
});
