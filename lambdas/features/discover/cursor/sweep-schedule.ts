import { MINUTE } from '../../../domain/time.ts';
import { isTimeFor } from '../is-time-for.ts';
import type { SweepScheduleState } from './cursor-item.ts';

const MAX_EVALUATED_TOPICS = 500;
const OVERDUE_AFTER = 5 * MINUTE;

/** Owns the part of the cursor that says which rule sources are due for a sweep, and how their last sweep went. */
export class SweepSchedule {
  readonly #state: SweepScheduleState;

  constructor(state: SweepScheduleState) {
    this.#state = state;
  }

  get hasPending(): boolean {
    return this.#state.pendingKeys.length > 0;
  }

  get roundStartedAt(): number {
    return this.#state.roundStartedAt;
  }

  get hasAnyProblem(): boolean {
    return Object.keys(this.#state.problems).length > 0;
  }

  isPending(key: string): boolean {
    return this.#state.pendingKeys.includes(key);
  }

  /** The topics that the feed has evaluated since the source's last sweep. */
  evaluatedTopics(key: string): readonly number[] {
    return this.#state.evaluatedTopics[key] ?? [];
  }

  /** A round is due when the interval has passed and the previous round is complete. */
  isRoundDue(interval: number, now: number): boolean {
    return !this.hasPending && isTimeFor(this.#state.roundStartedAt, interval, now);
  }

  isOverdue(now: number): boolean {
    return this.hasPending && isTimeFor(this.#state.roundStartedAt, OVERDUE_AFTER, now);
  }

  /** When the source's list was last read. Everything that has happened to the list since then is still to be found. */
  lastSweptAt(key: string): number {
    return this.#state.lastSweptAt?.[key] ?? this.#state.roundStartedAt;
  }

  recordListRead(key: string, at = this.#state.roundStartedAt): void {
    this.#state.lastSweptAt = { ...this.#state.lastSweptAt, [key]: at };
  }

  startRound(keys: string[], now: number): void {
    // Release 0.1 stored only the start of the last round.
    for (const key of keys) this.recordListRead(key, this.lastSweptAt(key) || now);
    this.#state.roundStartedAt = now;
    this.#state.pendingKeys = keys;
  }

  /** Adds the new sources to the current round, and forgets the sources that have left the settings. */
  syncSources(keys: string[], newKeys: string[]): void {
    const state = this.#state;
    state.pendingKeys = keys.filter((key) => this.isPending(key) || newKeys.includes(key));
    for (const byKey of [state.evaluatedTopics, state.problems, state.lastSweptAt ?? {}]) {
      for (const key of Object.keys(byKey)) if (!keys.includes(key)) delete byKey[key];
    }
  }

  recordEvaluatedTopic(key: string, topicId: number): void {
    this.#state.evaluatedTopics[key] = [...this.evaluatedTopics(key), topicId].slice(-MAX_EVALUATED_TOPICS);
  }

  clearEvaluatedTopics(key: string): void {
    delete this.#state.evaluatedTopics[key];
  }

  /** After a restore of the forum, a topic id may belong to another topic. */
  recordRestore(): void {
    this.#state.evaluatedTopics = {};
  }

  recordProblem(key: string, reason: string): void {
    this.#state.problems[key] = reason;
  }

  clearProblem(key: string): void {
    delete this.#state.problems[key];
  }

  markSwept(key: string): void {
    this.#state.pendingKeys = this.#state.pendingKeys.filter((other) => other !== key);
  }
}
