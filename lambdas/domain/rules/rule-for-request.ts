import type { Rule } from '../settings/schema.ts';
import type { Categories } from './categories.ts';

/**
 * The rule for a post that a person asked for and that no rule selects. `rules` are those that may apply to it.
 * A request skips the selection, but it must never skip a consent or an approval.
 */
export function ruleForRequest(
  rules: Rule[],
  categoryId: number | undefined,
  categories: Categories,
): Rule | undefined {
  const covering =
    rules.find((rule) => rule.categories.some((name) => categories.isWithin(categoryId, categories.find(name)))) ??
    rules.find((rule) => rule.categories.length === 0);
  if (covering) return covering;
  const [first] = rules;
  return (
    first && {
      ...first,
      needsConsent: rules.some((rule) => rule.needsConsent),
      askConsent: rules.some((rule) => rule.askConsent),
      approval: rules.some((rule) => rule.approval),
    }
  );
}
