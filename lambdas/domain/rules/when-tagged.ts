import { hashOf } from '../hash.ts';
import type { Account, Rule } from '../settings/schema.ts';
import { normalizeName } from '../settings/values.ts';
import type { Categories } from './categories.ts';

/** A rule's `whenTagged`, as pairs of a tag and its template. */
export const tagCommentsOf = ({ whenTagged = {} }: Rule): [tag: string, template: string][] =>
  Object.entries(whenTagged).map(([tag, template]) => [normalizeName(tag), template]);

export const watchedTagsOf = (rule: Rule): string[] => tagCommentsOf(rule).map(([tag]) => tag);

/** Names a rule by where it selects posts, so that the rule is found again after its other settings have changed. */
export const keyOfRule = ({ categories, tags }: Rule): string => hashOf(categories.toSorted(), tags.toSorted());

/**
 * The rules whose `whenTagged` applies to a live post: the rule under which it went out, or else those that cover its
 * category. The post need not match any more, because a tag such as "sold" often replaces the tag that selected it.
 */
export function findRulesOfLivePost(
  { rules }: Account,
  ruleKey: string | undefined,
  categoryId: number | undefined,
  all: Categories,
): Rule[] {
  const own = rules.filter((rule) => keyOfRule(rule) === ruleKey);
  const covers = ({ categories }: Rule) =>
    categories.length === 0 || categories.some((name) => all.isWithin(categoryId, all.find(name)));
  return own.length > 0 ? own : rules.filter(covers);
}
