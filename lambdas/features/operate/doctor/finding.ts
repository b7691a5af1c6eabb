import { messageOf } from '../../../domain/errors.ts';

export type Result = 'ok' | 'warning' | 'failed' | 'unchecked';

/** The result of one check. If something is wrong, the message ends with the fix. */
export interface CheckResult {
  result: Result;
  message: string;
}

/** One entry in the JSON output of `doctor`. Fields may be added, but never removed or renamed. */
export interface Finding extends CheckResult {
  check: string;
  /** The account, category, tag or setting that was checked. */
  subject: string | null;
}

export const ok = (message: string): CheckResult => ({ result: 'ok', message });
export const warning = (message: string): CheckResult => ({ result: 'warning', message });
export const failed = (message: string): CheckResult => ({ result: 'failed', message });
export const unchecked = (message: string): CheckResult => ({ result: 'unchecked', message });

/** Runs one check. An error becomes a failed finding, so that the other checks still run. */
export async function runCheck(
  check: string,
  subject: string | null,
  run: () => Promise<CheckResult>,
): Promise<Finding> {
  return { check, subject, ...(await run().catch((error: unknown) => failed(messageOf(error)))) };
}
