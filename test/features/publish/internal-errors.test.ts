import { expect, test } from 'vitest';
import { HOUR } from '../../../lambdas/domain/time.ts';
import { createHarness, ids } from '../../harness.ts';

test('a TypeError is logged with its stack, fails only its posts, and does not stop the account', async () => {
  const harness = await createHarness();
  const { renderer } = harness.deps;
  const open = (content, download) =>
    content.caption.includes('Broken') ? content.missing.property : renderer.open(content, download);
  harness.deps.renderer = { ...renderer, open };
  const broken = [1, 2, 3].map((number) => harness.photoPost({ title: `Broken ${number}` }));
  const good = harness.photoPost();
  await harness.minute();
  expect(harness.published()).toEqual(ids(good));

  for (let attempt = 1; attempt < 8; attempt++) {
    await harness.after(HOUR);
    await harness.minute(2);
  }
  for (const post of broken) expect(await harness.stateAndReason(post)).toMatch(/^failed: .*has a bug.*TypeError/);
  expect(Math.max(...harness.metrics.AccountsStopped)).toBe(0);
  const errors = harness.logs.filter(({ event }) => event === 'failure');
  expect(new Set(errors.map((line) => line.class))).toEqual(new Set(['internal']));
  expect(errors[0]).toMatchObject({ level: 'error', stack: expect.stringContaining('internal-errors.test.ts') });
});
