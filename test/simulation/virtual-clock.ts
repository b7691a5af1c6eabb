/** Runs one event at a time. Time jumps from each event to the next. */
export class VirtualClock {
  /** Latest first. */
  readonly #events: { at: number; action: () => void }[] = [];
  #now: number;

  constructor(start: number) {
    this.#now = start;
  }

  readonly now = (): number => this.#now;

  get nextEventAt(): number {
    return this.#events.at(-1)?.at ?? Number.POSITIVE_INFINITY;
  }

  at(time: number, action: () => void): void {
    const at = Math.max(time, this.#now);
    this.#events.splice(this.#events.findLastIndex((event) => event.at > at) + 1, 0, { at, action });
  }

  after(delay: number, action: () => void): void {
    this.at(this.#now + delay, action);
  }

  /** Runs until no event is left. The simulated code may await promises, but no real timer, file or thread. */
  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      // A tick that is queued from a microtask runs once every promise has got as far as it can.
      const afterMicrotasks = () => process.nextTick(step);
      const step = () => {
        // On Node 24, encoding a form takes one turn of the event loop.
        if (process.getActiveResourcesInfo().includes('Immediate')) return void setImmediate(afterMicrotasks);
        const event = this.#events.pop();
        if (!event) return resolve();
        this.#now = event.at;
        try {
          event.action();
          queueMicrotask(afterMicrotasks);
        } catch (error) {
          reject(error);
        }
      };
      queueMicrotask(afterMicrotasks);
    });
  }
}
