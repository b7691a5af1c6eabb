import { isForgotten } from '../ledger-restore.ts';
import { actionsOnJobs } from './commands.ts';
import type { Check } from './publications.ts';

/** A post goes out with the caption that `edit` confirmed, and not before the time that `edit` or `publish` confirmed. */
export const operatorEdits: Check = function* (world, account, publications) {
  for (const { post, postId, job: id, sentAt, history } of publications) {
    const all = world.recording.operatorEdits.filter(
      (edit) =>
        edit.accountId === account.id &&
        edit.postId === postId &&
        edit.startedAt <= sentAt &&
        !isForgotten(world, edit.confirmedAt ?? edit.startedAt, sentAt) &&
        edit.startedAt >= (history?.writtenAt ?? 0),
    );
    // A command that crashed may have taken effect too, and two commands can overlap.
    const inForce = (field: 'caption' | 'at') => {
      const edits = all.filter((edit) => edit[field] !== undefined);
      const last = edits.findLast(({ confirmedAt = Number.POSITIVE_INFINITY }) => confirmedAt <= sentAt);
      return last ? edits.filter(({ confirmedAt = sentAt }) => confirmedAt >= last.startedAt) : [];
    };
    const [captions, times] = [inForce('caption'), inForce('at')];
    if (captions.length > 0 && !captions.some(({ caption }) => caption === post.parameters.caption))
      yield `Post ${postId} went out without the operator’s caption.`;

    // `retry` and a new request end the wait for a chosen time.
    const isReleased = actionsOnJobs(world).some(
      ({ job, kind, at }) =>
        job.id === id &&
        (kind === 'retry' || kind === 'publish') &&
        job.edits?.at === undefined &&
        at > (times[0]?.startedAt ?? 0),
    );
    if (times.length > 0 && !isReleased && times.every(({ at = 0 }) => sentAt < at))
      yield `Post ${postId} went out before the operator’s time.`;
  }
};
