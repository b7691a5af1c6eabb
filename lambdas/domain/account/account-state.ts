import * as z from 'zod';
import type { BridgeError } from '../errors.ts';
import type { Job } from '../job/job.ts';
import { type Reason, reasonSchema, textReason } from '../language/reason.ts';
import { causeOfStop } from '../refusals.ts';
import { backoff, HOUR, MINUTE } from '../time.ts';
import { tokenExpirySchema } from './token-expiry.ts';
import { tokenRefreshSchema } from './token-refresh-state.ts';

/** A walk through one of the account's lists of jobs. While it is under way, `after` is the last entry that it took. */
const roundSchema = z.object({
  startedAt: z.number(),
  after: z.object({ pk: z.string(), order: z.number(), version: z.number() }).optional(),
});

/** What the ledger knows of one Instagram account. */
export const accountStateSchema = z.object({
  id: z.string(),
  version: z.number(),
  pausedAt: z.number().optional(),
  /** The last forum commands that paused or resumed the account. */
  commandIds: z.array(z.string()).optional(),
  /** Set after an error of the whole account. After `until`, one job may test whether the account works again. */
  stop: z
    .object({
      /** The error's message, for the admin. */
      reason: z.string(),
      /** What moderators read. Releases 0.1 and 0.2 did not store it. */
      cause: reasonSchema.optional(),
      since: z.number(),
      renewedAt: z.number().optional(),
      until: z.number(),
      badToken: z.boolean(),
      notified: z.boolean().optional(),
    })
    .optional(),
  /** Stops since the last publication. Each lasts longer than the one before. */
  consecutiveStops: z.number(),
  /** Jobs that have had a transient error since the last publication, unless their own post was found to be the cause. */
  failedJobIds: z.array(z.string()),
  /** Set when one of Instagram's own limits is reached, or the inbox is unread. Jobs wait, and the account is not stopped. */
  limited: z.object({ reason: reasonSchema, until: z.number() }).optional(),
  quota: z.object({ used: z.number(), total: z.number(), at: z.number() }).optional(),
  /** The one job that may have an intent, and the lease under which it took the slot. */
  slot: z
    .object({
      job: z.string(),
      lease: z.number(),
      /** The time slot that the job took in the same write. */
      timeSlot: z.object({ scheduleId: z.number(), at: z.number(), countsUntil: z.number().optional() }).optional(),
    })
    .optional(),
  /** For each schedule: the time of its last used time slot, and the recent periods in which time slots went unused. */
  schedules: z
    .array(
      z.object({
        id: z.number(),
        usedUntil: z.number(),
        missed: z.array(z.object({ from: z.number(), to: z.number() })),
      }),
    )
    .optional(),
  lastPublishedAt: z.number().optional(),
  /** Recent periods in which the account published nothing, although its spacing allowed it. */
  idlePeriods: z.array(z.object({ from: z.number(), to: z.number() })).optional(),
  /** The last day's publications. While a media id is unknown, the caption's hash stands in for it. */
  recent: z.array(
    z.object({
      containerId: z.string(),
      at: z.number(),
      /** When the post stops counting towards `dailyLimit`. Default: 24 hours after `at`. */
      countsUntil: z.number().optional(),
      captionHashWithoutMediaId: z.string().optional(),
      /** The hash of the same caption without its `@` signs. Release 0.1 did not store it. */
      bareCaptionHash: z.string().optional(),
    }),
  ),
  /** The jobs that lately got a warning, for `status` and the alarm. */
  warnedJobs: z.array(z.object({ id: z.string(), at: z.number(), isChange: z.boolean().optional() })).optional(),
  /** Counts decisions and publications. A copy outside the ledger shows when the ledger has gone back. */
  changeCount: z.number().optional(),
  /** The last time that the ledger was found to be behind. Until `isHandled`, nothing is published. */
  ledgerRestore: z
    .object({
      noticedAt: z.number(),
      /** The last publication that the ledger knew of then. */
      knownUntil: z.number(),
      /** The jobs from before have been made due, and only their checks are left. */
      areJobsDue: z.boolean().optional(),
      isHandled: z.boolean(),
    })
    .optional(),
  /** When Instagram last refused to show each of these, for lack of a permission. */
  forbidden: z.object({ insights: z.number().optional(), comments: z.number().optional() }).optional(),
  /** When Instagram last counted comments on a post, but listed none. */
  commentsHiddenAt: z.number().optional(),
  /** When the counts of comments are next read. Comments from `tellsFrom` on go to the moderators. */
  commentScan: z.object({ dueAt: z.number(), tellsFrom: z.number().optional() }).optional(),
  /** Set while Meta refuses private replies. */
  linkRefusal: z
    .object({ since: z.number(), retryAt: z.number(), reason: z.string(), isTold: z.boolean().optional() })
    .optional(),
  /** Posts that the bridge has lately deleted by itself. */
  deletions: z.array(z.object({ job: z.string(), at: z.number() })).optional(),
  /** The link-in-bio topic is next checked at `dueAt`. After a new publication, it is checked from `notBefore`. */
  linkPage: z.object({ checkedAt: z.number(), notBefore: z.number(), dueAt: z.number() }).optional(),
  /** When the monthly report is next sent. Without this time, the bridge asks the forum whether it was sent. */
  reportDueAt: z.number().optional(),
  /** The round that checks the live posts which have no due time of their own any more. */
  oldPostsRound: roundSchema.extend({ dueAt: z.number() }).optional(),
  /** The round that compares waiting posts with their approvals. It rests while it finds no work and `changeCount` stays. */
  waitingJobsRound: roundSchema.extend({ mayRest: z.boolean(), changeCount: z.number().optional() }).optional(),
  /** When the weekly message is next sent. */
  weeklyDueAt: z.number().optional(),
  /** When the followers and the link page's counts are next read. */
  countsDueAt: z.number().optional(),
  /** When the token is next checked. */
  checkAt: z.number(),
  tokenRefresh: tokenRefreshSchema.optional(),
  tokenExpiry: tokenExpirySchema.optional(),
});

