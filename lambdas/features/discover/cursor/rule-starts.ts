import {
  arrivedAfterStart,
  FORUM_CLOCK_SKEW,
  isAfterRuleStart,
  type RuleStart,
  ruleSourcesOf,
} from '../../../domain/rules/rule-sources.ts';
import type { Account, Rule } from '../../../domain/settings/schema.ts';
import type { SelectionOptions } from '../evaluate-post.ts';
import type { Cursor } from './cursor-item.ts';
import { likesStartsOf, syncLikesStarts } from './likes-starts.ts';

type State = Pick<Cursor, 'ruleStarts' | 'likesStarts'>;

/** Owns the part of the cursor that says when each rule source first appeared in the settings. */
export class RuleStarts {
  readonly #state: State;
  readonly #byKey: Record<string, RuleStart>;

  constructor(state: State) {
    this.#state = state;
    this.#byKey = state.ruleStarts;
  }

  get(key: string): Readonly<RuleStart> | undefined {
    return this.#byKey[key];
  }

  /** The time of the earliest start, or `now` if there is no earlier one. */
  earliest(now: number): number {
    return Math.min(now, ...Object.values(this.#byKey).map(({ at }) => at));
  }

  /** Selects only posts that were written after their rule started. */
  newPostSelection(account: Account): SelectionOptions {
    return {
      origin: 'rule',
      isEligibleByDate: (match, post) =>
        isAfterRuleStart(account, match, post, this.#byKey) &&
        (!match.rule.likes || isAfterRuleStart(account, match, post, this.#likesStartsOf(account, match.rule))),
      looksImported: (match, post) =>
        !match.rule.likes && isAfterRuleStart(account, match, post, this.#byKey, arrivedAfterStart),
    };
  }

  /** A rule that goes by likes selects no post with an earlier date. */
  earliestLikedPostAt(account: Account, rule: Rule): number {
    return Math.min(...Object.values(this.#likesStartsOf(account, rule)).map(({ at }) => at)) - FORUM_CLOCK_SKEW;
  }

  /** A source that has left the settings keeps its starts until `remove`, because another name may take them over. */
  syncLikesRules(accounts: Account[], now: number): void {
    const stored = this.#state.likesStarts ?? [];
    const left = this.keysOtherThan(ruleSourcesOf(accounts).map(({ key }) => key));
    this.#state.likesStarts = [
      ...syncLikesStarts(stored, accounts, now),
      ...stored.filter(({ key }) => left.includes(key)),
    ];
    if (this.#state.likesStarts.length === 0) delete this.#state.likesStarts;
  }

  #likesStartsOf(account: Account, rule: Rule): Record<string, RuleStart> {
    return likesStartsOf(this.#state.likesStarts ?? [], account, rule);
  }

  get #allStarts(): RuleStart[] {
    return [...Object.values(this.#byKey), ...(this.#state.likesStarts ?? [])];
  }

  /** Starts the sources that are new in the settings. Returns their keys. */
  addSources(keys: string[], now: number): string[] {
    const newKeys = keys.filter((key) => !this.#byKey[key]);
    for (const key of newKeys) this.#byKey[key] = { at: now, head: Number.MAX_SAFE_INTEGER };
    return newKeys;
  }

  /** The sources that have left the settings. */
  keysOtherThan(keys: string[]): string[] {
    return Object.keys(this.#byKey).filter((key) => !keys.includes(key));
  }

  /** Forgets a source. Another name for the same category can take over its starts. */
  remove(key: string, successor?: string): void {
    const start = this.#byKey[key];
    if (start && successor) this.#byKey[successor] = start;
    for (const each of this.#state.likesStarts ?? []) if (each.key === key && successor) each.key = successor;
    delete this.#byKey[key];
  }

  /** Gives the forum's newest post id to the sources that started in this run. */
  recordHead(head: number, runStartedAt: number): void {
    for (const start of this.#allStarts) if (start.at === runStartedAt) start.head = head;
  }
}
