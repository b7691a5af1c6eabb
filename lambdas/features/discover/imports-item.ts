import * as z from 'zod';
import type { ItemKind } from '../../services/ledger/item-store.ts';

/** More ids would make the item costly to write. */
export const MAX_IMPORTS = 10_000;

/** The posts that an account's rules match, and that got no job because they look imported. Lowest id first. */
const importsSchema = z.object({ version: z.number(), accountId: z.string(), postIds: z.array(z.number()) });

export type Imports = z.infer<typeof importsSchema>;

export const IMPORTS_ITEM: ItemKind<Imports> = {
  prefix: 'imports#',
  schema: importsSchema,
  idOf: ({ accountId }) => accountId,
};
