import { isChosenTimePosition } from '../job/queue-position.ts';
import type { Account } from '../settings/schema.ts';
import { DAY } from '../time.ts';
import type { AccountState } from './account-state.ts';
import { closedGate, dailyLimitEndOf } from './gates.ts';
import { planTimeSlots, type QueuedJob } from './time-slot-plan.ts';
import { findSchedule, markUsed, nextFreeTimeSlot, returnTimeSlot, schedulesOf, usedUntil } from './time-slots.ts';

export interface ExpectedTurn {
  /** The earliest time. Polling and Instagram's processing can make the publication later. */
  at: number;
  /** How many jobs are published before this one. For a job with a schedule, only those of its schedule count. */
  jobsAhead: number;
  /** The job waits so that `minGap` is clear before a time slot. */
  yieldsToTimeSlot?: boolean;
}

/** Settings can leave a job no turn at all. The forecast ends after this many steps without a publication. */
const MAX_IDLE_STEPS = 500;

function withPublication(state: AccountState, at: number, countsUntil?: number): AccountState {
  const recent = [...state.recent.filter((each) => each.at > at - DAY), { containerId: '', at, countsUntil }];
  return { ...state, recent, lastPublishedAt: at };
}

function startingState(account: Account, current: AccountState, queue: QueuedJob[], now: number): AccountState {
  let state: AccountState = { ...current, pausedAt: undefined, stop: undefined };
  for (const schedule of schedulesOf(account)) state = markUsed(state, schedule.id, usedUntil(state, schedule));
  if (!current.slot) return state;
  // The job that has the slot is being published now, unless it is back in the queue.
  return queue.some(({ id }) => id === current.slot?.job)
    ? returnTimeSlot(state)
    : withPublication(state, now, current.slot.timeSlot?.countsUntil);
}

/** For each schedule, the next time slot after `now` that one of the jobs may take. */
function nextTimeSlots(account: Account, state: AccountState, jobs: QueuedJob[], now: number): number[] {
  return schedulesOf(account).flatMap((schedule) => {
    const readyAtOf = (job: QueuedJob) =>
      job.schedule?.id === schedule.id ? job.schedule.readyAt : Number.POSITIVE_INFINITY;
    // Mostly the first job is ready, and the rest of a long queue need not be looked at.
    const readyAt = jobs.some((job) => readyAtOf(job) <= now) ? now : soonest(jobs.map(readyAtOf));
    return Number.isFinite(readyAt) ? nextFreeTimeSlot(schedule, state, now, Math.max(readyAt, now + 1)).at : [];
  });
}

const soonest = (times: number[]) => times.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);

/**
 * When each job will be published if the account runs from now on: that is, if any pause or stop ends now.
 * The forecast ends as soon as it has a turn for each of the `wanted` jobs.
 */
export function forecast(
  account: Account,
  current: AccountState,
  queue: QueuedJob[],
  now: number,
  wanted = queue.map(({ id }) => id),
): Map<string, ExpectedTurn> {
  const sorted = queue.toSorted((a, b) => a.position - b.position || (a.id < b.id ? -1 : 1));
  const pending = sorted.filter(({ schedule }) => !schedule);
  const scheduled = sorted.filter(({ schedule }) => findSchedule(account, schedule?.id));
  const scheduledTimers = scheduled.flatMap(({ notBefore }) => (notBefore > now ? notBefore : []));
  const turns = new Map<string, ExpectedTurn>();
  const countsBySchedule = new Map<number, number>();
  const yielding = new Set<string>();
  const queuedIds = new Set([...pending, ...scheduled].map(({ id }) => id));
  const open = new Set(wanted.filter((id) => queuedIds.has(id)));
  let state = startingState(account, current, queue, now);

  for (let time = now, idleSteps = 0; open.size > 0 && Number.isFinite(time) && idleSteps < MAX_IDLE_STEPS; ) {
    const at = closedGate(account, state, time)?.opensAt ?? time;
    const index = pending.findIndex(({ notBefore, holdsTurn }) => notBefore <= at || holdsTurn);
    const first = pending[index];
    const next = first && first.notBefore <= at ? first : undefined;
    const { due, keptClearUntil } = planTimeSlots(account, state, scheduled, at);

    let countsUntil: number | undefined;
    if (next && (isChosenTimePosition(next.position) || (!due[0] && keptClearUntil === undefined))) {
      turns.set(next.id, { at, jobsAhead: turns.size, ...(yielding.has(next.id) && { yieldsToTimeSlot: true }) });
      pending.splice(index, 1);
      open.delete(next.id);
    } else if (due[0]) {
      const { job, scheduleId, timeSlot } = due[0];
      const jobsAhead = countsBySchedule.get(scheduleId) ?? 0;
      turns.set(job.id, { at, jobsAhead });
      countsBySchedule.set(scheduleId, jobsAhead + 1);
      scheduled.splice(scheduled.indexOf(job), 1);
      open.delete(job.id);
      state = markUsed(state, scheduleId, timeSlot.at);
      countsUntil = dailyLimitEndOf(account, { scheduleId, at: timeSlot.at });
    } else {
      if (next) yielding.add(next.id);
      const timers = (first ? pending.slice(0, index + 1) : pending).map(({ notBefore }) => notBefore);
      const times = [
        ...timers,
        ...scheduledTimers,
        ...nextTimeSlots(account, state, scheduled, at),
        next ? (keptClearUntil ?? at) : at,
      ];
      time = soonest(times.filter((each) => each > at));
      idleSteps++;
      continue;
    }
    state = withPublication(state, at, countsUntil);
    [time, idleSteps] = [at, 0];
  }
  return turns;
}
