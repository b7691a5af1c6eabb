import { QUEUE } from '../../../lambdas/domain/settings/constants.ts';
import { MINUTE, SECOND } from '../../../lambdas/domain/time.ts';
import type { Message, Queue } from '../../../lambdas/services/queue.ts';

const DEDUPLICATION = 5 * MINUTE;

export interface Delivery {
  message: Message;
  /** Deletes the message. Without this it comes back when its visibility ends. */
  finish(): unknown;
}

export class MemoryQueue implements Queue {
  readonly deadLetters: Message[] = [];
  #entries: { message: Message; group: string; receives: number; hiddenUntil: number }[] = [];
  readonly #sentAt = new Map<string, number>();

  constructor(private readonly now: () => number) {}

  get size(): number {
    return this.#entries.length;
  }

  async send(message: Message, group: string, once: string): Promise<void> {
    if (this.now() < (this.#sentAt.get(once) ?? Number.NEGATIVE_INFINITY) + DEDUPLICATION) return;
    this.#sentAt.set(once, this.now());
    this.#entries.push({ message, group, receives: 0, hiddenUntil: 0 });
  }

  /** The oldest message of a group that has none in flight. */
  receive(): Delivery | undefined {
    const busy = new Set<string>();
    for (const entry of this.#entries) {
      if (entry.hiddenUntil > this.now()) busy.add(entry.group);
      if (busy.has(entry.group)) continue;
      const remove = () => {
        this.#entries = this.#entries.filter((other) => other !== entry);
      };
      if (entry.receives === QUEUE.maxReceives) {
        this.deadLetters.push(entry.message);
        remove();
        continue;
      }
      entry.receives++;
      entry.hiddenUntil = this.now() + QUEUE.visibilitySeconds * SECOND;
      return { message: entry.message, finish: remove };
    }
    return undefined;
  }
}
