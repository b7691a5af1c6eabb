import { BridgeError } from '../../domain/errors.ts';
import { type Clock, MINUTE } from '../../domain/time.ts';

const MAX_WAITS = 10;
const MAX_WAIT = 2 * MINUTE;

/** For commands that a person runs: repeats `read` after each short wait that the forum asks for. */
export async function waitForRateLimit<T>(
  clock: Clock,
  read: () => Promise<T>,
  onWait?: (ms: number) => void,
): Promise<T> {
  for (let waits = 0; ; waits++) {
    try {
      return await read();
    } catch (error) {
      const wait = error instanceof BridgeError ? error.detail.retryAfter : undefined;
      if (wait === undefined || wait > MAX_WAIT || waits === MAX_WAITS) throw error;
      onWait?.(wait);
      await clock.sleep(wait);
    }
  }
}
