import {
  followedNamesOf,
  KnownNames,
  type KnownNamesState,
  keyOfName,
  knownNamesSchema,
} from '../../domain/rules/known-names.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { type ItemKind, ItemStore } from './item-store.ts';
import type { Table } from './table.ts';

const KNOWN_NAMES_ITEM: ItemKind<KnownNamesState> = {
  prefix: 'names',
  schema: knownNamesSchema,
  idOf: () => '',
};

/** One item holds the ids of the names in the rules. The poller and the publisher both add to it. */
export class KnownNamesStore extends ItemStore<KnownNamesState> {
  constructor(table: Table) {
    super(table, KNOWN_NAMES_ITEM);
  }

  async state(): Promise<KnownNamesState> {
    return (await this.get('')) ?? { version: 0, names: [], affectedAccountIds: [] };
  }

  /** Rules without tags and exclusions cost no read. */
  async load(accounts: Account[]): Promise<KnownNames> {
    return new KnownNames(followedNamesOf(accounts).length > 0 ? (await this.state()).names : []);
  }

  /** Writes only the names that have changed, so another worker's findings about other names are kept. */
  async saveChanges(names: KnownNames, accounts: Account[]): Promise<void> {
    const changes = names.takeChanges();
    if (changes.length === 0) return;
    const affected = accounts.filter((account) => names.unreadableExclusions(account).length > 0).map(({ id }) => id);
    await this.change(await this.state(), (state) => ({
      ...state,
      names: [...new Map([...state.names, ...changes].map((each) => [keyOfName(each), each])).values()],
      affectedAccountIds: [...new Set([...state.affectedAccountIds, ...affected])],
    }));
  }
}
