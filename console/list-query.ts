import * as z from 'zod';
import { LIST_STATES } from '../lambdas/services/ledger/index-keys.ts';

const date = z.iso.date().or(z.literal('')).optional();

export const listQuery = z.object({
  tab: z.enum(['attention', 'coming', 'week', 'out', 'left']).optional(),
  account: z.string().optional(),
  /** A later page is of one state, and starts after one job. */
  state: z.enum(LIST_STATES).optional(),
  after: z.string().optional(),
  order: z.coerce.number().optional(),
  week: z.coerce.number().int().min(0).max(520).optional(),
  q: z.string().trim().optional(),
  from: date,
  to: date,
});

export type ListQuery = z.infer<typeof listQuery>;

export const listAddress = (query: ListQuery): string =>
  `/jobs?${new URLSearchParams(Object.entries(query).map(([name, value]): [string, string] => [name, String(value)]))}`;
