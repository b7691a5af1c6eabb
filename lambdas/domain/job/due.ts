import { authorNoticeDueAt } from './consent.ts';
import type { Job } from './job.ts';
import { stepDueAt } from './job.ts';
import { noticeDueAt } from './notice.ts';

/** When a worker should next process the job, for its own next step or to tell the moderators or the author. */
export function dueAt(job: Job): number | undefined {
  if (job.leasedUntil !== undefined) return job.leasedUntil;
  const times = [stepDueAt(job), noticeDueAt(job), authorNoticeDueAt(job), job.deadLinks?.dueAt].filter(
    (time) => time !== undefined,
  );
  return times.length > 0 ? Math.min(...times) : undefined;
}
