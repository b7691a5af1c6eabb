import { lastingReason } from '../../../lambdas/domain/job/review.ts';
import { isExcluded, snapshotsBetween } from '../ground-truth.ts';
import { EXCLUDED_TAG } from '../scenario.ts';
import type { World } from '../world.ts';
import type { Check, Publication } from './publications.ts';

const writesBefore = ({ recording }: World, { job: id, sentAt }: Publication) =>
  recording.jobWrites.filter(({ job, at }) => job.id === id && at <= sentAt);

/** A post that a person asked for goes out as it was at that time, unless a person has approved it since. */
export const chosen: Check = function* (world, _account, publications) {
  for (const publication of publications) {
    const writes = writesBefore(world, publication);
    const { origin, review } = writes.at(-1)?.job ?? {};
    const request = writes.findLast(({ job, by }) => by.name.startsWith('operator') && job.reason.code === 'requested');
    const { history } = publication;
    if (origin !== 'person' || review?.state === 'approved' || !request || !history) continue;
    const seen = snapshotsBetween(history, request.by.startedAt, request.at);
    if (!seen.some(({ version }) => version === publication.labels[0]?.version))
      yield `Post ${publication.postId} was changed after a person asked for it, and went out unseen.`;
  }
};

/** An excluded post goes out only if a person asked for it, or approved it when the exclusion could not be read. */
export const exclusions: Check = function* (world, _account, publications) {
  for (const publication of publications) {
    const { history } = publication;
    if (!history || !isExcluded(history)) continue;
    // A job that is in review already keeps its reason when the tag can no longer be read.
    const isTagRenamed = history.post.topic.tags.some((tag) => tag.startsWith(EXCLUDED_TAG) && tag !== EXCLUDED_TAG);
    const isAllowed = writesBefore(world, publication).some(
      ({ job: { origin, review } }) =>
        origin === 'person' ||
        (isTagRenamed && lastingReason(review) !== undefined) ||
        (review.state === 'needed' && ['exclusionUnreadable', 'exclusionRemoved'].includes(review.reason.code)),
    );
    if (!isAllowed) yield `Post ${publication.postId} is excluded, and was published.`;
  }
};
