import { TABLE } from '../../domain/settings/constants.ts';

export type Item = Record<string, unknown> & { pk: string; version: number };
export type IndexName = keyof typeof TABLE.indexes;

/** A row of an index. Indexes lag, so it may be out of date or name an item that is not there yet. */
export interface Entry {
  pk: string;
  version: number;
  order: number;
}

export interface Range {
  index: IndexName;
  partition: string;
  /** Both inclusive. */
  from?: number;
  to?: number;
}

export interface QueryOptions {
  limit: number;
  descending?: boolean;
  after?: Pick<Entry, 'pk' | 'order'> | undefined;
}

/** The operations that the ledger needs, from DynamoDB or from SQLite. */
export interface Table {
  /** A consistent read. */
  get(pk: string): Promise<unknown>;
  /**
   * Writes the item only if the stored version is one lower, or if it is version 1 and no item exists. Returns whether
   * it wrote.
   */
  put(item: Item): Promise<boolean>;
  query(range: Range, page: QueryOptions): Promise<Entry[]>;
  count(range: Range): Promise<number>;
  /** A consistent read of many items. With `states`, only those whose partition in the state index ends in `#STATE`. */
  scan(prefix: string, states?: readonly string[]): AsyncIterable<unknown>;
}

/** The same table, whose writes go through `put`. */
export const withPut = (table: Table, put: Table['put']): Table => ({
  get: (pk) => table.get(pk),
  put,
  query: (range, page) => table.query(range, page),
  count: (range) => table.count(range),
  scan: (prefix, states) => table.scan(prefix, states),
});

/** The filter of `scan`, for a table that has to read every item anyway. */
export const isInStates = (item: Record<string, unknown>, states: readonly string[] | undefined): boolean =>
  states?.some((state) => String(item[TABLE.indexes.state.partition]).endsWith(`#${state}`)) ?? true;
