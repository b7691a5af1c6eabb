import { raiseDoubt } from '../job/doubt.ts';
import type { Job } from '../job/job.ts';
import { CONSISTENCY_WINDOW } from '../job/publish-transitions.ts';
import { DAY, SECOND } from '../time.ts';
import type { AccountState } from './account-state.ts';

/** Whether a ledger that went back may have forgotten a publication of this post, or a decision about it. */
export const predatesRestore = ({ source, selectedAt }: Job, { ledgerRestore }: AccountState): boolean =>
  ledgerRestore !== undefined && (source?.createdAt ?? selectedAt) <= ledgerRestore.noticedAt;

/** A post that went out just before the restore may be missing from Instagram's list until then. */
export const listIsCompleteAt = (restoreNoticedAt: number): number => restoreNoticedAt + CONSISTENCY_WINDOW;

/** A person who asks for a post after the restore has made a new decision. */
export function needsReviewAfterRestore(job: Job, state: AccountState): boolean {
  const noticedAt = state.ledgerRestore?.noticedAt ?? 0;
  const isAskedSince = job.origin === 'person' && job.selectedAt > noticedAt;
  return predatesRestore(job, state) && !isAskedSince && job.reviewedForRestoreAt !== noticedAt;
}

export const reviewAfterRestore = (job: Job, { ledgerRestore }: AccountState, now: number): Job =>
  raiseDoubt({ ...job, reviewedForRestoreAt: ledgerRestore?.noticedAt }, { code: 'ledgerRestored' }, now);

/** Counts the posts that the ledger has forgotten towards the gap and the daily limit, and uses up their time slots. */
export function withForgottenPosts(
  state: AccountState,
  posts: { id: string; at: number }[],
  now: number,
): AccountState {
  if (posts.length === 0) return state;
  const lastAt = Math.max(...posts.map(({ at }) => at + SECOND));
  const added = posts
    .filter(({ id, at }) => at > now - DAY && !state.recent.some(({ containerId }) => containerId === id))
    .map(({ id, at }) => ({ containerId: id, at: at + SECOND }));
  return {
    ...state,
    recent: [...state.recent, ...added],
    lastPublishedAt: Math.max(state.lastPublishedAt ?? 0, lastAt),
    schedules: state.schedules?.map((each) => ({ ...each, usedUntil: Math.max(each.usedUntil, lastAt) })),
  };
}
