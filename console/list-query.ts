import * as z from 'zod';
import { LIST_STATES } from '../lambdas/services/ledger/index-keys.ts';

export const listQuery = z.object({
  tab: z.enum(['attention', 'coming', 'week', 'grid', 'out', 'left']).optional(),
  account: z.string().optional(),
  /** A later page is of one state, and starts after one job. */
  state: z.enum(LIST_STATES).optional(),
  after: z.string().optional(),
  order: z.coerce.number().optional(),
  /** A later page of Coming, whose order is worked out and not stored. The first page is 0. */
  page: z.coerce.number().int().min(0).optional(),
  week: z.coerce.number().int().min(0).max(520).optional(),
  q: z.string().trim().optional(),
  from: z.string().optional(),
  to: z.string().optional(),
});

export type ListQuery = z.infer<typeof listQuery>;

export const listAddress = (query: ListQuery): string =>
  `/jobs?${new URLSearchParams(Object.entries(query).map(([name, value]): [string, string] => [name, String(value)]))}`;
