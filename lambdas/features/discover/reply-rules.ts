import type { Account, Settings } from '../../domain/settings/schema.ts';

/** The accounts that have a rule which selects replies. */
export const accountsWithReplies = ({ accounts }: Settings): Account[] =>
  accounts.filter(({ rules }) => rules.some(({ posts }) => posts === 'all'));
