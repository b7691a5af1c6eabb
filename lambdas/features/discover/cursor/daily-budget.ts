import { DAY } from '../../../domain/time.ts';
import type { DailyBudgetState } from './cursor-item.ts';

/** Discourse allows a user API key 2,880 requests a day. Reading the feed every minute takes half of them. */
const REQUESTS_PER_DAY = 900;
const MAX_SAVED_REQUESTS = 300;
/** With fewer requests than this, sweeps and range scans do not start. */
const MIN_REQUESTS = 15;

/** Owns the part of the cursor that keeps sweeps and range scans within a user API key's daily limit. */
export class DailyBudget {
  readonly #state: DailyBudgetState;

  constructor(state: DailyBudgetState) {
    this.#state = state;
  }

  /** The budget refills evenly over the day, so the result can be a fraction. */
  available(now: number): number {
    const { leftover } = this.#state;
    const saved = leftover ? leftover.requests + ((now - leftover.at) * REQUESTS_PER_DAY) / DAY : MAX_SAVED_REQUESTS;
    return saved < MIN_REQUESTS ? 0 : Math.min(saved, MAX_SAVED_REQUESTS);
  }

  recordLeftover(requests: number, now: number): void {
    this.#state.leftover = { requests, at: now };
  }
}
