import Database from 'libsql';
import * as z from 'zod';
import { SECOND } from '../../lambdas/domain/time.ts';

/** Raise this only together with a migration from every earlier schema. */
const SCHEMA_VERSION = 1;

/** How long a write waits for another process's write. */
const BUSY_TIMEOUT = 10 * SECOND;

const countNew = `
  INSERT INTO state_counts SELECT new.state_partition, 1 WHERE new.state_partition IS NOT NULL
    ON CONFLICT DO UPDATE SET total = total + 1;`;
const uncountOld = 'UPDATE state_counts SET total = total - 1 WHERE state_partition = old.state_partition;';

/** `state_counts` lets `status` count the jobs in each state without reading them. */
const SCHEMA = `
  BEGIN IMMEDIATE;
  CREATE TABLE items (
    pk TEXT NOT NULL PRIMARY KEY,
    version INTEGER NOT NULL,
    due_partition TEXT,
    due_order NUMERIC,
    state_partition TEXT,
    state_order NUMERIC,
    expires NUMERIC,
    item TEXT NOT NULL
  );
  CREATE INDEX by_due ON items (due_partition, due_order, pk, version) WHERE due_partition IS NOT NULL;
  CREATE INDEX by_state ON items (state_partition, state_order, pk, version) WHERE state_partition IS NOT NULL;
  CREATE INDEX by_expiry ON items (expires) WHERE expires IS NOT NULL;
  CREATE TABLE state_counts (state_partition TEXT NOT NULL PRIMARY KEY, total INTEGER NOT NULL);
  CREATE TRIGGER count_inserted AFTER INSERT ON items BEGIN ${countNew} END;
  CREATE TRIGGER count_updated AFTER UPDATE ON items WHEN old.state_partition IS NOT new.state_partition
    BEGIN ${uncountOld} ${countNew} END;
  CREATE TRIGGER count_deleted AFTER DELETE ON items BEGIN ${uncountOld} END;
  PRAGMA user_version = ${SCHEMA_VERSION};
  COMMIT;`;

const versionRow = z.object({ user_version: z.number() });

/** Every commit is on the disk before it returns, so an intent outlasts a power cut. */
export function openDatabase(path: string, { creates }: { creates: boolean }): Database.Database {
  const database = new Database(path, { timeout: BUSY_TIMEOUT });
  const version = versionRow.parse(database.prepare('PRAGMA user_version').get()).user_version;
  if (version > SCHEMA_VERSION) throw new Error(`${path} was written by a newer release. Upgrade the bridge.`);
  if (version === 0 && !creates) throw new Error(`${path} is empty. Restore it from a backup, as docs/server.md says.`);
  // On macOS, only `fullfsync` makes the drive write out its own cache.
  database.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA journal_mode = WAL;');
  if (version === 0) database.exec(SCHEMA);
  return database;
}
