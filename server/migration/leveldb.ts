import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../lambdas/domain/errors.ts';
import { toStorageError } from '../storage-error.ts';
import { ByteReader } from './bytes.ts';
import { readLog, readRecords, readSortedTable, type Write } from './leveldb-files.ts';

/**
 * Reads a LevelDB folder without changing it. LevelDB's own library has no read-only mode: it rewrites the files when
 * it opens them, and drops a damaged part of the log without a word. The tests compare this reader with that library.
 */

const TAG = { comparator: 1, logNumber: 2, compactPointer: 5, deletedFile: 6, newFile: 7 };

/** The manifest says which files are current. A kill can leave others behind, some of them half written. */
function readManifest(file: Buffer): { tables: Set<number>; firstLog: number } {
  const current = { tables: new Set<number>(), firstLog: 0 };
  const refuse = () => {
    throw new Error('the manifest has a wrong checksum');
  };
  for (const record of readRecords(file, refuse)) {
    for (const fields = new ByteReader(record); !fields.isAtEnd; ) {
      const tag = fields.varint();
      // Every field but the comparator starts with a number. For a file, that number is its level.
      const number = tag === TAG.comparator ? 0 : fields.varint();
      if (tag === TAG.logNumber) current.firstLog = number;
      if (tag === TAG.comparator || tag === TAG.compactPointer) fields.sized();
      if (tag === TAG.deletedFile) current.tables.delete(fields.varint());
      if (tag === TAG.newFile) {
        const [table] = [fields.varint(), fields.varint(), fields.sized(), fields.sized()];
        current.tables.add(table);
      }
    }
  }
  return current;
}

function* readWrites(folder: string, onDamage: () => void): Generator<Write> {
  const read = (name: string) => readFileSync(join(folder, name));
  const names = readdirSync(folder);
  // A kill during the first start can leave a folder that never held data.
  if (!names.some((name) => /^CURRENT$|\.(?:log|ldb)$/.test(name))) return;
  const { tables, firstLog } = readManifest(read(read('CURRENT').toString().trim()));
  for (const table of tables) yield* readSortedTable(read(`${String(table).padStart(6, '0')}.ldb`));
  for (const name of names) {
    if (name.endsWith('.log') && Number.parseInt(name, 10) >= firstLog) yield* readLog(read(name), onDamage);
  }
}

/** Returns the latest value of each key that starts with `prefix`. */
export function readLevelDb(folder: string, prefix: string): { values: Map<string, Buffer>; damagedRecords: number } {
  const sequences = new Map<string, bigint>();
  const values = new Map<string, Buffer>();
  let damagedRecords = 0;
  try {
    for (const write of readWrites(folder, () => damagedRecords++)) {
      const key = write.key.toString();
      if (!key.startsWith(prefix) || write.sequence < (sequences.get(key) ?? 0n)) continue;
      sequences.set(key, write.sequence);
      if (write.value) values.set(key, write.value);
      else values.delete(key);
    }
  } catch (cause) {
    const explained = toStorageError(folder, cause);
    if (explained !== cause) throw explained;
    const fix = 'Restore the data folder from a backup. Nothing was migrated.';
    throw new Error(`The ledger of release 0.1 in ${folder} is damaged: ${messageOf(cause)}. ${fix}`, { cause });
  }
  return { values, damagedRecords };
}
