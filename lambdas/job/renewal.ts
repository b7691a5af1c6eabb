import * as z from 'zod';
import { DAY } from './clock.ts';

/** What the ledger knows of an Instagram Login token, which dies 60 days after its last refresh. */
export const renewalSchema = z.object({
  /** A one-way fingerprint, by which a replaced token is noticed. */
  print: z.string(),
  /** When the bridge first saw this token. One that a person gave it may be much older. */
  seenAt: z.number(),
  /** Known only for a token that the bridge got by refreshing. */
  expiresAt: z.number().optional(),
  failure: z.object({ since: z.number(), reason: z.string() }).optional(),
});

export type Renewal = z.infer<typeof renewalSchema>;

const REFRESH_EVERY = 7 * DAY;
/** Meta refuses to refresh a younger token. */
const LEAST_AGE = DAY;
const PATIENCE = 2 * DAY;

/** A token of unknown age may be near its end, so it is tried at once. */
export const isRefreshDue = ({ seenAt, expiresAt }: Renewal, now: number): boolean =>
  expiresAt === undefined || now >= Math.min(seenAt + REFRESH_EVERY, expiresAt - REFRESH_EVERY);

export const mayBeTooYoung = ({ seenAt }: Renewal, now: number): boolean => now - seenAt < LEAST_AGE;

/** Words for a person, once three daily tries have failed. */
export function renewalTrouble(renewal: Renewal | undefined, now: number): string | undefined {
  if (!renewal?.failure || now - renewal.failure.since < PATIENCE) return undefined;
  const { expiresAt, failure } = renewal;
  const end = expiresAt ? `on ${new Date(expiresAt).toISOString().slice(0, 10)}` : 'within 60 days of its making';
  return `Its token cannot be refreshed, and expires ${end}. ${failure.reason}`;
}
