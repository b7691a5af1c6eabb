import { type RuleStart, ruleSourcesOf } from '../../../domain/rules/rule-sources.ts';
import type { Account, Rule } from '../../../domain/settings/schema.ts';
import type { LikesStart } from './cursor-item.ts';

/**
 * A rule that goes by likes has starts of its own. Its category may have been in the settings for years, and the posts
 * that were liked in that time are history.
 */

/** A rule that drops its tags or its categories selects more than before, so it starts again. */
const kindOf = ({ likes, categories, tags }: Rule): string =>
  [likes?.top ? 'top' : 'min', categories.length > 0 && 'categories', tags.length > 0 && 'tags']
    .filter(Boolean)
    .join(' ');

const entriesOf = (account: Account, rule: Rule) =>
  ruleSourcesOf([{ ...account, rules: [rule] }]).map(({ key }) => ({
    key,
    kind: kindOf(rule),
    min: rule.likes?.min ?? 0,
  }));

/** A lower threshold starts again, because it would select the posts that had stayed below the old one. */
function findStart(
  starts: LikesStart[],
  { key, kind, min }: ReturnType<typeof entriesOf>[number],
): RuleStart | undefined {
  const [earliest] = starts
    .filter((each) => each.key === key && each.kind === kind && each.min <= min)
    .sort((a, b) => a.at - b.at);
  return earliest && { at: earliest.at, head: earliest.head };
}

/** The starts for today's rules. A rule without an earlier start begins now. */
export const syncLikesStarts = (stored: LikesStart[], accounts: Account[], now: number): LikesStart[] =>
  accounts
    .flatMap((account) => account.rules.flatMap((rule) => (rule.likes ? entriesOf(account, rule) : [])))
    .map((entry) => ({ ...entry, ...(findStart(stored, entry) ?? { at: now, head: Number.MAX_SAFE_INTEGER }) }));

/** One rule's starts, by the key of each of its sources. */
export function likesStartsOf(starts: LikesStart[], account: Account, rule: Rule): Record<string, RuleStart> {
  const found = entriesOf(account, rule).flatMap((entry) => {
    const start = findStart(starts, entry);
    return start ? [[entry.key, start] as const] : [];
  });
  return Object.fromEntries(found);
}
