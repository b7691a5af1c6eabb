import type { Job } from '../job/job.ts';
import { DAY } from '../time.ts';
import type { AccountState } from './account-state.ts';

/** `status` shows a warning for this long, unless a person acts on the job sooner. */
export const SHOW_WARNING_FOR = 3 * DAY;
/** Instagram goes on showing the old version, so a change of a live post stays in view for longer. */
const SHOW_CHANGE_FOR = 30 * DAY;
const MAX_WARNED_JOBS = 40;

type WarnedJob = NonNullable<AccountState['warnedJobs']>[number];

export const isStillShown = ({ at, isChange }: WarnedJob, now: number): boolean =>
  at > now - (isChange ? SHOW_CHANGE_FOR : SHOW_WARNING_FOR);

/** Returns the same object if the account knows of the job's last warning. */
export function recordWarning(state: AccountState, { id, warnings }: Job, now: number): AccountState {
  const { at = 0, code } = warnings?.at(-1) ?? {};
  const entry = { id, at, ...(code === 'postChanged' && { isChange: true }) };
  const known = (state.warnedJobs ?? []).filter((each) => isStillShown(each, now));
  if (at <= now - SHOW_WARNING_FOR || known.some((each) => each.id === id && each.at >= at)) return state;
  return { ...state, warnedJobs: [...known.filter((each) => each.id !== id), entry].slice(-MAX_WARNED_JOBS) };
}
