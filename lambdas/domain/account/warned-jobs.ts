import type { Job } from '../job/job.ts';
import { DAY } from '../time.ts';
import type { AccountState } from './account-state.ts';

/** `status` shows a warning for this long, unless a person acts on the job sooner. */
export const SHOW_WARNING_FOR = 3 * DAY;
const MAX_WARNED_JOBS = 20;

/** Returns the same object if the account knows of the job's last warning. */
export function recordWarning(state: AccountState, { id, warnings }: Job, now: number): AccountState {
  const at = warnings?.at(-1)?.at ?? 0;
  const known = (state.warnedJobs ?? []).filter((each) => each.at > now - SHOW_WARNING_FOR);
  if (at <= now - SHOW_WARNING_FOR || known.some((each) => each.id === id && each.at >= at)) return state;
  return { ...state, warnedJobs: [...known.filter((each) => each.id !== id), { id, at }].slice(-MAX_WARNED_JOBS) };
}
