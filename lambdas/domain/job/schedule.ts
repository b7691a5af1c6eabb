import type { Rule } from '../settings/schema.ts';
import type { Job } from './job.ts';
import type { JobSchedule } from './parts.ts';

export const scheduleFor = ({ schedule }: Rule, readyAt: number): JobSchedule | undefined =>
  schedule && { id: schedule.id, readyAt };

/** The schedule of a job that starts to wait. One that comes from a review or another hold-up is ready only now. */
export function scheduleAfterWait({ schedule, status }: Job, now: number): JobSchedule | undefined {
  const wasReady =
    status.state === 'waiting'
      ? !['consent', 'chosenTime', 'original'].includes(status.waitingFor)
      : status.state === 'publishing';
  return schedule && !wasReady ? { ...schedule, readyAt: Math.max(schedule.readyAt, now) } : schedule;
}
