import type { Category } from '../forum.ts';
import { normalizeName, unescapeUrl } from '../settings/values.ts';

/** For `a/b/c`, these are `b/c` and `c`. */
const endingsOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1));

/** The forum's categories that the bridge can see. */
export class Categories {
  readonly #byId: Map<number, Category>;
  #byName: Map<string, Category[]> | undefined;

  /** `knownIds` has the category that each name in the rules meant last. */
  constructor(
    readonly all: Category[],
    private readonly knownIds = new Map<string, number | undefined>(),
  ) {
    this.#byId = new Map(all.map((category) => [category.id, category]));
  }

  get(id: number | undefined): Category | undefined {
    return id === undefined ? undefined : this.#byId.get(id);
  }

  /** A category and its ancestors, from the top down. */
  lineage(id: number | undefined): Category[] {
    const category = this.get(id);
    return category ? [...this.lineage(category.parentId), category] : [];
  }

  path(id: number): string {
    return this.lineage(id)
      .map(({ slug }) => normalizeName(unescapeUrl(slug)))
      .join('/');
  }

  /** The categories that a name in the settings could mean. It tries a full path, an id, a slug, then a display name. */
  candidatesFor(name: string): readonly Category[] {
    this.#byName ??= this.#indexByName();
    return this.#byName.get(name) ?? [];
  }

  #indexByName(): Map<string, Category[]> {
    const namings: ((category: Category) => string[])[] = [
      ({ id }) => [this.path(id)],
      ({ id }) => [String(id)],
      ({ id }) => endingsOf(this.path(id)),
      ({ name }) => [normalizeName(name)],
    ];
    const index = new Map<string, Category[]>();
    for (const namesOf of namings) {
      const taken = new Set(index.keys());
      for (const category of this.all) {
        for (const name of namesOf(category))
          if (!taken.has(name)) index.set(name, [...(index.get(name) ?? []), category]);
      }
    }
    return index;
  }

  /** A name that has become unknown or ambiguous still means the category that it meant last. */
  find(name: string): Category | undefined {
    const [first, second] = this.candidatesFor(name);
    return first && !second ? first : this.get(this.knownIds.get(name));
  }

  /** Explains to the admin why `find` returns no category for this name. */
  problem(name: string): string {
    const paths = this.candidatesFor(name).map(({ id }) => this.path(id));
    return paths.length > 0
      ? `The category "${name}" could be ${paths.join(' or ')}. Write one of those in the rule.`
      : `The bridge can see no category "${name}" on the forum. Check its slug. A restricted category needs an API key that can read it.`;
  }

  isRestricted(id: number | undefined): boolean {
    return this.lineage(id).some(({ restricted }) => restricted);
  }

  /** A subcategory inherits its parent's setting. */
  isMuted(id: number): boolean {
    return this.lineage(id).some(({ muted }) => muted);
  }

  isWithin(id: number | undefined, ancestor: Category | undefined): boolean {
    return this.lineage(id).some((category) => category === ancestor);
  }
}
