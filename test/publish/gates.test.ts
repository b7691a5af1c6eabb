import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../lambdas/job/clock.ts';
import { approve, pause, reject, resume } from '../../lambdas/operate/decisions.ts';
import { ids, openStage, type Stage } from '../stage.ts';

const several = (stage: Stage, count: number) => Array.from({ length: count }, () => stage.photoPost());

describe('an account’s gates', () => {
  it('keep minGap, oldest post first', async () => {
    const stage = await openStage({ accounts: { main: { minGap: '15m' } } });
    several(stage, 3);
    await stage.minute();
    await stage.after(14 * MINUTE);
    expect(stage.published()).toEqual([1]);
    await stage.minute();
    expect(stage.published()).toEqual([1, 2]);
  });

  it('keep dailyLimit in any 24 hours', async () => {
    const stage = await openStage({ accounts: { main: { dailyLimit: 2 } } });
    several(stage, 3);
    await stage.minute();
    await stage.after(DAY - MINUTE);
    expect(stage.published()).toEqual([1, 2]);
    await stage.minute();
    expect(stage.published()).toEqual([1, 2, 3]);
  });

  it('keep the hours', async () => {
    const hours = { from: '22:00', to: '02:00', timeZone: 'Europe/Berlin' };
    const stage = await openStage({ accounts: { main: { hours } }, at: '2026-06-01T19:57:30Z' });
    const post = stage.photoPost();
    await stage.minute(2);
    expect(await stage.fate(post)).toMatch(/^waiting: Outside/);
    await stage.minute();
    expect(stage.published()).toEqual(ids(post));
  });

  it('send a post that has waited past maxWait to a person', async () => {
    const stage = await openStage({ rules: [{ categories: ['showcase'], maxWait: '1h' }] });
    await pause(stage.workshop, stage.account());
    const [wanted, stale] = [stage.photoPost(), stage.photoPost()];
    await stage.minute();
    await stage.after(2 * HOUR);
    await resume(stage.workshop, stage.account());
    await stage.minute();
    expect(await stage.fate(stale)).toMatch(/^review: .*maxWait/);

    const job = await stage.job(wanted);
    await approve(stage.workshop, job, job.content?.key ?? '');
    await reject(stage.workshop, await stage.job(stale));
    await stage.after(DAY);
    expect(stage.published()).toEqual(ids(wanted));
  });
});

describe('one account never delays another', () => {
  it.each<[string, (stage: Stage) => unknown]>([
    ['paused', (stage) => pause(stage.workshop, stage.account())],
    ['without a token', (stage) => stage.instagram.killToken(stage.account().id)],
    [
      'slow',
      (stage) => {
        stage.instagram.switches.processingMs = ({ accountId }) => (accountId === stage.account().id ? HOUR : 0);
      },
    ],
    [
      'out of quota',
      (stage) => {
        stage.instagram.switches.fault = ({ path }, phase) =>
          phase === 'before' && path === `/${stage.account().id}/media_publish` ? 'quota' : undefined;
      },
    ],
  ])('when it is %s and its backlog is full', async (_, hinder) => {
    const stage = await openStage({
      maxBacklog: 1,
      accounts: { main: {}, second: {} },
      rules: ['main', 'second'].map((account) => ({ account, categories: ['showcase'] })),
    });
    await hinder(stage);
    for (const expected of [[1], [1, 2]]) {
      stage.photoPost();
      await stage.minute();
      expect(stage.published('second')).toEqual(expected);
    }
    expect(stage.published()).toEqual([]);
  });
});
