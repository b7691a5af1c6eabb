import { expect, onTestFinished, test, vi } from 'vitest';
import { SECOND } from '../../lambdas/domain/time.ts';
import { PollScheduler } from '../../server/poll-scheduler.ts';

test.each([
  [undefined, 6],
  [SECOND, 11],
  [0, 11],
])('with a pollEvery of %s ms, ten seconds have %i ticks', async (pollEvery, count) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const scheduler = new PollScheduler({ settings: { forum: { pollEvery } } });
  const tick = vi.spyOn(scheduler, 'tick').mockResolvedValue();
  const stop = new AbortController();
  const running = scheduler.run(stop.signal);
  await vi.advanceTimersByTimeAsync(10 * SECOND);
  stop.abort();
  await running;
  expect(tick).toHaveBeenCalledTimes(count);
});
