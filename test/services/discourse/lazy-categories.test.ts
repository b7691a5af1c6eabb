import { expect, it } from 'vitest';
import { DAY, MINUTE } from '../../../lambdas/domain/time.ts';
import { checkCategory } from '../../../lambdas/features/operate/doctor/categories.ts';
import { Forum } from '../../../lambdas/services/discourse/forum.ts';
import { createHarness, type HarnessOptions, ids } from '../../harness.ts';

/** Adds parents `p0`, `p1` and so on. The last parent has the subcategories `s0` to `s11`. */
async function createLazyForum(parents: number, options: HarnessOptions = {}) {
  const sandboxForum = { lazyLoadCategories: true, anonymousCache: false };
  const harness = await createHarness({ sandboxForum, running: false, ...options });
  for (let n = 0; n < parents; n++) harness.forum.addCategory({ slug: `p${n}` });
  for (let n = 0; n < 12; n++) harness.forum.addCategory({ slug: `s${n}`, parent: `p${parents - 1}` });
  const categoryRequests = () =>
    harness.forum.requests.filter(({ path }) => /^\/(?:categories|site\.|c\/\d)/.test(path));
  return { harness, categoryRequests };
}

it('every category is found, on any page and at any depth', async () => {
  const { harness, categoryRequests } = await createLazyForum(700);
  for (let n = 0; n < 25; n++) harness.forum.addCategory({ slug: `deep${n}`, parent: n < 22 ? 's11' : 's0' });
  const categories = await new Forum(harness.deps).categories();
  const visible = harness.forum.categories.filter(({ restricted }) => !restricted);
  expect(categories.all.map(({ id }) => id).sort((a, b) => a - b)).toEqual(visible.map(({ id }) => id));
  expect(categories.find('p699/s11/deep21')).toBeDefined();
  expect(categoryRequests().length).toBeLessThan(45);
});

it.each(['p249/s11', 's11', 'p249'])('a rule for %s publishes, within a user key’s requests', async (name) => {
  const { harness } = await createLazyForum(250, { rules: [{ categories: [name] }] });
  harness.useKey({ kind: 'user' });
  await harness.minute();
  const post = harness.photoPost({ category: 's11' });
  harness.photoPost({ category: 'p7' });
  for (let run = 0; run < 3; run++) await harness.minute();
  expect(harness.published()).toEqual(ids(post));
});

it('an excluded subcategory is excluded, though the list does not show it', async () => {
  const { harness } = await createLazyForum(1, { rules: [{ categories: ['p0'], exclude: { categories: ['s11'] } }] });
  await harness.minute();
  harness.photoPost({ category: 's11' });
  const post = harness.photoPost({ category: 's10' });
  await harness.minute();
  expect(harness.published()).toEqual(ids(post));
});

it('one post costs a few requests on a forum of any size', async () => {
  const { harness, categoryRequests } = await createLazyForum(2000, { rules: [{ categories: ['p1999'] }] });
  const { id } = harness.forum.category('s11');
  const categories = await new Forum(harness.deps).categories(id);
  expect(categories.isWithin(id, categories.find('p1999'))).toBe(true);
  expect(categoryRequests()).toHaveLength(3);
});

it('a post’s category is read again after 15 minutes, though the whole list is kept for longer', async () => {
  const { harness, categoryRequests } = await createLazyForum(250, { rules: [{ categories: ['s11'] }] });
  const forum = new Forum(harness.deps);
  const { id } = harness.forum.category('s11');
  await forum.categories();
  harness.forum.restrictCategory('s11');
  harness.useKey();
  harness.clock.advance(16 * MINUTE);
  harness.forum.requests.length = 0;
  expect((await forum.categories(id)).isRestricted(id)).toBe(true);
  expect(categoryRequests()).toHaveLength(3);
});

it('a long list is read over several runs, and seldom', async () => {
  const { harness, categoryRequests } = await createLazyForum(500);
  const readWithBudget = (left: number) =>
    new Forum(harness.deps, () => {
      if (left-- === 0) throw new Error('No requests are left.');
    }).categories();
  await expect(readWithBudget(15)).rejects.toThrow('No requests');
  expect((await readWithBudget(15)).find('s11')).toBeDefined();

  harness.forum.requests.length = 0;
  for (let time = 0; time < DAY; time += 5 * MINUTE) {
    harness.clock.advance(5 * MINUTE);
    await new Forum(harness.deps).categories();
  }
  expect(categoryRequests().length).toBeGreaterThan(0);
  expect(categoryRequests().length).toBeLessThanOrEqual(300);
});

it('doctor finds a subcategory, and waits when the forum limits its requests', async () => {
  const { harness } = await createLazyForum(250, { rules: [{ categories: ['s11'] }] });
  harness.forum.rateLimit = 10;
  const clock = {
    random: Math.random,
    now: harness.clock.now,
    sleep: async (ms: number) => harness.clock.advance(ms),
  };
  const forum = new Forum({ ...harness.deps, clock });
  expect(await checkCategory(forum, 's11', harness.deps.settings.accounts)).toMatchObject({ result: 'ok' });
});
