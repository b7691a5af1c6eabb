import * as z from 'zod';
import type { Category } from '../../domain/forum.ts';
import { Categories } from '../../domain/rules/categories.ts';
import { MINUTE, SECOND } from '../../domain/time.ts';
import { type ForumClient, NotAccessible } from './client.ts';
import { categoriesResponse, categoryResponse, siteResponse } from './responses.ts';

interface Cached {
  value: Categories;
  at: number;
}

/** The progress of listing a forum that loads categories lazily. A run that uses up its requests continues from it. */
interface Listing {
  found: Map<number, Category>;
  /** Lists that have more pages. The list without a parent holds the top-level categories. */
  lists: { parentId?: number; page: number; seen: Set<number> }[];
  /** Subcategories of which only the id is known. */
  missingIds: Set<number>;
  requests: number;
}

export interface CategoryCache {
  all?: Cached & { lifetime: number };
  /** Only with lazy loading: the categories that the settings name, and those of recent posts. */
  partial?: Cached | undefined;
  listing?: Listing | undefined;
  lazyAt?: number;
}

const LIFETIME = 15 * MINUTE;
/** A list that took many requests is kept for longer, so that listing costs at most 288 requests a day. */
const LIFETIME_PER_REQUEST = 5 * MINUTE;
const JUST_READ = 5 * SECOND;
const MAX_PAGES = 500;
const IDS_PER_REQUEST = 100;
const MAX_PATH_LOOKUPS = 8;

const links = z.array(
  z.object({ id: z.int(), has_children: z.boolean().nullish(), subcategory_ids: z.array(z.int()).nullish() }),
);
const pageResponse = z.intersection(
  categoriesResponse.transform(({ category_list }) => ({ categories: category_list.categories })),
  z
    .object({ category_list: z.object({ categories: links }) })
    .transform((page) => ({ links: page.category_list.categories })),
);
const findResponse = z.intersection(
  siteResponse.transform(({ categories }) => ({ categories: categories ?? [] })),
  z.object({ categories: links }).transform((found) => ({ links: found.categories })),
);
type Batch = z.infer<typeof findResponse>;

const isId = (name: string) => /^\d+$/.test(name);
const idsQuery = (ids: (number | string)[]) => ids.map((id) => `ids[]=${id}`).join('&');
const merge = (known: Categories, more: Category[]) =>
  new Categories([...new Map([...known.all, ...more].map((category) => [category.id, category])).values()]);

/** Only a full path or an id is certain to mean the same category in a part of the list as in the whole list. */
function hasExactly(known: Categories, name: string): boolean {
  const category = known.find(name);
  return category !== undefined && (String(category.id) === name || known.path(category.id) === name);
}

/**
 * Loads and caches the forum's categories. Most forums send them all in /site.json. A forum that loads them lazily
 * sends pages of 20 parents, with only five subcategories of each.
 */
export class CategoryLoader {
  constructor(
    readonly forum: ForumClient,
    readonly cache: CategoryCache,
  ) {}

