import type { Account, Settings } from './schema.ts';

/** The time zone in which moderators type and read the account's times. */
export const timeZoneOf = (settings: Settings, account: Account): string =>
  settings.timeZone ?? account.hours?.timeZone ?? 'UTC';
