import { listAllPublications } from '../../../lambdas/domain/job/job.ts';
import { findPublication, isBeyondRecovery } from '../ledger-restore.ts';
import type { Check } from './publications.ts';

/** After the run, `status` counts every job, and the reports list exactly the posts of the feed. */
export const readings: Check = function* (world, account, publications) {
  const { recording } = world;
  const reading = recording.finalReadings.find(({ accountId }) => accountId === account.id);
  if (!reading) return;
  const jobs = [...recording.jobs.values()].filter(({ accountId }) => accountId === account.id).length;
  if (reading.jobCount !== jobs) yield `The status counts ${reading.jobCount} of ${jobs} jobs.`;
  const recorded = [...recording.jobs.values()]
    .flatMap(listAllPublications)
    .map(({ intent }) => findPublication(world, publications, intent));
  const known = publications.filter((each) => recorded.includes(each) || !isBeyondRecovery(world, each, publications));
  const [reported, shown] = [reading.reportedPostIds, known.map(({ postId }) => postId)];
  if (reported.toSorted().join() !== shown.toSorted().join())
    yield `The reports list the posts ${reported}, and the feed shows ${shown}.`;
};
