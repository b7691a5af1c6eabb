import { dueAt, isIn, type Job, removalOf, STATES } from '../job/job.ts';
import type { Range } from './table.ts';

/** Where a job stands in the two indexes. */

/** Added to a backfill job's due time, so that one ascending read gives new posts first. */
export const BACKFILL = 1e14;

export const publishingLane = (accountId: string): Range => ({ index: 'due', partition: `${accountId}#publishing` });
export const choresLane = (accountId: string): Range => ({ index: 'due', partition: `${accountId}#chores` });

/** A job stands under its state, unless its post should be off Instagram and is not. */
export const SHELVES = [...STATES, 'overstaying'] as const;
export type Shelf = (typeof SHELVES)[number];

export const shelf = (accountId: string, state: Shelf): Range => ({
  index: 'state',
  partition: `${accountId}#${state}`,
});
export const shelfOf = (job: Job): Shelf => (removalOf(job) ? 'overstaying' : job.status.state);

/** A job that needs an approval or a consent first is looked at while the gates are closed, and takes no other's turn. */
export const awaitsGates = (job: Job): boolean =>
  isIn(job, 'waiting') && !job.lacksConsent && !(job.needsReview && !job.approved);

export function indexKeys(job: Job) {
  const due = dueAt(job);
  const offset = job.origin === 'backfill' ? BACKFILL : 0;
  // A lease that runs out is a chore: its job may hold the slot.
  const isGated = awaitsGates(job) && job.leasedUntil === undefined;
  return {
    ...(due !== undefined && {
      lane: (isGated ? publishingLane : choresLane)(job.accountId).partition,
      laneOrder: isGated ? due + offset : due,
    }),
    shelf: shelf(job.accountId, shelfOf(job)).partition,
    shelfOrder: isIn(job, 'waiting') ? job.status.dueAt + offset : (job.history.at(-1)?.at ?? job.selectedAt),
  };
}
