import { hashOf } from '../hash.ts';
import { keyOfReason } from '../language/reason.ts';
import { listSmallEdits } from './edits.ts';
import { commentsDueAt } from './follower-comments.ts';
import type { Job } from './job.ts';
import { lastWarningNumber, warningsAfter } from './warning.ts';

/**
 * Hashes what a job's thread should say about it, so that each change is told once.
 * Returns undefined while the news is incomplete: the link of a new publication is only a moment away.
 */
export function noticeOf(job: Job): string | undefined {
  const [ofState, warningNumber] = [noticeOfState(job), lastWarningNumber(job)];
  return warningNumber > 0 ? hashOf(ofState, warningNumber) : ofState;
}

function noticeOfState({ status, reason, review, content, edits, lacksConsent, doubtCount }: Job): string | undefined {
  switch (status.state) {
    case 'review':
      return hashOf(status.state, content?.key, content?.drawingHash, edits?.at, ...(doubtCount ? [doubtCount] : []));
    case 'waiting':
    case 'publishing':
      return hashOf(
        'waiting',
        review.state,
        lacksConsent === true,
        edits?.at,
        edits?.caption,
        edits?.firstComment,
        edits?.slides,
        ...listSmallEdits(edits),
      );
    case 'published': {
      const { publication, followUps, removal } = status;
      if (publication.mediaId && followUps.includes('permalink') && !removal) return undefined;
      return hashOf(
        status.state,
        publication.permalink,
        removal?.deletes,
        removal?.isRefused,
        ...(removal?.withdrawn ?? []),
        ...(publication.notes ?? []).map(keyOfReason),
      );
    }
    default:
      return hashOf(status.state, keyOfReason(reason));
  }
}

/** When the moderators should next be told about the job. Undefined if they know everything. */
export function noticeDueAt(job: Job): number | undefined {
  if (job.alert) return job.alert.dueAt;
  const isUntold = job.thread && (noticeOf(job) ?? job.thread.told) !== job.thread.told;
  const [warning] = warningsAfter(job, job.warnedTo);
  if (warning) return warning.at;
  return isUntold ? (job.history.at(-1)?.at ?? job.selectedAt) : commentsDueAt(job);
}