export type AccountState = z.infer<typeof accountStateSchema>;

export const newAccountState = (id: string): AccountState => ({
  id,
  version: 0,
  consecutiveStops: 0,
  failedJobIds: [],
  recent: [],
  checkAt: 0,
});

/** A worker that stalled must not take the slot back from a later worker of the same job. */
export const mayTakeSlot = ({ slot }: AccountState, job: Job): boolean =>
  !slot || (slot.job === job.id && slot.lease <= job.lease);

export function stopAccount(account: AccountState, error: BridgeError, now: number, random: number): AccountState {
  const { message, detail } = error;
  const consecutiveStops = account.consecutiveStops + 1;
  const badToken = detail.badToken ?? false;
  const wait = Math.max(detail.retryAfter ?? 0, backoff(consecutiveStops, 10 * MINUTE, HOUR, random));
  return {
    ...account,
    consecutiveStops,
    stop: {
      ...account.stop,
      reason: message,
      cause: causeOfStop(error),
      since: account.stop?.since ?? now,
      renewedAt: now,
      until: now + wait,
      badToken,
    },
    // A token is cheap to test, so its replacement is noticed within minutes.
    checkAt: badToken ? now + Math.min(consecutiveStops - 1, 5) * MINUTE : Math.min(account.checkAt, now + wait + HOUR),
  };
}

export const reasonOfStop = ({ cause, reason }: NonNullable<AccountState['stop']>): Reason =>
  cause ? { ...cause, forAdmin: reason } : textReason(reason);

/** When this many jobs have a transient error with no publication between them, an outage is likely. */
const FAILED_JOBS_IN_OUTAGE = 3;

export const hasManyFailedJobs = ({ failedJobIds }: AccountState): boolean =>
  failedJobIds.length >= FAILED_JOBS_IN_OUTAGE;

export const addFailedJob = (account: AccountState, jobId: string): AccountState => ({
  ...account,
  failedJobIds: [...new Set([...account.failedJobIds, jobId])].slice(-FAILED_JOBS_IN_OUTAGE),
});

export const removeFailedJob = (account: AccountState, jobId: string): AccountState =>
  account.failedJobIds.includes(jobId)
    ? { ...account, failedJobIds: account.failedJobIds.filter((id) => id !== jobId) }
    : account;
