import { DateTime } from 'luxon';
import { describe, expect, it, test, vi } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { approve, reject } from '../../../lambdas/features/operate/decisions.ts';
import { pause, resume } from '../../../lambdas/features/operate/pause.ts';
import { requestPost } from '../../../lambdas/features/operate/request-post.ts';
import { ACTOR, createHarness, ids, type TestHarness } from '../../harness.ts';

const several = (harness: TestHarness, count: number) => Array.from({ length: count }, () => harness.photoPost());

describe('an account’s gates', () => {
  it('keep minGap, oldest post first', async () => {
    const harness = await createHarness({ accounts: { main: { minGap: '15m' } } });
    several(harness, 3);
    await harness.minute();
    await harness.after(14 * MINUTE);
    expect(harness.published()).toEqual([1]);
    await harness.minute();
    expect(harness.published()).toEqual([1, 2]);
  });

  it('keep dailyLimit in any 24 hours', async () => {
    const harness = await createHarness({ accounts: { main: { dailyLimit: 2 } } });
    several(harness, 3);
    await harness.minute();
    await harness.after(DAY - MINUTE);
    expect(harness.published()).toEqual([1, 2]);
    await harness.minute();
    expect(harness.published()).toEqual([1, 2, 3]);
  });

  it('count a post that is asked for again right after a crash', async () => {
    const harness = await createHarness({ accounts: { main: { dailyLimit: 1 } } });
    const post = harness.photoPost();
    vi.spyOn(harness.deps.ledger, 'claim').mockRejectedValueOnce(new Error('The worker crashed.'));
    await expect(harness.minute()).rejects.toThrow('crashed');
    harness.forum.edit(post.id, { cooked: harness.photo() });
    await requestPost(harness.deps, harness.account(), post.id, ACTOR, { again: true });
    await harness.minute(2);
    expect(harness.published()).toEqual(ids(post));
    await harness.after(DAY);
    expect(harness.published()).toEqual(ids(post, post));
  });

  it('keep the hours', async () => {
    const hours = { from: '22:00', to: '02:00', timeZone: 'Europe/Berlin' };
    const harness = await createHarness({ accounts: { main: { hours } }, at: '2026-06-01T19:57:30Z' });
    const post = harness.photoPost();
    await harness.minute(2);
    expect(await harness.stateAndReason(post)).toMatch(/^waiting: .*only within its hours/);
    await harness.minute();
    expect(harness.published()).toEqual(ids(post));
  });

  it('send a post that has waited past maxWait to a person', async () => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], maxWait: '1h' }] });
    await pause(harness.deps, harness.account());
    const [wanted, stale] = [harness.photoPost(), harness.photoPost()];
    await harness.minute();
    await harness.after(2 * HOUR);
    await resume(harness.deps, harness.account());
    await harness.minute();
    expect(await harness.stateAndReason(stale)).toMatch(/^review: .*maxWait/);

    const job = await harness.job(wanted);
    await approve(harness.deps, job, { key: job.content?.key ?? '' }, ACTOR);
    await reject(harness.deps, await harness.job(stale), ACTOR);
    await harness.after(DAY);
    expect(harness.published()).toEqual(ids(wanted));
  });
});

describe('one account never delays another', () => {
  it.each<[string, (harness: TestHarness) => unknown]>([
    ['paused', (harness) => pause(harness.deps, harness.account())],
    ['without a token', (harness) => harness.instagram.killToken(harness.account().id)],
    [
      'slow',
      (harness) => {
        harness.instagram.switches.processingMs = ({ accountId }) => (accountId === harness.account().id ? HOUR : 0);
      },
    ],
    [
      'out of quota',
      (harness) => {
        harness.instagram.switches.fault = ({ path }, phase) =>
          phase === 'before' && path === `/${harness.account().id}/media_publish` ? 'quota' : undefined;
      },
    ],
  ])('when it is %s and its backlog is full', async (_, hinder) => {
    const harness = await createHarness({
      maxBacklog: 1,
      accounts: { main: {}, second: {} },
      rules: ['main', 'second'].map((account) => ({ account, categories: ['showcase'] })),
    });
    await hinder(harness);
    for (const expected of [[1], [1, 2]]) {
      harness.photoPost();
      await harness.minute();
      expect(harness.published('second')).toEqual(expected);
    }
    expect(harness.published()).toEqual([]);
  });
});

test('`hours` follow the setting `timeZone`', async () => {
  const settings = { timeZone: 'America/Los_Angeles', accounts: { main: { hours: { from: '09:00', to: '18:00' } } } };
  const harness = await createHarness({ ...settings, at: '2026-06-01T09:00:00Z' });
  harness.photoPost();
  for (let hour = 0; hour < 8; hour++) await harness.after(HOUR);
  expect(harness.feed().map(({ timestamp }) => new Date(timestamp).getUTCHours())).toEqual([16]);
});

test.each([
  ['the spring clock change', '2026-03-27T12:00:00Z', 0],
  ['the autumn clock change', '2026-10-23T12:00:00Z', 0],
  ['a late post', '2026-06-01T12:00:00Z', 3 * HOUR],
])('with `dailyLimit: 1`, a daily time slot stays at its time after %s', async (_, at, firstDelay) => {
  const zone = 'Europe/Berlin';
  const rules = [{ categories: ['showcase'], schedule: { at: '18:00' } }];
  const harness = await createHarness({ timeZone: zone, accounts: { main: { dailyLimit: 1 } }, rules, at });
  for (let count = 0; count < 5; count++) harness.photoPost();
  await harness.minute();
  for (let days = 0; days < 5; days++) {
    const slotAt = DateTime.fromISO(at, { zone }).plus({ days }).set({ hour: 18, second: 20 }).toMillis();
    await harness.after(slotAt + (days === 0 ? firstDelay : 0) - harness.clock.now());
    expect(harness.feed()).toHaveLength(days + 1);
  }
});
