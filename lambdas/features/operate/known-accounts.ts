import * as z from 'zod';
import type { ItemKind } from '../../services/ledger/item-store.ts';

/** Every account id that the settings have had, with its last name. The functions cannot scan the table to find them. */
const knownAccountsSchema = z.object({ version: z.number(), names: z.record(z.string(), z.string()) });

export type KnownAccounts = z.infer<typeof knownAccountsSchema>;

export const KNOWN_ACCOUNTS_ITEM: ItemKind<KnownAccounts> = {
  prefix: 'accounts',
  schema: knownAccountsSchema,
  idOf: () => '',
};
