import { allowsPrivate } from '../../../domain/rules/match.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { waitForRateLimit } from '../../../services/discourse/wait-for-rate-limit.ts';
import { type CheckResult, failed, ok } from './finding.ts';

/** `accounts` are the accounts whose rules name the category. */
export async function checkCategory(forum: Forum, name: string, accounts: Account[]): Promise<CheckResult> {
  const categories = await waitForRateLimit(forum.deps.clock, () => forum.categoriesIncluding([]));
  const category = categories.find(name);
  if (!category) return failed(categories.problem(name));
  const title = `"${category.name}" (id ${category.id})`;
  if (!categories.isRestricted(category.id)) return ok(`${title} is not restricted.`);
  return accounts.every(({ rules }) => rules.some((rule) => allowsPrivate(rule, category.id, categories)))
    ? ok(`${title} is restricted, the key can read it, and allowPrivate publishes from it.`)
    : failed(`${title} is restricted, so nothing in it goes out. To publish from it, set allowPrivate on its rule.`);
}
