import type { Item } from '../../lambdas/services/ledger/table.ts';
import { SqliteTable } from '../../server/sqlite/sqlite-table.ts';
import { createModeratedForum } from '../features/conversations/moderated-forum.ts';
import { createHarness, type TestHarness } from '../harness.ts';
import { type Measurement, times } from './measurement.ts';

/** The use cases in this process, on a clock that the benchmark moves. Their work is counted, and not timed. */

export interface Counts {
  /** Items that were read, and requests to an index. */
  reads: number;
  /** What the indexes returned. */
  rows: number;
  writes: number;
  forum: number;
  graph: number;
  /** Includes the sandboxes' share. */
  cpuMs: number;
}

const UNITS = { reads: 'reads', rows: 'index rows', writes: 'writes', forum: 'forum requests', graph: 'Graph calls' };

/** Moves the ledger to SQLite, because the table of the tests reads every item for each query. */
async function countLedger({ table }: TestHarness) {
  const sqlite = new SqliteTable(':memory:', { creates: true });
  const items: Item[] = [];
  for await (const item of table.scan('')) items.push(item);
  sqlite.importItems(items);
  const counts = { reads: 0, rows: 0, writes: 0 };
  const count = <T>(name: keyof typeof counts, result: T, amount = 1) => {
    counts[name] += amount;
    return result;
  };
  return { sqlite, counts, count };
}

/** With `moderators`, the forum has the group `feed`, and the bridge has a key. */
export async function openCounted({ moderators = false, ...options } = {}) {
  const closers = [];
  const all = { ...options, closeLater: (close) => closers.push(close) };
  const site = moderators ? await createModeratedForum(all) : { harness: await createHarness(all) };
  const { harness } = site;
  const { sqlite, counts, count } = await countLedger(harness);
  Object.assign(harness.table, {
    get: (pk) => count('reads', sqlite.get(pk)),
    put: (item) => count('writes', sqlite.put(item)).finally(() => harness.clock.advance(1)),
    count: (range) => count('reads', sqlite.count(range)),
    query: (range, page) => count('reads', sqlite.query(range, page)).then((rows) => count('rows', rows, rows.length)),
    async *scan(prefix, states) {
      for await (const item of sqlite.scan(prefix, states)) yield count('reads', item);
    },
  });

  function totals(): Counts {
    const { user, system } = process.cpuUsage();
    const [forum, graph] = [harness.forum.requests.length, harness.instagram.calls.length];
    return { ...counts, forum, graph, cpuMs: (user + system) / 1000 };
  }

  return {
    ...site,
    sqlite,
    /** What the work costs, divided by `per`. */
    async count(work: () => Promise<unknown>, per = 1): Promise<Counts> {
      const before = totals();
      await work();
      return Object.fromEntries(Object.entries(totals()).map(([name, total]) => [name, (total - before[name]) / per]));
    },
    async close() {
      await Promise.all(closers.map((close) => close()));
      sqlite.close();
    },
  };
}

export type Counted = Awaited<ReturnType<typeof openCounted>>;

const round = (value: number) => `${Number(value.toFixed(1))}`;

/** How much the count that grows most has grown. A count below one counts as one. */
export const growthOf = (results: Counts[], names = Object.keys(UNITS)): number =>
  Math.max(...names.flatMap((name) => results.map((each) => each[name] / Math.max(1, results[0][name]))));

/** `results` are for inputs of rising size. */
export function compareCounts(label: string, results: Counts[], maxGrowth?: number): Measurement {
  const list = (name: string) => results.map((each) => round(each[name])).join(' / ');
  const used = Object.entries(UNITS).filter(([name]) => results.some((each) => each[name] > 0));
  const growth = growthOf(results);
  return {
    label,
    result: `${used.map(([name, unit]) => `${list(name)} ${unit}`).join(', ')}: ${times(growth)}; ${list('cpuMs')} ms of CPU`,
    ...(maxGrowth && { target: `at most ${maxGrowth}×`, meetsTarget: growth <= maxGrowth }),
  };
}
