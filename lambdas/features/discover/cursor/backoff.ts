import type { BridgeError } from '../../../domain/errors.ts';
import { backoff, DAY, MINUTE, SECOND } from '../../../domain/time.ts';
import type { Deps } from '../../../services/deps.ts';
import type { Backoff } from './cursor-item.ts';

/** Discourse's longest rate limit lasts a day. */
export const MAX_BACKOFF = DAY;

export const isBackingOff = (current: Backoff | undefined, now: number): boolean => now < (current?.until ?? 0);

/** Logs a failure to read the forum, and returns the longer wait that follows it. */
export function extendBackoff({ clock, telemetry }: Deps, current: Backoff | undefined, error: BridgeError): Backoff {
  const failures = (current?.failures ?? 0) + 1;
  const { retryAfter } = error.detail;
  const ownWait = backoff(failures, (retryAfter ? 1 : 10) * SECOND, 10 * MINUTE, clock.random());
  const wait = Math.min((retryAfter ?? 0) + ownWait, MAX_BACKOFF);
  telemetry.log('warn', 'failure', { class: error.kind, reason: error.message, retryInMs: wait });
  return { failures, until: clock.now() + wait, reason: telemetry.redactor.clean(error.message) };
}
