import { setTimeout as sleep } from 'node:timers/promises';

export async function until(check: () => boolean, timeout = 30_000): Promise<void> {
  for (const started = Date.now(); !check(); await sleep(5)) {
    if (Date.now() - started > timeout) throw new Error(`The bridge did not react within ${timeout} ms.`);
  }
}
