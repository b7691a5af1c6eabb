import * as z from 'zod';
import { shortDate } from '../language/format-time.ts';
import { DAY } from '../time.ts';

/** What the ledger knows of an Instagram Login token, which expires 60 days after its last refresh. */
export const tokenRefreshSchema = z.object({
  /** Shows when a person has replaced the token. */
  tokenHash: z.string(),
  /** When the bridge first saw this token. A token that a person has set may be much older. */
  seenAt: z.number(),
  /** Known only for a token that the bridge got by refreshing. */
  expiresAt: z.number().optional(),
  failure: z.object({ since: z.number(), reason: z.string() }).optional(),
});

export type TokenRefreshState = z.infer<typeof tokenRefreshSchema>;

const REFRESH_EVERY = 7 * DAY;
/** Meta refuses to refresh a younger token. */
const MIN_TOKEN_AGE = DAY;
const REPORT_FAILURE_AFTER = 2 * DAY;

/** A token of unknown age may expire soon, so it is refreshed at once. */
export const isRefreshDue = ({ seenAt, expiresAt }: TokenRefreshState, now: number): boolean =>
  expiresAt === undefined || now >= Math.min(seenAt + REFRESH_EVERY, expiresAt - REFRESH_EVERY);

export const mayBeTooYoung = ({ seenAt }: TokenRefreshState, now: number): boolean => now - seenAt < MIN_TOKEN_AGE;

/** Returns a message for the admin once three daily tries have failed. */
export function describeRefreshProblem(
  tokenRefresh: TokenRefreshState | undefined,
  now: number,
  timeZone: string,
): string | undefined {
  if (!tokenRefresh?.failure || now - tokenRefresh.failure.since < REPORT_FAILURE_AFTER) return undefined;
  const { expiresAt, failure } = tokenRefresh;
  const end = expiresAt ? `on ${shortDate(expiresAt, timeZone)}` : '60 days after it was created';
  return `Its token cannot be refreshed, and expires ${end}. ${failure.reason}`;
}
