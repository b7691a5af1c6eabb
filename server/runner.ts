import { setTimeout as sleep } from 'node:timers/promises';
import { toServiceError } from '../lambdas/domain/errors.ts';
import { TIMEOUT_SECONDS } from '../lambdas/domain/settings/constants.ts';
import { backoff, MINUTE, SECOND } from '../lambdas/domain/time.ts';
import { handleMessage } from '../lambdas/handle-message.ts';
import { runScheduled } from '../lambdas/scheduled-run.ts';
import type { Deps, PublisherDeps } from '../lambdas/services/deps.ts';
import { maintenanceQueue } from '../lambdas/services/ledger/index-keys.ts';
import type { LocalQueue } from './local-queue.ts';
import { listenToMessageBus } from './message-bus-listener.ts';
import { PollScheduler } from './poll-scheduler.ts';
import { QueueConsumer } from './queue-consumer.ts';
import { stateFiles } from './state-files.ts';

/** One scheduled run, which reads the forum whether or not that is due. */
export const pollNow = (deps: Deps, sweepNow = false): Promise<number> =>
  runScheduled(deps, { timeLeft: TIMEOUT_SECONDS.poller * SECOND, pollEvery: 0, sweepNow });

/** The poller and the publisher in one process. That process must hold the folder's worker lock. */
export class Runner {
  readonly #consumer: QueueConsumer;

  constructor(private readonly deps: PublisherDeps & { queue: LocalQueue }) {
    this.#consumer = new QueueConsumer(deps.queue, deps.telemetry, (message) => handleMessage(deps, message));
  }

  /** Polls once, then processes the queue until it is empty. Throws if the ledger could not be written. */
  async once(sweepNow = false): Promise<void> {
    await this.deps.clock.check();
    await this.#recoverFromLastRun();
    await pollNow(this.deps, sweepNow);
    await this.#consumer.run();
    if (this.#consumer.storageError) throw this.#consumer.storageError;
  }

  async until(signal: AbortSignal, folder: string): Promise<void> {
    if (!(await this.#waitForCheckedClock(signal))) return;
    await this.#recoverFromLastRun();
    const scheduler = new PollScheduler(this.deps);
    await Promise.all([
      scheduler.run(signal),
      this.#consumer.run(signal),
      listenToMessageBus(this.deps, scheduler, stateFiles(folder).bus, signal),
    ]);
  }

  /** A server may start the bridge before its network is up. Returns false if the bridge was stopped meanwhile. */
  async #waitForCheckedClock(signal: AbortSignal): Promise<boolean> {
    const { clock, telemetry } = this.deps;
    for (let failures = 1; !signal.aborted; failures++) {
      const error = await clock.check().catch(toServiceError);
      if (!error) return true;
      telemetry.logError(error);
      await sleep(backoff(failures, 2 * SECOND, MINUTE), undefined, { signal }).catch(() => {});
    }
    return false;
  }

  /**
   * The last process that used this table has ended, so its leases can expire now. A refused token is also checked
   * again, because the environment may hold a new token.
   */
  async #recoverFromLastRun(): Promise<void> {
    const { ledger, settings, clock } = this.deps;
    const now = clock.now();
    for (const { id } of settings.accounts) {
      const soon = { ...maintenanceQueue(id), from: now, to: now + (TIMEOUT_SECONDS.publisher + 60) * SECOND };
      for (const entry of await ledger.list(soon, { limit: 1000 })) {
        const job = await ledger.jobs.get(entry.id);
        if (job?.leasedUntil) await ledger.jobs.trySave({ ...job, leasedUntil: now });
      }
      await ledger.changeAccount(id, (state) => (state.stop?.badToken ? { ...state, checkAt: now } : state));
    }
  }
}
