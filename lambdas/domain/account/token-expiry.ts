import * as z from 'zod';
import { shortDate } from '../language/format-time.ts';
import { DAY } from '../time.ts';
import { describeRefreshProblem, type TokenRefreshState } from './token-refresh-state.ts';

/** When a token that the bridge does not refresh will expire, as Meta last reported it. */
export const tokenExpirySchema = z.object({ tokenHash: z.string(), at: z.number() });

export type TokenExpiry = z.infer<typeof tokenExpirySchema>;

export interface TokenState {
  tokenRefresh?: TokenRefreshState | undefined;
  tokenExpiry?: TokenExpiry | undefined;
}

/** The token is checked once a day, so this gives at least a week's notice. */
const WARN_BEFORE = 8 * DAY;

export const expiresSoon = (expiry: TokenExpiry | undefined, now: number): expiry is TokenExpiry =>
  expiry !== undefined && expiry.at - now <= WARN_BEFORE;

/** Returns a message for the admin if the token will stop working unless a person acts. */
export function describeTokenProblem(
  { tokenRefresh, tokenExpiry }: TokenState,
  now: number,
  timeZone: string,
): string | undefined {
  if (!expiresSoon(tokenExpiry, now)) return describeRefreshProblem(tokenRefresh, now, timeZone);
  const day = shortDate(tokenExpiry.at, timeZone);
  return `Its token ${tokenExpiry.at > now ? 'expires' : 'expired'} on ${day}. Make a new token, preferably a system user’s that never expires, and set it in place of the old one.`;
}
