import { messageOf } from '../lambdas/domain/errors.ts';
import { MINUTE, SECOND } from '../lambdas/domain/time.ts';
import type { Message } from '../lambdas/services/queue.ts';
import type { Telemetry } from '../lambdas/services/telemetry/telemetry.ts';
import type { Delivery, LocalQueue } from './local-queue.ts';
import { StorageError } from './storage-error.ts';

const REPEAT_AFTER_STORAGE_ERROR = 10 * SECOND;

/**
 * Does the work of Lambda's SQS event source locally. Groups run in parallel, and each group's messages run in order.
 */
export class QueueConsumer {
  /** The last error of the disk that a message met. */
  storageError: StorageError | undefined;
  readonly #working = new Set<Promise<void>>();

  constructor(
    private readonly queue: LocalQueue,
    private readonly telemetry: Telemetry,
    private readonly handle: (message: Message) => Promise<void>,
  ) {}

  /**
   * Runs until the signal aborts or, without a signal, until the queue is empty. Messages in progress are always
   * finished.
   */
  async run(signal?: AbortSignal): Promise<void> {
    const { wakeSignal } = this.queue;
    signal?.addEventListener('abort', () => wakeSignal.notify());
    while (!signal?.aborted) {
      const delivery = this.queue.receive();
      if (delivery) this.#start(delivery);
      else if (!signal && this.#working.size === 0) return;
      else await wakeSignal.wait(MINUTE);
    }
    await Promise.all(this.#working);
  }

  /** A message ends even if it fails. Its job is still due, so the poller enqueues the job again. */
  #start({ message, finish, allowRepeat }: Delivery): void {
    const work = this.handle(message)
      .catch((error: unknown) => {
        this.telemetry.log('error', 'crash', { error: messageOf(error) });
        if (!(error instanceof StorageError)) return;
        this.storageError = error;
        // The job is not at fault, so it need not wait five minutes once the disk works again.
        setTimeout(allowRepeat, REPEAT_AFTER_STORAGE_ERROR).unref();
      })
      .finally(() => {
        this.#working.delete(work);
        finish();
      });
    this.#working.add(work);
  }
}
