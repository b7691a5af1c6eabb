import type { JobIn } from './job.ts';
import type { NewComment, OutboxEntry } from './outbox.ts';
import { updatePublished } from './publish-transitions.ts';

/** A person's key only guards against a repeat of one command, so the oldest of those are forgotten. */
const MAX_FINISHED_BY_PEOPLE = 30;

export const findInOutbox = ({ status }: JobIn<'published'>, key: string): OutboxEntry | undefined =>
  status.publication.outbox?.find((entry) => entry.key === key);

/**
 * Puts a comment into the publication's outbox, and makes the job due. The caller saves the job.
 * Returns the same job if the publication has had a comment with this key.
 */
export function queueComment(job: JobIn<'published'>, comment: NewComment, now: number): JobIn<'published'> {
  if (findInOutbox(job, comment.key)) return job;
  const { publication, dueAt = now } = job.status;
  const { outbox: known = [] } = publication;
  const forgotten = known.filter(({ by, delivery }) => by && !('dueAt' in delivery)).slice(0, -MAX_FINISHED_BY_PEOPLE);
  const outbox: OutboxEntry[] = [
    ...known.filter((entry) => !forgotten.includes(entry)),
    { ...comment, at: now, delivery: { state: 'pending', dueAt: now } },
  ];
  return updatePublished(job, { publication: { ...publication, outbox }, dueAt: Math.min(dueAt, now) });
}
