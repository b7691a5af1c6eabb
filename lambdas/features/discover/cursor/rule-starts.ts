import {
  arrivedAfterStart,
  FORUM_CLOCK_SKEW,
  isAfterRuleStart,
  type RuleSource,
  type RuleStart,
} from '../../../domain/rules/rule-sources.ts';
import type { Account, Rule } from '../../../domain/settings/schema.ts';
import type { SelectionOptions } from '../evaluate-post.ts';
import type { Cursor, FormerSource, SourceStart } from './cursor-item.ts';
import { likesStartsOf, syncLikesStarts } from './likes-starts.ts';

type State = Pick<Cursor, 'ruleStarts' | 'formerSources' | 'likesStarts'>;

/** Owns the part of the cursor that says when each rule source first appeared in the settings. */
export class RuleStarts {
  readonly #state: State;
  readonly #byKey: Record<string, SourceStart>;

  constructor(state: State) {
    this.#state = state;
    this.#byKey = state.ruleStarts;
  }

  get(key: string): Readonly<SourceStart> | undefined {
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

  syncLikesRules(accounts: Account[], now: number): void {
    this.#state.likesStarts = syncLikesStarts(this.#state.likesStarts ?? [], accounts, now);
    if (this.#state.likesStarts.length === 0) delete this.#state.likesStarts;
  }

  #likesStartsOf(account: Account, rule: Rule): Record<string, RuleStart> {
    return likesStartsOf(this.#state.likesStarts ?? [], account, rule);
  }

  get #allStarts(): RuleStart[] {
    return [...Object.values(this.#byKey), ...(this.#state.likesStarts ?? [])];
  }

  /** Starts the sources that are new in the settings, and forgets the removed ones. Returns the new keys. */
  syncSources(sources: RuleSource[], lastSweptAt: (key: string) => number, now: number): string[] {
    const keys = new Set(sources.map(({ key }) => key));
    const newKeys = [...keys].filter((key) => !this.#byKey[key]);
    for (const key of newKeys) this.#byKey[key] = { at: now, head: Number.MAX_SAFE_INTEGER };

    const formerSources = this.#state.formerSources ?? [];
    for (const [key, start] of Object.entries(this.#byKey)) {
      if (keys.has(key)) continue;
      delete this.#byKey[key];
      if (start.category) formerSources.push({ key, start, lastSweptAt: lastSweptAt(key), replacedAt: now });
      // The removed name was never found. It may have been a mistyped correction, so its replacement gets the same chance.
      else for (const former of formerSources) if (former.replacedAt === start.at) former.replacedAt = now;
    }
    const unresolvedSince = sources.flatMap(({ key, kind }) => {
      const start = this.#byKey[key];
      return kind === 'category' && start && !start.category ? start.at : [];
    });
    this.#state.formerSources = formerSources.filter(({ replacedAt }) => unresolvedSince.includes(replacedAt));
    if (this.#state.formerSources.length === 0) delete this.#state.formerSources;
    return newKeys;
  }

  /** The source that meant this category until the edit of the rules that added `source`. */
  findFormerSource({ key, account }: RuleSource, categoryId: number): FormerSource | undefined {
    return this.#state.formerSources?.find(
      (former) =>
        former.key.startsWith(`${account.id}:`) &&
        former.start.category?.id === categoryId &&
        former.replacedAt === this.#byKey[key]?.at,
    );
  }

  inherit(key: string, { start }: FormerSource): void {
    this.#byKey[key] = structuredClone(start);
  }

  recordCategoryFound(key: string, id: number, position: number): void {
    const start = this.#byKey[key];
    if (start) start.category = { id, position };
  }

  recordCategoryMissing(key: string): void {
    const category = this.#byKey[key]?.category;
    if (category) category.isMissing = true;
  }

  /** Gives the forum's newest post id to the sources that started in this run. */
  recordHead(head: number, runStartedAt: number): void {
    for (const start of this.#allStarts) if (start.at === runStartedAt) start.head = head;
  }

  recordRestore(lastPostId: number): void {
    for (const { category } of Object.values(this.#byKey)) {
      if (category) category.position = Math.min(category.position, lastPostId);
    }
  }
}
