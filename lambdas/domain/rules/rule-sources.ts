import * as z from 'zod';
import type { Post } from '../forum.ts';
import type { Account } from '../settings/schema.ts';
import { MINUTE } from '../time.ts';
import type { Categories } from './categories.ts';
import type { Candidate, Match } from './match.ts';

/** A category or tag in an account's rules, or the whole forum. Each source has its own start time and its own sweep. */
export interface RuleSource {
  key: string;
  account: Account;
  kind: 'category' | 'tag' | 'forum';
  name: string;
}

export const keyOfSource = (account: Account, kind: RuleSource['kind'], name: string) =>
  `${account.id}:${kind}:${name}`;

export function ruleSourcesOf(accounts: Account[]): RuleSource[] {
  const sources = new Map<string, RuleSource>();
  for (const account of accounts) {
    const add = (kind: RuleSource['kind'], name: string) => {
      const key = keyOfSource(account, kind, name);
      sources.set(key, { key, account, kind, name });
    };
    for (const { categories, tags } of account.rules) {
      for (const name of categories) add('category', name);
      for (const name of tags) add('tag', name);
      if (categories.length + tags.length === 0) add('forum', '');
    }
  }
  return [...sources.values()];
}

/** Whether a topic is in a source. If the topic's tags are unknown, it is assumed to have the tag. */
export function belongsTo(
  { kind, name }: RuleSource,
  { categoryId, tags }: Pick<Candidate, 'categoryId' | 'tags'>,
  forumCategories: Categories,
) {
  if (kind === 'tag') return tags?.includes(name) ?? true;
  return kind === 'forum' || forumCategories.isWithin(categoryId, forumCategories.find(name));
}

/** The forum's clock can differ from ours. A post with an id above the start's head may be dated this much earlier. */
export const FORUM_CLOCK_SKEW = MINUTE;

export const isAfterStart = (post: Pick<Post, 'id' | 'createdAt'>, start: RuleStart | undefined): boolean =>
  start !== undefined && post.createdAt >= start.at - (post.id > start.head ? FORUM_CLOCK_SKEW : 0);

/** Whether the post's id is higher than any that the forum showed at the start. Its date may still be earlier. */
export const arrivedAfterStart: typeof isAfterStart = ({ id }, start) => start !== undefined && id > start.head;

/** Whether the post was written after the start of a matching category, and also after the start of a matching tag. */
export function isAfterRuleStart(
  account: Account,
  match: Match,
  post: Post,
  starts: Record<string, RuleStart>,
  isAfter = isAfterStart,
): boolean {
  const isAfterAnyStart = (kind: RuleSource['kind'], names: string[]) =>
    names.length === 0 || names.some((name) => isAfter(post, starts[keyOfSource(account, kind, name)]));
  return match.categories.length + match.tags.length === 0
    ? isAfterAnyStart('forum', [''])
    : isAfterAnyStart('category', match.categories) && isAfterAnyStart('tag', match.tags);
}

/** When the bridge first saw a source in the settings, and the forum's newest post id at that time. */
export const ruleStartSchema = z.object({ at: z.number(), head: z.number() });

export type RuleStart = z.infer<typeof ruleStartSchema>;

/** Whether a rule with this source's tag takes topics from the category. */
export const coversCategory = (
  { account, name }: RuleSource,
  id: number | undefined,
  categories: Categories,
): boolean =>
  account.rules.some(
    (rule) =>
      rule.tags.includes(name) &&
      (rule.categories.length === 0 || rule.categories.some((each) => categories.isWithin(id, categories.find(each)))),
  );
