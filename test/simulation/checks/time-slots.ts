import type { Account } from '../../../lambdas/domain/settings/schema.ts';
import { SECOND } from '../../../lambdas/domain/time.ts';
import { type TrueTimeSlot, timeSlotsOf } from '../time-slot-times.ts';
import type { World } from '../world.ts';
import type { Check, Publication } from './publications.ts';

/** A time slot is taken after the last privacy check, so at most this long before the call. */
const CLAIM_TO_CALL = 90 * SECOND;

/** A post needs no time slot if a person chose its time, or asked for it although no rule selects it. */
function needsTimeSlot({ recording }: World, { job: id, sentAt }: Publication): boolean {
  const job = recording.jobWrites.findLast(({ job, at }) => job.id === id && at <= sentAt)?.job;
  return job?.edits?.at === undefined && (job?.origin !== 'person' || job.schedule !== undefined);
}

/** Gives each post the earliest unused time slot that was open when it went out. Returns the posts that are left over. */
export function assignTimeSlots(world: World, account: Account, publications: Publication[]) {
  const [rule] = account.rules;
  const all = rule?.schedule ? timeSlotsOf(rule, world.now()) : [];
  const used = new Set<TrueTimeSlot>();
  const slotOf = new Map<Publication, TrueTimeSlot>();
  const leftOver: { postId: number; open: TrueTimeSlot[]; missed: TrueTimeSlot[] }[] = [];
  for (const each of publications.toSorted((a, b) => a.sentAt - b.sentAt)) {
    if (!rule?.schedule || !needsTimeSlot(world, each)) continue;
    const { postId, sentAt } = each;
    const open = all.filter(({ at, closesAt }) => at <= sentAt && closesAt > sentAt - CLAIM_TO_CALL);
    const free = open.find((timeSlot) => !used.has(timeSlot));
    if (free) slotOf.set(each, free);
    if (free) used.add(free);
    else
      leftOver.push({ postId, open, missed: all.filter((timeSlot) => timeSlot.at <= sentAt && !used.has(timeSlot)) });
  }
  return { used, slotOf, leftOver };
}

/** A time slot takes one post, and a scheduled post goes out in no other way. */
export const timeSlotUse: Check = function* (world, account, publications) {
  for (const { postId, open } of assignTimeSlots(world, account, publications).leftOver) {
    const at = open.at(-1)?.at;
    yield at === undefined
      ? `Post ${postId} went out while no time slot was open.`
      : `Post ${postId} used the time slot of ${new Date(at).toISOString()} again.`;
  }
};

/** After an outage, only a time slot that is still open is made up. */
export const missedTimeSlots: Check = function* (world, account, publications) {
  for (const { postId, missed } of assignTimeSlots(world, account, publications).leftOver) {
    if (missed.length > 0) yield `Post ${postId} made up one of ${missed.length} time slots that had closed.`;
  }
};
