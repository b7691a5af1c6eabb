import type { Reason } from '../../domain/language/reason.ts';
import type { Categories } from '../../domain/rules/categories.ts';
import { exclusionsOf, type KnownNames, keyOfName, type RuleName } from '../../domain/rules/known-names.ts';
import type { LikeCount } from '../../domain/rules/likes.ts';
import { allowsPrivate, type MatchResult, matchRules } from '../../domain/rules/match.ts';
import { ruleForRequest } from '../../domain/rules/rule-for-request.ts';
import type { Account, Rule } from '../../domain/settings/schema.ts';
import type { Forum } from '../../services/discourse/forum.ts';
import { confirmName } from '../../services/discourse/resolve-names.ts';
import type { VisiblePost } from '../../services/discourse/visibility.ts';

/** The sweeps follow every rule's tag. The publisher only covers the minutes since the last sweep. */
const MAX_CONFIRMED_RULE_TAGS = 5;

/**
 * Who asks for a post. A `request` needs no matching rule, and skips the exclusions.
 * A `suggestion` needs no matching rule either, but the exclusions apply.
 */
export type Selector = 'rules' | 'request' | 'suggestion';

/** Applies today's rules to one post. It asks the forum about the names in the rules where the result depends on them. */
export class RuleSelection {
  readonly #confirmed = new Set<string>();

  constructor(
    private readonly forum: Forum,
    private readonly account: Account,
    private readonly visible: VisiblePost,
    private readonly categories: Categories,
    private readonly names: KnownNames,
    private readonly likes: LikeCount,
  ) {}

  /** Only a rule that allows the post's restricted category applies to a private post. */
  #applies(rule: Rule): boolean {
    return !this.visible.isPrivate || allowsPrivate(rule, this.visible.topic.categoryId, this.categories);
  }

  /** The first rule that selects the post, or the reason why none does. */
  result(): { rule: Rule } | { reason: Reason } {
    const result = this.#match(this.#tags);
    if ('reason' in result) return result;
    const match = result.matches.find(({ rule }) => this.#applies(rule));
    return match ?? { reason: { code: 'noPrivateRule' } };
  }

  /** The rule to compose with. If a person's wish overrules the rules, `overruled` says why they select nothing. */
  ruleFor(selector: Selector): { rule: Rule; overruled?: Reason } | { reason: Reason } {
    const selected = this.result();
    if (!('reason' in selected)) return selected;
    const mayOverrule = selector === 'request' || (selector === 'suggestion' && !this.exclusion());
    const applicable = this.account.rules.filter((each) => this.#applies(each));
    const rule = mayOverrule && ruleForRequest(applicable, this.visible.topic.categoryId, this.categories);
    return rule ? { rule, overruled: selected.reason } : selected;
  }

  /** Why the rules exclude the post, if they do. */
  exclusion(): { reason: Reason } | undefined {
    const result = this.#match(this.#tags);
    return 'reason' in result && result.isExcluded ? result : undefined;
  }

  /** Looks up the exclusions that are new, and the tags that the topic may carry under another name. */
  async resolveNames(): Promise<void> {
    await this.#confirm(exclusionsOf([this.account]).filter((name) => !this.names.get(name)));
    const possible = this.#match(undefined);
    if ('reason' in possible || this.visible.allTags.length === 0) return;
    const current = this.result();
    const rules = possible.matches.map(({ rule }) => rule);
    const earlier = 'rule' in current ? rules.slice(0, rules.indexOf(current.rule)) : rules;
    const missing = [...new Set(earlier.flatMap(({ tags }) => tags))]
      .filter((name) => !this.#tags.includes(name))
      .map((name) => ({ kind: 'tag', name }) as const);
    await this.#confirm(missing.filter((tag, index) => index < MAX_CONFIRMED_RULE_TAGS || !this.names.get(tag)));
  }

  /** Checks that the exclusions still mean what they did. The poller finds out when an unreadable one is back. */
  confirmExclusions(): Promise<void> {
    const mayHaveChanged = (name: RuleName) => name.kind !== 'user' && !this.names.get(name)?.isUnreadable;
    return this.#confirm(exclusionsOf([this.account]).filter(mayHaveChanged));
  }

  get #tags(): string[] {
    return this.names.tagsOf({ tags: this.visible.allTags, tagIds: this.visible.allTagIds });
  }

  #match(tags: string[] | undefined): MatchResult {
    const { post, topic } = this.visible;
    return matchRules(
      this.account,
      { post, categoryId: topic.categoryId, tags, likes: this.likes },
      this.categories,
      this.names,
    );
  }

  async #confirm(names: RuleName[]): Promise<void> {
    for (const name of names.filter((each) => !this.#confirmed.has(keyOfName(each)))) {
      await confirmName(this.forum, this.names, name);
      this.#confirmed.add(keyOfName(name));
    }
  }
}
