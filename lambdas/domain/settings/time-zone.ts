import type { Account, Settings } from './schema.ts';

/** The time zone in which moderators type and read the account's times. Without an account, the first one counts. */
export const timeZoneOf = (settings: Settings, account: Account | undefined = settings.accounts[0]): string =>
  settings.timeZone ?? account?.hours?.timeZone ?? 'UTC';
