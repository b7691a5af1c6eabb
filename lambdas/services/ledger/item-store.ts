import * as z from 'zod';
import { VersionConflictError } from '../../domain/errors.ts';
import type { Upgrades } from './format/upgrade.ts';
import { FORMAT, upgradeBody } from './format/upgrade.ts';
import type { Table } from './table.ts';

const MAX_CONFLICTS = 10;

const envelope = z.object({ pk: z.string(), format: z.number(), version: z.number(), body: z.looseObject({}) });

/** How one kind of item is stored. */
export interface ItemKind<T> {
  prefix: string;
  schema: z.ZodType<T>;
  idOf(item: T): string;
  /** Default: the item has had the same fields in every format, apart from optional ones. */
  upgrades?: Upgrades;
  /** Default: the item is in no index. */
  indexKeys?(item: T): Record<string, unknown>;
}

/** Parses an item as the table returns it. The functions cannot scan the table, so each item is upgraded as it is read. */
export function parseItem<T>({ schema, upgrades }: ItemKind<T>, stored: unknown): T {
  const { pk, format, version, body } = envelope.parse(stored);
  if (format > FORMAT) throw new Error(`${pk} was written by a newer release (format ${format}). Upgrade the bridge.`);
  return schema.parse({ ...upgradeBody(body, format, upgrades), version });
}

/** The item as the table holds it. */
export function serializeItem<T extends { version: number }>(kind: ItemKind<T>, item: T) {
  const { version, ...body } = item;
  return { pk: kind.prefix + kind.idOf(item), format: FORMAT, version, body, ...kind.indexKeys?.(item) };
}

/** Reads and writes one kind of item. Every write is conditional on the version that was read. A new item has version 0. */
export class ItemStore<T extends { version: number }> {
  constructor(
    private readonly table: Table,
    private readonly kind: ItemKind<T>,
  ) {}

  async get(id: string): Promise<T | undefined> {
    const stored = await this.table.get(this.kind.prefix + id);
    return stored === undefined ? undefined : parseItem(this.kind, stored);
  }

  /** Returns undefined if another worker wrote first. */
  async trySave<U extends T>(item: U): Promise<U | undefined> {
    const next = { ...item, version: item.version + 1 };
    return (await this.table.put(serializeItem(this.kind, next))) ? next : undefined;
  }

  async save<U extends T>(item: U): Promise<U> {
    const saved = await this.trySave(item);
    if (!saved) throw new VersionConflictError(`${this.#keyOf(item)} was changed meanwhile.`);
    return saved;
  }

  /** Applies a change, and repeats it on a fresh read after a conflict. If `change` returns its input, nothing is written. */
  async change(known: T, change: (item: T) => T): Promise<T> {
    let item = known;
    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      const next = change(item);
      const saved = next === item ? item : await this.trySave(next);
      if (saved) return saved;
      item = (await this.get(this.kind.idOf(known))) ?? known;
    }
    throw new VersionConflictError(`${this.#keyOf(known)} keeps changing.`);
  }

  async *all(states?: readonly string[]): AsyncGenerator<T> {
    for await (const stored of this.table.scan(this.kind.prefix, states)) yield parseItem(this.kind, stored);
  }

  #keyOf(item: T): string {
    return this.kind.prefix + this.kind.idOf(item);
  }
}