  /** Every category that the bridge can see. */
  async all(): Promise<Categories> {
    const { all } = this.cache;
    if (all && this.#isFresh(all.at, all.lifetime)) return all.value;
    return (await this.#readSite()) ?? this.#listLazily();
  }

  /** At least the categories that the settings name and those with these ids, each with its ancestors. */
  async including(ids: number[]): Promise<Categories> {
    const { cache } = this;
    const fresh = [cache.all, cache.partial].filter((cached) => this.#isFresh(cached?.at));
    const hit = fresh.find((cached) => ids.every((id) => cached?.value.get(id)));
    if (hit) return hit.value;

    const known = (await this.#readSite()) ?? (await this.#readNamed()) ?? (await this.all());
    const value = await this.#addIds(known, ids);
    for (const cached of [cache.all, cache.partial]) if (cached?.value === known) cached.value = value;
    return value;
  }

  /** Reads the categories again, unless the forum loads them lazily. */
  async refresh(): Promise<void> {
    if (!this.#isFresh(this.cache.all?.at, JUST_READ)) await this.#readSite();
  }

  get #now(): number {
    return this.forum.deps.clock.now();
  }

  get #names(): string[] {
    const rules = this.forum.deps.settings.accounts.flatMap((account) => account.rules);
    return [...new Set(rules.flatMap((rule) => [...rule.categories, ...rule.exclude.categories]))];
  }

  #isFresh(at: number | undefined, lifetime = LIFETIME): boolean {
    return at !== undefined && this.#now - at < lifetime;
  }

  /** Returns undefined if the forum loads categories lazily. */
  async #readSite(): Promise<Categories | undefined> {
    if (this.#isFresh(this.cache.lazyAt)) return undefined;
    const site = await this.forum.get('/site.json', siteResponse, 'bridge');
    if (site instanceof NotAccessible) return undefined;
    if (!site.categories || site.lazy_load_categories) {
      this.cache.lazyAt = this.#now;
      return undefined;
    }
    this.cache.all = { value: new Categories(site.categories), at: this.#now, lifetime: LIFETIME };
    return this.cache.all.value;
  }

  /** Looks up the settings' categories directly. Returns undefined if only the whole list can say what they mean. */
  async #readNamed(): Promise<Categories | undefined> {
    const { all, partial, lazyAt } = this.cache;
    if (lazyAt === undefined) return undefined;
    if (partial && this.#isFresh(partial.at)) return partial.value;
    if (all && this.#isFresh(all.at)) return all.value;
    const earlier = all && this.#isFresh(all.at, all.lifetime) ? all : partial;
    const value = earlier ? await this.#refreshNamed(earlier.value) : await this.#lookUpNamed();
    this.cache.partial = value && { value, at: this.#now };
    return value;
  }

  /** Reads the settings' categories again by their ids. Returns undefined if a name has changed its meaning. */
  async #refreshNamed(earlier: Categories): Promise<Categories | undefined> {
    const names = this.#names;
    const ids = names.flatMap((name) => earlier.candidatesFor(name).map(({ id }) => id));
    const value = await this.#addIds(new Categories([]), ids);
    return names.every((name) => value.find(name)?.id === earlier.find(name)?.id) ? value : undefined;
  }

  async #lookUpNamed(): Promise<Categories | undefined> {
    const names = this.#names;
    if (this.cache.listing || names.filter((name) => !isId(name)).length > MAX_PATH_LOOKUPS) return undefined;
    const value = await this.#addNames(new Categories([]), names);
    return names.every((name) => hasExactly(value, name)) ? value : undefined;
  }

  async #find(query: string): Promise<Batch> {
    const response = await this.forum.get(`/categories/find.json?${query}`, findResponse, 'bridge');
    return response instanceof NotAccessible ? { categories: [], links: [] } : response;
  }

  async #addNames(known: Categories, names: string[]): Promise<Categories> {
    const found: Category[] = [];
    for (const path of names.filter((name) => !isId(name)).slice(0, MAX_PATH_LOOKUPS)) {
      found.push(...(await this.#find(`slug_path=${encodeURIComponent(path)}`)).categories);
    }
    return this.#addIds(merge(known, found), names.filter(isId).map(Number));
  }

  /** Adds the categories that are missing, and then their ancestors. */
  async #addIds(known: Categories, ids: number[]): Promise<Categories> {
    const missing = [...new Set(ids)].filter((id) => !known.get(id));
    const found: Category[] = [];
    for (let from = 0; from < missing.length; from += IDS_PER_REQUEST) {
      found.push(...(await this.#readIds(missing.slice(from, from + IDS_PER_REQUEST))));
    }
    const parentIds = found.flatMap(({ parentId }) => parentId ?? []);
    return found.length > 0 ? this.#addIds(merge(known, found), parentIds) : known;
  }

  /** Every version of Discourse can show one category. Only newer versions can find several at once. */
  async #readIds(ids: number[]): Promise<Category[]> {
    if (ids.length > 1) return (await this.#find(idsQuery(ids))).categories;
    const response = await this.forum.get(`/c/${ids[0]}/show.json`, categoryResponse, 'bridge');
    return response instanceof NotAccessible ? [] : response.category.filter(({ id }) => id === ids[0]);
  }

  async #listLazily(): Promise<Categories> {
    const { cache } = this;
    cache.listing ??= { found: new Map(), lists: [{ page: 1, seen: new Set() }], missingIds: new Set(), requests: 0 };
    const { listing } = cache;
    while (listing.lists.length > 0 || listing.missingIds.size > 0) {
      await (listing.lists.length > 0 ? this.#readPage(listing) : this.#readMissing(listing));
      listing.requests++;
    }
    // Pages are ordered by activity, so a category can move to a page that was already read.
    const listed = new Categories([...listing.found.values()]);
    const unknown = this.#names.filter((name) => listed.candidatesFor(name).length === 0);
    const value = await this.#addNames(listed, unknown);
    cache.all = { value, at: this.#now, lifetime: Math.max(LIFETIME, listing.requests * LIFETIME_PER_REQUEST) };
    cache.listing = undefined;
    cache.partial = undefined;
    return value;
  }

  /** A list ends with the first page that holds nothing new. Some forums ignore `page`, and repeat the first. */
  async #readPage(listing: Listing): Promise<void> {
    const [list] = listing.lists;
    if (!list) return;
    const { parentId, page, seen } = list;
    const parent = parentId === undefined ? '' : `&parent_category_id=${parentId}`;
    const batch = await this.forum.require(
      `/categories.json?include_subcategories=true&page=${page}${parent}`,
      pageResponse,
    );
    // Another caller in this process may have read the same page meanwhile.
    if (listing.lists[0] !== list) return;
    const unseen = batch.links.map(({ id }) => id).filter((id) => !seen.has(id));
    if (unseen.length === 0 || page === MAX_PAGES) listing.lists.shift();
    else listing.lists[0] = { ...list, page: page + 1, seen: new Set([...seen, ...unseen]) };
    addBatch(listing, batch);
  }

  async #readMissing(listing: Listing): Promise<void> {
    const ids = [...listing.missingIds].slice(0, IDS_PER_REQUEST);
    addBatch(listing, await this.#find(idsQuery(ids)));
    for (const id of ids) listing.missingIds.delete(id);
  }
}

function addBatch({ found, lists, missingIds }: Listing, batch: Batch): void {
  for (const { id, has_children, subcategory_ids } of batch.links) {
    for (const child of subcategory_ids ?? []) if (!found.has(child)) missingIds.add(child);
    if (has_children && !subcategory_ids && !found.has(id)) lists.push({ parentId: id, page: 1, seen: new Set() });
  }
  for (const category of batch.categories) {
    found.set(category.id, category);
    missingIds.delete(category.id);
  }
}
