import { describe, expect, test } from 'vitest';
import { HOUR, MINUTE } from '../../../lambdas/domain/time.ts';
import { retry } from '../../../lambdas/features/operate/decisions.ts';
import { moveJob } from '../../../lambdas/features/operate/move-jobs.ts';
import { readStatus } from '../../../lambdas/features/operate/status.ts';
import { ACTOR, createHarness, ids } from '../../harness.ts';

const attention = async (harness) => (await readStatus(harness.deps)).attention;

describe('when an account’s id changes', () => {
  test('from a wrong one, the waiting posts go out in their order', async () => {
    const harness = await createHarness({ accounts: { main: { id: '999' } } });
    const posts = [harness.photoPost(), harness.photoPost()];
    await harness.minute(2);
    harness.deploy();
    await harness.minute(3);
    expect(harness.published()).toEqual(ids(...posts));
    expect(await attention(harness)).toEqual([]);
  });

  test('from one that has published, status says how to move the waiting posts', async () => {
    const harness = await createHarness({ accounts: { main: { minGap: '1h' } } });
    const [, waiting] = [harness.photoPost(), harness.photoPost()];
    await harness.minute();
    const stranded = await harness.job(waiting);
    harness.deploy({ accounts: { other: {} } });
    await harness.minute(2);
    expect(harness.feed('other')).toEqual([]);
    expect(await attention(harness)).toEqual([expect.stringMatching(/1 unpublished job.*retry --stranded/)]);
    await expect(retry(harness.deps, stranded, ACTOR)).rejects.toThrow('no longer in the settings');

    await moveJob(harness.deps, stranded, harness.account('other'), ACTOR);
    await harness.minute();
    expect(harness.published('other')).toEqual(ids(waiting));
    expect(await attention(harness)).toEqual([]);
  });
});

describe('status reports a job that is long overdue', () => {
  test.each(['0s', '5m'])('when the publisher does not run, with a delay of %s', async (delay) => {
    const harness = await createHarness({ rules: [{ categories: ['showcase'], delay }] });
    harness.photoPost({ title: 'Forgotten' });
    const pollOnly = async (ms) => {
      harness.clock.advance(ms);
      await harness.poll();
    };
    await pollOnly(MINUTE);
    await pollOnly(30 * MINUTE);
    expect(await attention(harness)).toEqual([]);
    await pollOnly(HOUR);
    expect(await attention(harness)).toEqual([expect.stringMatching(/^P\d+ "Forgotten" has been due/)]);
  });

  test('but not one that waits behind the gap', async () => {
    const harness = await createHarness({ accounts: { main: { minGap: '1d' } } });
    harness.photoPost();
    harness.photoPost();
    await harness.minute();
    await harness.after(5 * HOUR);
    expect(await attention(harness)).toEqual([]);
  });
});
