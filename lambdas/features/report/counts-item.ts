import * as z from 'zod';
import type { ItemKind } from '../../services/ledger/item-store.ts';

/** The forum and Instagram give only present totals. So the bridge reads them each day, and keeps each month's change. */

/** The times of a month's first and last reading. */
const span = { from: z.number(), until: z.number() };

const countsSchema = z.object({
  version: z.number(),
  accountId: z.string(),
  /** The link page's totals at the last reading. `clicks` is by the address of each link. */
  page: z
    .object({ at: z.number(), topicId: z.number(), views: z.number(), clicks: z.record(z.string(), z.number()) })
    .optional(),
  /** By month, such as 2026-11. `taps` is missing until the forum has given a count for some link. */
  visits: z.record(z.string(), z.object({ ...span, views: z.number(), taps: z.number().optional() })),
  followers: z.record(z.string(), z.object({ ...span, first: z.number(), last: z.number() })),
});

export type Counts = z.infer<typeof countsSchema>;

export const COUNTS_ITEM: ItemKind<Counts> = {
  prefix: 'counts#',
  schema: countsSchema,
  idOf: ({ accountId }) => accountId,
};
