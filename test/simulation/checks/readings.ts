import { publicationOf } from '../../../lambdas/domain/job/job.ts';
import { isBeyondRecovery } from '../ledger-restore.ts';
import type { Check, Publication } from './publications.ts';

/** After the run, `status` counts every job, and the reports list exactly the posts of the feed. */
export const readings: Check = function* (world, account, publications) {
  const { recording } = world;
  const reading = recording.finalReadings.find(({ accountId }) => accountId === account.id);
  if (!reading) return;
  const jobs = [...recording.jobs.values()].filter(({ accountId }) => accountId === account.id).length;
  if (reading.jobCount !== jobs) yield `The status counts ${reading.jobCount} of ${jobs} jobs.`;
  const isRecorded = ({ post }: Publication) =>
    [...recording.jobs.values()].some((job) =>
      [...job.previousPublications, publicationOf(job)].some((each) =>
        [post.id, post.containerId].includes(each?.intent.containerId),
      ),
    );
  const known = publications.filter((each) => isRecorded(each) || !isBeyondRecovery(world, each, publications));
  const [reported, shown] = [reading.reportedPostIds, known.map(({ postId }) => postId)];
  if (reported.toSorted().join() !== shown.toSorted().join())
    yield `The reports list the posts ${reported}, and the feed shows ${shown}.`;
};
