import type { Account, Settings } from '../settings/schema.ts';
import { DAY, MINUTE } from '../time/clock.ts';
import type { AccountState } from './account-state.ts';

/** The due times of these tasks are in the account's item, which the poller reads anyway. So they cost it no read. */

/** A new publication can take a moment to show in the index. */
const INDEX_LAG = MINUTE / 2;

/** A due time beyond the longest wait was set by a run with a wrong clock, so it counts as due too. */
const isDue = (time: number, now: number, longestWait: number) => time <= now || time > now + longestWait;

export function isLinkPageDue(account: Account, { linkPage, lastPublishedAt = 0 }: AccountState, now: number): boolean {
  if (!account.linkInBio) return false;
  if (!linkPage || isDue(linkPage.dueAt, now, DAY)) return true;
  return linkPage.notBefore <= now && lastPublishedAt > linkPage.checkedAt - INDEX_LAG;
}

export function isReportDue({ moderators }: Settings, state: AccountState, now: number): boolean {
  return (
    moderators !== undefined && state.lastPublishedAt !== undefined && isDue(state.reportDueAt ?? 0, now, 32 * DAY)
  );
}
