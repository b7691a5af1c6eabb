import { messageOf } from '../../job/setback.ts';

export type Result = 'ok' | 'warning' | 'failed' | 'unchecked';

/** What one check found. Where something is wrong, the message ends with the mend. */
export interface Verdict {
  result: Result;
  message: string;
}

/** The JSON of `doctor`, which only ever grows. */
export interface Finding extends Verdict {
  check: string;
  /** The account, category, tag or setting that it is about. */
  subject: string | null;
}

export const ok = (message: string): Verdict => ({ result: 'ok', message });
export const warning = (message: string): Verdict => ({ result: 'warning', message });
export const failed = (message: string): Verdict => ({ result: 'failed', message });
export const unchecked = (message: string): Verdict => ({ result: 'unchecked', message });

/** One link's fault must not keep the others from being checked. */
export async function find(check: string, subject: string | null, look: () => Promise<Verdict>): Promise<Finding> {
  return { check, subject, ...(await look().catch((error: unknown) => failed(messageOf(error)))) };
}
