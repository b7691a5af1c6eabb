import { JOB_ITEM } from '../lambdas/services/ledger/item-kinds.ts';
import { type Table, withPut } from '../lambdas/services/ledger/table.ts';

/** Notes the id of each job that is written, so that a run can list its changes without reading the whole ledger. */
export const noteWrittenJobs = (table: Table, ids: Set<string>): Table =>
  withPut(table, (item) => {
    if (item.pk.startsWith(JOB_ITEM.prefix)) ids.add(item.pk.slice(JOB_ITEM.prefix.length));
    return table.put(item);
  });
