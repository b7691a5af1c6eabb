import { type Clock, MINUTE } from '../lambdas/domain/time.ts';
import type { Message, Queue } from '../lambdas/services/queue.ts';
import { WakeSignal } from './wake-signal.ts';

const DEDUPLICATION = 5 * MINUTE;

export interface Delivery {
  message: Message;
  /** Lets the next message of the group be received. */
  finish(): void;
  /** Lets the same message be sent again at once. */
  allowRepeat(): void;
}

/** A FIFO queue in this process. Its messages end with the process, and the poller sends them again from the ledger. */
export class LocalQueue implements Queue {
  /** Notified whenever there may be a message to receive. */
  readonly wakeSignal = new WakeSignal();
  /** The waiting messages of each group that has any. */
  readonly #groups = new Map<string, { message: Message; deduplicationId: string }[]>();
  readonly #busyGroups = new Set<string>();
  /** Oldest first. */
  readonly #sentAt = new Map<string, number>();

  constructor(private readonly clock: Pick<Clock, 'now'>) {}

  async send(message: Message, group: string, deduplicationId: string): Promise<void> {
    const now = this.clock.now();
    for (const [id, at] of this.#sentAt) {
      if (now - at < DEDUPLICATION) break;
      this.#sentAt.delete(id);
    }
    if (this.#sentAt.has(deduplicationId)) return;
    this.#sentAt.set(deduplicationId, now);
    const waiting = this.#groups.get(group) ?? [];
    waiting.push({ message, deduplicationId });
    this.#groups.set(group, waiting);
    this.wakeSignal.notify();
  }

  /** Takes the oldest message of a group that has none in progress. */
  receive(): Delivery | undefined {
    for (const [group, waiting] of this.#groups) {
      const next = this.#busyGroups.has(group) ? undefined : waiting.shift();
      if (!next) continue;
      if (waiting.length === 0) this.#groups.delete(group);
      this.#busyGroups.add(group);
      return {
        message: next.message,
        finish: () => {
          this.#busyGroups.delete(group);
          this.wakeSignal.notify();
        },
        allowRepeat: () => void this.#sentAt.delete(next.deduplicationId),
      };
    }
    return undefined;
  }
}

/** For a process that handles no messages. `run` finds the same work in the ledger within seconds. */
export const discardingQueue: Queue = { send: async () => {} };
