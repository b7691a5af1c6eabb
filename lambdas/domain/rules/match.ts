import type { Post } from '../forum.ts';
import type { Reason } from '../language/reason.ts';
import type { Account, Rule, Settings } from '../settings/schema.ts';
import { normalizeName } from '../settings/values.ts';
import type { Categories } from './categories.ts';
import type { KnownNames } from './known-names.ts';
import { findLikesMiss, type LikeCount } from './likes.ts';

export interface Candidate {
  post: Post;
  categoryId: number | undefined;
  /**
   * As `KnownNames.tagsOf` returns them. Undefined until the topic is read.
   * Until then, the topic is assumed to have every rule's tags and no excluded tag.
   */
  tags: string[] | undefined;
  likes: LikeCount;
}

/** A rule that selects a post, with those of the rule's categories and tags that matched. */
export interface Match {
  rule: Rule;
  categories: string[];
  tags: string[];
}

export type MatchResult = { matches: [Match, ...Match[]] } | { reason: Reason; isExcluded?: boolean };

export const usesTags = ({ rules }: Account): boolean =>
  rules.some(({ tags, exclude, whenTagged }) => tags.length + exclude.tags.length > 0 || whenTagged !== undefined);

export const excludedTags = ({ rules }: Account, tags: string[] | undefined): string[] =>
  tags?.filter((name) => rules.some(({ exclude }) => exclude.tags.includes(name))) ?? [];

function exclusionReason(
  account: Account,
  { post, categoryId, tags }: Candidate,
  forumCategories: Categories,
  names: KnownNames,
): Reason | undefined {
  const [tag] = excludedTags(account, tags);
  if (tag) return { code: 'excludedTag', tag };
  const isAuthor = (name: string) =>
    name === normalizeName(post.username) || names.idsOf({ kind: 'user', name }).some((id) => id === post.userId);
  if (account.rules.some(({ exclude }) => exclude.users.some(isAuthor)))
    return { code: 'excludedUser', username: post.username };
  const category = excludedCategory(account, categoryId, forumCategories, names);
  return category ? { code: 'excludedCategory', category } : undefined;
}

/** The name of the exclusion that holds this category, if any does. */
export function excludedCategory(
  { rules }: Account,
  categoryId: number | undefined,
  forumCategories: Categories,
  names: KnownNames,
): string | undefined {
  const lineage = forumCategories.lineage(categoryId);
  const holdsIt = (name: string) =>
    names.idsOf({ kind: 'category', name }).some((id) => id === categoryId || lineage.some((each) => each.id === id)) ||
    forumCategories.candidatesFor(name).some((candidate) => lineage.includes(candidate));
  return rules.flatMap(({ exclude }) => exclude.categories).find(holdsIt);
}

/** Why a rule does not select a post. The rule that has passed the most checks is the closest. */
interface Miss {
  checksPassed: number;
  reason: Reason;
}

const miss = (checksPassed: number, reason: Reason): Miss => ({ checksPassed, reason });

function tryRule(
  account: Account,
  rule: Rule,
  { post, categoryId, tags, likes }: Candidate,
  forumCategories: Categories,
): Match | Miss {
  const categories = rule.categories.filter((name) => forumCategories.isWithin(categoryId, forumCategories.find(name)));
  if (rule.categories.length > 0 && categories.length === 0) {
    return miss(0, {
      code: 'noRuleForCategory',
      category: forumCategories.get(categoryId)?.slug ?? String(categoryId),
    });
  }
  const found = rule.tags.filter((name) => tags?.includes(name) ?? true);
  if (rule.tags.length > 0 && found.length === 0) return miss(1, { code: 'lacksTag', tags: rule.tags.join(' / ') });
  if (rule.posts === 'first' && post.number !== 1) return miss(2, { code: 'isReply' });
  // Whoever adds a tag has seen the topic's first post, but not the replies that come later.
  const minTrustLevel = rule.minTrustLevel ?? (rule.tags.length > 0 && post.number === 1 ? 0 : 1);
  if (!post.staff && post.trustLevel < minTrustLevel) {
    return miss(3, { code: 'lowTrustLevel', level: post.trustLevel, min: minTrustLevel });
  }
  const likesMiss = findLikesMiss(account, rule, post, likes);
  return likesMiss ? miss(4, likesMiss) : { rule, categories, tags: found };
}

/** Returns the account's rules that select the post, in order. If none does, the reason comes from the closest rule. */
export function matchRules(
  account: Account,
  candidate: Candidate,
  forumCategories: Categories,
  names: KnownNames,
): MatchResult {
  if (candidate.post.ineligibleReason)
    return { reason: { code: 'postIs', what: { code: candidate.post.ineligibleReason } } };
  const excluded = exclusionReason(account, candidate, forumCategories, names);
  if (excluded) return { reason: excluded, isExcluded: true };

  const results = account.rules.map((rule) => tryRule(account, rule, candidate, forumCategories));
  const [first, ...rest] = results.filter((result) => 'rule' in result);
  if (first) return { matches: [first, ...rest] };
  const [closest] = results.filter((result) => 'reason' in result).sort((a, b) => b.checksPassed - a.checksPassed);
  return { reason: closest?.reason ?? { code: 'noRule', account: account.name } };
}

/** Describes each category that the rules select and the bridge cannot find. */
export const unknownCategories = ({ rules }: Account, forumCategories: Categories): string[] =>
  rules.flatMap(({ categories }) =>
    categories.flatMap((name) => (forumCategories.find(name) ? [] : forumCategories.problem(name))),
  );

/** Whether any rule of these accounts may publish from a restricted category. Such a rule needs an API key. */
export const anyRuleAllowsPrivate = (accounts: Account[]): boolean =>
  accounts.some(({ rules }) => rules.some((rule) => rule.allowPrivate));

/** `allowPrivate` covers only the categories that the rule names. It does not cover their subcategories. */
export const allowsPrivate = (rule: Rule, categoryId: number | undefined, forumCategories: Categories): boolean =>
  rule.allowPrivate &&
  categoryId !== undefined &&
  rule.categories.some((name) => forumCategories.find(name)?.id === categoryId);

export const anyRuleAsksConsent = ({ accounts }: Settings): boolean =>
  accounts.some(({ rules }) => rules.some((rule) => rule.askConsent));
