/** The virtual clock. Only one thing happens at a time, and time jumps from each to the next. */
export class Timeline {
  /** Latest first. */
  readonly #events: { at: number; happen: () => void }[] = [];
  #now: number;

  constructor(start: number) {
    this.#now = start;
  }

  readonly now = (): number => this.#now;

  at(time: number, happen: () => void): void {
    const at = Math.max(time, this.#now);
    this.#events.splice(this.#events.findLastIndex((event) => event.at > at) + 1, 0, { at, happen });
  }

  after(delay: number, happen: () => void): void {
    this.at(this.#now + delay, happen);
  }

  /** Until nothing is left to happen. The simulated code may await promises, but no real timer, file or thread. */
  run(): Promise<void> {
    return new Promise((resolve, reject) => {
      // A tick that is queued from a microtask runs once every promise has got as far as it can.
      const whenStill = () => process.nextTick(step);
      const step = () => {
        const event = this.#events.pop();
        if (!event) return resolve();
        this.#now = event.at;
        try {
          event.happen();
          queueMicrotask(whenStill);
        } catch (error) {
          reject(error);
        }
      };
      queueMicrotask(whenStill);
    });
  }
}
