import { expect, it, vi } from 'vitest';
import type { Post } from '../../../lambdas/domain/forum.ts';
import { Categories } from '../../../lambdas/domain/rules/categories.ts';
import { KnownNames } from '../../../lambdas/domain/rules/known-names.ts';
import { matchRules } from '../../../lambdas/domain/rules/match.ts';
import { checkSettings } from '../../../lambdas/domain/settings/load.ts';

const category = (id: number, slug: string, parentId?: number, name = slug) => ({
  id,
  slug,
  name,
  parentId,
  restricted: false,
  muted: false,
});

it.each([
  ['a full path before a slug', 'birds', [2]],
  ['a full path before an id', '2', [6]],
  ['an id', '3', [3]],
  ['the end of a path', 'birds/owls', [4]],
  ['every category with a slug', 'owls', [4, 5]],
  ['a display name', 'our photos', [1]],
  ['nothing for a part of a slug', 'wls', []],
])('finds %s', (_, name, expected) => {
  const categories = new Categories([
    category(1, 'photos', undefined, 'Our Photos'),
    category(2, 'birds'),
    category(3, 'birds', 1),
    category(4, 'owls', 3),
    category(5, 'owls', 1),
    category(6, '2'),
  ]);
  expect(categories.candidatesFor(name).map(({ id }) => id)).toEqual(expected);
});

it('matches a post with the same number of lookups, however many categories the forum has', () => {
  const rules = Array.from({ length: 20 }, (_, index) => ({
    categories: [`c${index + 2}`],
    exclude: { categories: [`unknown${index}`] },
  }));
  const [account] = checkSettings({
    forum: { url: 'https://forum.test' },
    accounts: { main: { id: '1' } },
    rules,
  }).accounts;
  const post = { number: 1, username: 'alice', trustLevel: 1 } as Post;
  const countLookups = (size: number) => {
    const all = Array.from({ length: size }, (_, index) => category(index + 1, `c${index + 1}`, index ? 1 : undefined));
    const categories = new Categories(all);
    const match = () => matchRules(account, { post, categoryId: 5, tags: [] }, categories, new KnownNames());
    match();
    const lookup = vi.spyOn(categories, 'get');
    expect(match()).toMatchObject({ matches: [{ categories: ['c5'] }] });
    return lookup.mock.calls.length;
  };
  expect(countLookups(300)).toBe(countLookups(30));
});
