import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { toBridgeError } from '../lambdas/domain/errors.ts';
import { anyRuleAllowsPrivate } from '../lambdas/domain/rules/match.ts';
import { backoff, MINUTE, SECOND } from '../lambdas/domain/time.ts';
import type { ClientDeps } from '../lambdas/services/deps.ts';
import { Forum } from '../lambdas/services/discourse/forum.ts';
import { BUS_START, pollBus } from '../lambdas/services/discourse/message-bus.ts';
import type { PollScheduler } from './poll-scheduler.ts';
import type { JsonFile } from './state-files.ts';

/** A forum with long polling turned off responds at once, so empty polls need a pause between them. */
const MIN_IDLE_POLL_INTERVAL = 15 * SECOND;
/** On a busy forum every poll returns at once with messages, so polls need a limit. */
const MAX_POLLS_PER_MINUTE = 12;

/**
 * Listens to the forum's message bus and wakes the scheduler. While the bus is down, the scheduler polls on a timer.
 */
export async function listenToMessageBus(
  deps: ClientDeps,
  scheduler: PollScheduler,
  positionFile: JsonFile<{ position: number }>,
  signal: AbortSignal,
) {
  const { clock, telemetry, settings } = deps;
  const forum = new Forum(deps);
  const clientId = randomUUID().replaceAll('-', '');
  // The bus silently treats a rejected key as anonymous, and then reports nothing from restricted categories.
  const busCoversAllRules = !anyRuleAllowsPrivate(settings.accounts);
  const starts: number[] = [];
  let position = positionFile.read()?.position ?? BUS_START;

  for (let failures = 0; !signal.aborted; ) {
    const started = clock.now();
    starts.push(started);
    let next = starts.length < MAX_POLLS_PER_MINUTE ? 0 : (starts.shift() ?? 0) + MINUTE;
    try {
      const result = await pollBus(forum, clientId, position, signal);
      if (result.position !== position) positionFile.write({ position: result.position });
      position = result.position;
      failures = 0;
      scheduler.isBusConnected = busCoversAllRules;
      if (result.isActive) scheduler.wake();
      else if (clock.now() - started < SECOND / 10) next = started + MIN_IDLE_POLL_INTERVAL;
    } catch (error) {
      if (signal.aborted) return;
      const { message, detail } = toBridgeError(error);
      scheduler.isBusConnected = false;
      if (++failures === 1)
        telemetry.log('warn', 'bus', { reason: `Polling on a timer until the message bus is back. ${message}` });
      next = clock.now() + (detail.retryAfter ?? 0) + backoff(failures, 4 * SECOND, 10 * MINUTE, clock.random());
    }
    await sleep(Math.max(0, next - clock.now()), undefined, { signal }).catch(() => {});
  }
}
