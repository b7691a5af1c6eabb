import { TABLE } from '../../../lambdas/domain/settings/constants.ts';
import { type Entry, type Item, isInStates, type Range, type Table } from '../../../lambdas/services/ledger/table.ts';

interface Stored {
  item: Item;
  json: string;
  /** When the indexes show this version. */
  indexedAt: number;
}

const compare = (a: Pick<Entry, 'pk' | 'order'>, b: Pick<Entry, 'pk' | 'order'>) =>
  a.order - b.order || Number(a.pk > b.pk) - Number(a.pk < b.pk);

export class MemoryTable implements Table {
  /** Every version of each item, oldest first. */
  readonly #versions = new Map<string, Stored[]>();

  constructor(
    private readonly now: () => number,
    private readonly indexLag: () => number = () => 0,
  ) {}

  async get(pk: string): Promise<unknown> {
    const stored = this.#versions.get(pk)?.at(-1);
    return stored && JSON.parse(stored.json);
  }

  async put(item: Item): Promise<boolean> {
    const versions = this.#versions.get(item.pk) ?? [];
    if (item.version !== versions.length + 1) return false;
    versions.push({ item, json: JSON.stringify(item), indexedAt: this.now() + this.indexLag() });
    this.#versions.set(item.pk, versions);
    return true;
  }

  query: Table['query'] = async (range, { limit, descending, after }) => {
    const direction = descending ? -1 : 1;
    return this.#within(range)
      .filter((entry) => !after || direction * compare(entry, after) > 0)
      .sort((a, b) => direction * compare(a, b))
      .slice(0, limit);
  };

  async count(range: Range): Promise<number> {
    return this.#within(range).length;
  }

  async *scan(prefix: string, states?: readonly string[]): AsyncGenerator<unknown> {
    for (const [pk, versions] of [...this.#versions]) {
      if (pk.startsWith(prefix) && isInStates(versions.at(-1)?.item ?? {}, states)) yield this.get(pk);
    }
  }

  /** Takes a backup now, and returns the function that puts it back. */
  backUp(): () => void {
    const copy = [...this.#versions].map(([pk, versions]) => [pk, [...versions]] as const);
    return () => {
      this.#versions.clear();
      for (const [pk, versions] of copy) this.#versions.set(pk, [...versions]);
    };
  }

  /** Every version ever written, as it was stored. */
  history(): string[] {
    return [...this.#versions.values()].flatMap((versions) => versions.map(({ json }) => json));
  }

  #within({ index, partition, from = 0, to = Number.MAX_SAFE_INTEGER }: Range): Entry[] {
    const keys = TABLE.indexes[index];
    const now = this.now();
    const entries: Entry[] = [];
    for (const versions of this.#versions.values()) {
      const item = versions.findLast(({ indexedAt }) => indexedAt <= now)?.item;
      if (item?.[keys.partition] !== partition) continue;
      const order = Number(item[keys.sort]);
      if (order >= from && order <= to) entries.push({ pk: item.pk, version: item.version, order });
    }
    return entries;
  }
}
