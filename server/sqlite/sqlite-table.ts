import type Database from 'libsql';
import * as z from 'zod';
import { TABLE } from '../../lambdas/domain/settings/constants.ts';
import { SECOND } from '../../lambdas/domain/time.ts';
import type { Entry, Item, QueryOptions, Range, Table } from '../../lambdas/services/ledger/table.ts';
import { StorageError, withStorageErrors } from '../storage-error.ts';
import { openDatabase } from './database.ts';

const SCAN_PAGE = 500;
/** Sorts after every character of a key. */
const LAST_CHARACTER = '\u{10FFFF}';

const COLUMNS = 'version, due_partition, due_order, state_partition, state_order, expires, item';
const VALUES = '?2, ?3, ?4, ?5, ?6, ?7, ?8';
const INSERT = `INSERT INTO items (pk, ${COLUMNS}) VALUES (?1, ${VALUES})`;
const SET = `SET (${COLUMNS}) = (${VALUES})`;

const itemRow = z.object({ pk: z.string(), item: z.string() });
const entryRow = z.object({ pk: z.string(), version: z.number(), order: z.number() });
const totalRow = z.object({ total: z.number() });
const keyValue = z.union([z.string(), z.number()]).nullable().default(null);

type Value = string | number | null;

function toRow(item: Item): Value[] {
  const { due, state } = TABLE.indexes;
  const keys = [due.partition, due.sort, state.partition, state.sort, TABLE.expires];
  return [item.pk, item.version, ...keys.map((name) => keyValue.parse(item[name])), JSON.stringify(item)];
}

const within = ({ index, partition, from = 0, to = Number.MAX_SAFE_INTEGER }: Range) => ({
  rows: `items WHERE ${index}_partition = ? AND ${index}_order BETWEEN ? AND ?`,
  values: [partition, from, to],
});

/** The ledger's table in one SQLite file, which several processes can use at once. Its indexes never lag. */
export class SqliteTable implements Table {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement<[Value[]]>>();

  constructor(
    private readonly path: string,
    options: { creates: boolean },
  ) {
    this.#database = withStorageErrors(path, () => openDatabase(path, options));
  }

  async get(pk: string): Promise<unknown> {
    const [row] = this.#read(itemRow, 'SELECT pk, item FROM items WHERE pk = ?', [pk]);
    return row && JSON.parse(row.item);
  }

  async put(item: Item): Promise<boolean> {
    const sql =
      item.version === 1
        ? `${INSERT} ON CONFLICT DO NOTHING`
        : `UPDATE items ${SET} WHERE pk = ?1 AND version = ?2 - 1`;
    return this.#write(sql, toRow(item)) === 1;
  }

  async query(range: Range, { limit, descending, after }: QueryOptions): Promise<Entry[]> {
    // The range starts at `after`, so that a late page is found as fast as the first.
    const { rows, values } = within({ ...range, ...(after && { [descending ? 'to' : 'from']: after.order }) });
    const order = `${range.index}_order`;
    const [direction, comparison] = descending ? ['DESC', '<'] : ['ASC', '>'];
    const sql = `SELECT pk, version, ${order} AS "order" FROM ${rows}
      ${after ? `AND (${order}, pk) ${comparison} (?, ?)` : ''}
      ORDER BY ${order} ${direction}, pk ${direction} LIMIT ?`;
    return this.#read(entryRow, sql, [...values, ...(after ? [after.order, after.pk] : []), limit]);
  }

  async count(range: Range): Promise<number> {
    const { rows, values } = within(range);
    const isWholeState = range.index === 'state' && range.from === undefined && range.to === undefined;
    const [row] = isWholeState
      ? this.#read(totalRow, 'SELECT total FROM state_counts WHERE state_partition = ?', [range.partition])
      : this.#read(totalRow, `SELECT count(*) AS total FROM ${rows}`, values);
    return row?.total ?? 0;
  }

  async *scan(prefix: string, states?: readonly string[]): AsyncGenerator<unknown> {
    const rows = states ? this.#readStates(prefix, states) : this.#readPages(prefix);
    for (const { item } of rows) yield JSON.parse(item);
  }

  /** Writes all the items or none. An item never replaces a later version of itself, so this can be repeated. */
  importItems(items: Iterable<Item>): void {
    this.#transact(() => {
      const statement = this.#prepare(`${INSERT} ON CONFLICT DO UPDATE ${SET} WHERE version <= ?2`);
      for (const item of items) statement.run(toRow(item));
    });
  }

  /** Does the work of DynamoDB's time to live. */
  deleteExpired(now: number): void {
    this.#write('DELETE FROM items WHERE expires < ?', [now / SECOND]);
  }

  /** Moves the log into the main file, so that a copy of that file alone is complete while nothing runs. */
  close(): void {
    try {
      this.#read(z.unknown(), 'PRAGMA wal_checkpoint(PASSIVE)', []);
    } catch (error) {
      // On a full disk the commits stay in the log, where the next process finds them.
      if (!(error instanceof StorageError)) throw error;
    }
    this.#statements.clear();
    this.#database.close();
  }

  #readStates(prefix: string, states: readonly string[]) {
    const sql = `SELECT pk, item FROM items WHERE state_partition IN
      (SELECT state_partition FROM state_counts, json_each(?) WHERE state_partition GLOB '*#' || value)`;
    return this.#read(itemRow, sql, [JSON.stringify(states)]).filter(({ pk }) => pk.startsWith(prefix));
  }

  *#readPages(prefix: string) {
    const sql = 'SELECT pk, item FROM items WHERE pk >= ?1 AND pk < ?2 AND pk IS NOT ?3 ORDER BY pk LIMIT ?4';
    for (let last: string | null = null; ; ) {
      const values: Value[] = [last ?? prefix, prefix + LAST_CHARACTER, last, SCAN_PAGE];
      const page = this.#read(itemRow, sql, values);
      yield* page;
      if (page.length < SCAN_PAGE) return;
      last = page.at(-1)?.pk ?? null;
    }
  }

  #read<Row>(row: z.ZodType<Row>, sql: string, values: Value[]): Row[] {
    return withStorageErrors(this.path, () => this.#prepare(sql).all(values)).map((each) => row.parse(each));
  }

  /** Returns the number of items that changed. */
  #write(sql: string, values: Value[]): number {
    return this.#transact(() => this.#prepare(sql).run(values).changes);
  }

  /**
   * libsql does not reset a prepared statement that meets another process's lock, and no later write is then committed.
   * So the lock is taken with `exec`, before any prepared statement runs.
   */
  #transact<T>(work: () => T): T {
    return withStorageErrors(this.path, () => {
      this.#database.exec('BEGIN IMMEDIATE');
      try {
        const result = work();
        this.#database.exec('COMMIT');
        return result;
      } finally {
        if (this.#database.inTransaction) this.#database.exec('ROLLBACK');
      }
    });
  }

  #prepare(sql: string): Database.Statement<[Value[]]> {
    const statement = this.#statements.get(sql) ?? this.#database.prepare<[Value[]]>(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
