import * as z from 'zod';
import type { Tagged } from '../forum.ts';
import type { Account } from '../settings/schema.ts';
import { watchedTagsOf } from './when-tagged.ts';

/** A name in the rules that the bridge follows by id. */
export const ruleNameSchema = z.object({ kind: z.enum(['tag', 'user', 'category']), name: z.string() });

const knownTagSchema = z.object({
  id: z.number(),
  /** The name that the forum showed last. An older forum shows only this on a topic. */
  name: z.string(),
  /** What follows `/tag/` in the path of the tag's list. A translated name does not work there. */
  address: z.string(),
  /** Some topics that had the tag. On an older forum, only they lead to the tag's new name. */
  topicIds: z.array(z.number()),
});

const knownNameSchema = ruleNameSchema.extend({
  /** Empty while the bridge has never seen the name. There are several if a name was freed and then used again. */
  ids: z.array(z.number()),
  /** For a tag, the details of each id. */
  tags: z.array(knownTagSchema).optional(),
  /** The bridge has seen this tag or category before, and cannot find it now. */
  isUnreadable: z.boolean().optional(),
  /** When the poller last checked this exclusion. */
  checkedAt: z.number().optional(),
});

export const knownNamesSchema = z.object({
  version: z.number(),
  names: z.array(knownNameSchema),
  /** The accounts that may have jobs in review because an exclusion could not be read. */
  affectedAccountIds: z.array(z.string()),
});

export type RuleName = z.infer<typeof ruleNameSchema>;
export type KnownTag = z.infer<typeof knownTagSchema>;
export type KnownName = z.infer<typeof knownNameSchema>;
export type KnownNamesState = z.infer<typeof knownNamesSchema>;

export const keyOfName = ({ kind, name }: RuleName): string => `${kind}:${name}`;

const distinct = (names: RuleName[]): RuleName[] => [...new Map(names.map((each) => [keyOfName(each), each])).values()];

export function exclusionsOf(accounts: Account[]): RuleName[] {
  const exclusions = accounts.flatMap(({ rules }) => rules.map(({ exclude }) => exclude));
  return distinct([
    ...exclusions.flatMap(({ categories }) => categories.map((name) => ({ kind: 'category', name }) as const)),
    ...exclusions.flatMap(({ tags }) => tags.map((name) => ({ kind: 'tag', name }) as const)),
    ...exclusions.flatMap(({ users }) => users.map((name) => ({ kind: 'user', name }) as const)),
  ]);
}

/** The exclusions, the tags that select posts, and those of `whenTagged`. */
export function followedNamesOf(accounts: Account[]): RuleName[] {
  const tags = accounts.flatMap(({ rules }) => rules.flatMap((rule) => [...rule.tags, ...watchedTagsOf(rule)]));
  return distinct([...exclusionsOf(accounts), ...tags.map((name) => ({ kind: 'tag', name }) as const)]);
}

export const selectedCategoriesOf = (accounts: Account[]): RuleName[] =>
  distinct(
    accounts
      .flatMap(({ rules }) => rules.flatMap(({ categories }) => categories))
      .map((name) => ({ kind: 'category', name })),
  );

/** What the names in the rules stand for on the forum. */
export class KnownNames {
  readonly #byKey: Map<string, KnownName>;
  readonly #changed = new Map<string, KnownName>();

  constructor(names: KnownName[] = []) {
    this.#byKey = new Map(names.map((each) => [keyOfName(each), each]));
  }

  /** Returns undefined if the name has not been looked up yet. */
  get(name: RuleName): KnownName | undefined {
    return this.#byKey.get(keyOfName(name));
  }

  set(known: KnownName): void {
    this.#byKey.set(keyOfName(known), known);
    this.#changed.set(keyOfName(known), known);
  }

  /** The names that were set since the last call. */
  takeChanges(): KnownName[] {
    const changes = [...this.#changed.values()];
    this.#changed.clear();
    return changes;
  }

  idsOf(name: RuleName): number[] {
    return this.get(name)?.ids ?? [];
  }

  /** The addresses of the tags that a name stands for. The result is never empty. */
  tagAddresses(name: string): string[] {
    const tags = this.get({ kind: 'tag', name })?.tags ?? [];
    return tags.length > 0 ? tags.map(({ address }) => address) : [encodeURIComponent(name)];
  }

  /** A topic's tags, together with the names that the rules use for them. */
  tagsOf({ tags, tagIds }: Tagged): string[] {
    const isOnTopic = ({ id, name }: KnownTag) => (tagIds.length > 0 ? tagIds.includes(id) : tags.includes(name));
    const ruleNames = [...this.#byKey.values()].filter((known) => known.tags?.some(isOnTopic)).map(({ name }) => name);
    return [...new Set([...tags, ...ruleNames])];
  }

  /** While an account has any of these, the bridge cannot tell which of its posts are excluded. */
  unreadableExclusions(account: Account): RuleName[] {
    return exclusionsOf([account]).filter((name) => this.get(name)?.isUnreadable);
  }
}

export const describeUnreadableExclusion = ({ kind, name }: RuleName): string =>
  `The bridge can no longer read the excluded ${kind} "${name}", so new posts go to review. If the ${kind} is hidden, use an API key that can see it. Otherwise correct the rule.`;

const UNKNOWN_HINTS = {
  category: ' A restricted category needs a key that can read it.',
  tag: ' A hidden tag excludes only with a key that can see it.',
  user: ' If the forum hides profiles, the bridge learns who this is from their next post.',
};

export const describeUnknownExclusion = ({ kind, name }: RuleName): string =>
  `The bridge can see no ${kind} "${name}" to exclude, so this may exclude nothing. Check its spelling.${UNKNOWN_HINTS[kind]}`;
