import type { Check } from './publications.ts';

/** After the run, `status` counts every job, and the reports list exactly the posts of the feed. */
export const readings: Check = function* ({ recording, clockJump }, account, publications) {
  const reading = recording.finalReadings.find(({ accountId }) => accountId === account.id);
  if (!reading) return;
  const jobs = [...recording.jobs.values()].filter(({ accountId }) => accountId === account.id).length;
  if (reading.jobCount !== jobs) yield `The status counts ${reading.jobCount} of ${jobs} jobs.`;
  // A post that goes out while the clock is behind has that clock's date in the report.
  if (clockJump && clockJump.offset < 0 && publications.some(({ startedAt }) => startedAt < clockJump.to)) return;
  const [reported, shown] = [reading.reportedPostIds, publications.map(({ postId }) => postId)];
  if (reported.toSorted().join() !== shown.toSorted().join())
    yield `The reports list the posts ${reported}, and the feed shows ${shown}.`;
};
