import type { Invocation } from './evidence.ts';
import { chooseFault, type Fault, stallLength } from './faults.ts';
import type { World } from './world.ts';

/** One process of the bridge. Once it has crashed, nothing that it awaits resumes: no catch runs, and no finally. */
export class Instance {
  invocation: Invocation = { name: '', job: undefined, metFault: false, exchanges: [] };
  #endsAt = Number.POSITIVE_INFINITY;
  #isDead = false;
  #onEnd: (() => void) | undefined;

  constructor(readonly world: World) {}

  get isDead(): boolean {
    return this.#isDead;
  }

  begin(invocation: Invocation, timeout: number, onEnd: () => void): void {
    this.invocation = invocation;
    this.#endsAt = this.world.now() + timeout;
    this.#onEnd = onEnd;
  }

  end(): void {
    this.#onEnd?.();
    this.#onEnd = undefined;
  }

  say(line: string): void {
    this.world.trace?.(`${this.invocation.name}: ${line}`);
  }

  sleep(ms: number): Promise<void> {
    const { timeline } = this.world;
    return new Promise((resolve) => {
      if (timeline.now() + ms > this.#endsAt) timeline.at(this.#endsAt, () => this.#crash('runs out of time'));
      else timeline.after(ms, () => this.#isDead || resolve());
    });
  }

  /** Any call to the outside. Each takes time, so other workers get their turn between any two. */
  async call<T>(name: string, latency: number, effect: () => Promise<T>): Promise<T> {
    const fault = chooseFault(this.world, name);
    await this.sleep(this.world.chance.between(1, latency));
    if (fault?.phase === 'before') await this.#suffer(fault, name);
    const result = await effect();
    if (fault?.phase === 'after') await this.#suffer(fault, name);
    return result;
  }

  #suffer(fault: Fault, call: string): Promise<void> {
    this.invocation.metFault = true;
    const when = `${fault.phase} ${call}`;
    if (fault.kind === 'crash') {
      this.#crash(`crashes ${when}`);
      return new Promise(() => {});
    }
    if (fault.kind === 'failure') {
      this.say(`FAULT the connection breaks ${when}`);
      return Promise.reject(new Error('The connection was reset.'));
    }
    const length = stallLength(this.world.chance, call, fault);
    this.say(`FAULT stalls for ${Math.round(length / 1000)} s ${when}`);
    return this.sleep(length);
  }

  #crash(how: string): void {
    if (this.#isDead) return;
    this.#isDead = true;
    this.invocation.metFault = true;
    this.world.evidence.crashes++;
    this.say(`FAULT ${how}`);
    this.end();
  }
}
