import { expect, it } from 'vitest';
import { MINUTE } from '../../lambdas/domain/time.ts';
import { handleMessage } from '../../lambdas/handle-message.ts';
import { runScheduled } from '../../lambdas/scheduled-run.ts';
import { FORMAT } from '../../lambdas/services/ledger/format/upgrade.ts';
import { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import { createHarness, ids } from '../harness.ts';

/** During a deployment, functions of two releases share the ledger. Here today's code is the older of the two. */
function deployNextRelease({ deps, table }) {
  const nextTable = {
    ...table,
    put: (item) => table.put({ ...item, format: FORMAT + 1 }),
    get: async (pk) => {
      const item = await table.get(pk);
      return item && { ...item, format: Math.min(item.format, FORMAT) };
    },
  };
  return { ...deps, ledger: new Ledger(nextTable) };
}

it('an older poller and publisher refuse a newer item, and the newer ones carry on', async () => {
  const harness = await createHarness();
  const older = harness.deps;
  const post = harness.photoPost();
  harness.deps = deployNextRelease(harness);
  harness.clock.advance(MINUTE);
  await harness.poll();

  await expect(runScheduled(older, { timeLeft: MINUTE })).rejects.toThrow('newer release');
  const message = harness.queue.messages.find(({ kind }) => kind === 'job');
  await expect(handleMessage(older, message)).rejects.toThrow('newer release');
  expect(harness.published()).toEqual([]);

  await harness.drain();
  expect(harness.published()).toEqual(ids(post));
});

it('an older worker that cannot store its media id leaves the intent, which the newer one reconciles', async () => {
  const harness = await createHarness();
  const [older, newer] = [harness.deps, deployNextRelease(harness)];
  const post = harness.photoPost();
  harness.clock.advance(MINUTE);
  await harness.poll();

  const http = async (request) => {
    if (request.url.endsWith('/media_publish')) await newer.ledger.jobs.save(await harness.job(post));
    return older.http(request);
  };
  const message = harness.queue.messages.find(({ kind }) => kind === 'job');
  await expect(handleMessage({ ...older, http }, message)).rejects.toThrow('newer release');

  harness.deps = newer;
  expect((await harness.job(post)).status.state).toBe('publishing');
  await harness.minute(3);
  expect(harness.published()).toEqual(ids(post));
  expect((await harness.job(post)).status.publication.mediaId).toBe(harness.feed()[0].id);
});
