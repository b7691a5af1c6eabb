import type { Account, Settings } from '../settings/schema.ts';
import { DAY, HOUR, MINUTE } from '../time.ts';
import type { AccountState } from './account-state.ts';

/** The due times of these tasks are in the account's item, which the poller reads anyway. So they cost it no read. */

/** A new publication can take a moment to show in the index. */
const INDEX_LAG = MINUTE / 2;

export function isLinkPageDue(account: Account, { linkPage, lastPublishedAt = 0 }: AccountState, now: number): boolean {
  if (!account.linkInBio) return false;
  if (!linkPage || linkPage.dueAt <= now) return true;
  return linkPage.notBefore <= now && lastPublishedAt > linkPage.checkedAt - INDEX_LAG;
}

const REPORT_TASKS = ['countsDueAt', 'reportDueAt', 'weeklyDueAt'] as const;

/** Each task is named by the field that holds its due time. */
export type ReportTask = (typeof REPORT_TASKS)[number];

/** The counts come first, so that the monthly report has the last day of its month. */
export function listDueReportTasks({ moderators }: Settings, state: AccountState, now: number): ReportTask[] {
  const hasPublished = state.lastPublishedAt !== undefined;
  const isWanted = {
    countsDueAt: true,
    reportDueAt: moderators !== undefined && hasPublished,
    weeklyDueAt: moderators !== undefined,
  };
  return REPORT_TASKS.filter((task) => isWanted[task] && (state[task] ?? 0) <= now);
}

/** A live post has its own due time for this long. From then on, the round of old posts checks it. */
export const OWN_CHECKS_FOR = 30 * DAY;

export const isOldPostsRoundDue = ({ lastPublishedAt, oldPostsRound }: AccountState, now: number): boolean =>
  lastPublishedAt !== undefined && (oldPostsRound?.dueAt ?? 0) <= now;

/** A round starts hourly. Every approval raises `changeCount`. Releases 0.1 and 0.2 had no such count. */
export function isWaitingJobsRoundDue({ waitingJobsRound: round, changeCount }: AccountState, now: number): boolean {
  if (!round || round.after) return true;
  return round.startedAt + HOUR <= now && (!round.mayRest || round.changeCount !== changeCount);
}

export const sendsLinks = ({ rules }: Account): boolean => rules.some(({ linkOnComment }) => linkOnComment);

/** The first scan records from when comments are new, so it does not wait for a publication. */
export function isCommentScanDue(
  account: Account,
  { commentScan, lastPublishedAt }: AccountState,
  now: number,
): boolean {
  if (!account.comments && !sendsLinks(account)) return false;
  return !commentScan || (lastPublishedAt !== undefined && commentScan.dueAt <= now);
}
export const isReportDue = (settings: Settings, state: AccountState, now: number): boolean =>
  listDueReportTasks(settings, state, now).length > 0;
