import { releaseSlotAndCount } from '../../domain/account/release-slot.ts';
import { dueAt } from '../../domain/job/due.ts';
import { type Job, publicationOf } from '../../domain/job/job.ts';
import { describeReason } from '../../domain/language/reason.ts';
import { alertGroups } from '../../domain/settings/alert-groups.ts';
import type { Deps } from '../../services/deps.ts';
import { enqueueJob } from '../../services/queue.ts';
import { countChange } from './change-count.ts';

export function logJob({ telemetry, settings }: Deps, job: Job): void {
  const { state } = job.status;
  telemetry.log(state === 'failed' || state === 'held' ? 'error' : 'info', 'job', {
    job: job.id,
    account: settings.accounts.find(({ id }) => id === job.accountId)?.name,
    postId: job.postId,
    state,
    code: job.reason.code,
    reason: describeReason(job.reason),
  });
}

/** A member's message stops their older posts too, when their turn comes. */
const MAX_JOBS_OF_MEMBER = 50;

/** Lists the job under its author, so that a message from the author finds it. Call this before the job is saved. */
export async function listUnderAuthor<J extends Job>({ ledger }: Deps, job: J): Promise<J> {
  const authorId = job.source?.authorId;
  if (authorId === undefined || authorId === job.listedUnder) return job;
  await ledger.changeMember(authorId, (member) => ({
    ...member,
    jobIds: [...new Set([...(member.jobIds ?? []), job.id])].slice(-MAX_JOBS_OF_MEMBER),
  }));
  return { ...job, listedUnder: authorId };
}

/** Writes a job's new state. Throws a `VersionConflictError` if the job was changed since it was read. */
export async function saveJob<J extends Job>(deps: Deps, job: J): Promise<J> {
  const listed = await listUnderAuthor(deps, job);
  const saved = await deps.ledger.jobs.save(
    alertGroups(deps.settings).length > 0 ? listed : { ...listed, alert: undefined },
  );
  logJob(deps, saved);
  // An entry of the history that names a person is a decision.
  if (saved.history.at(-1)?.by) await countChange(deps, saved.accountId);
  return saved;
}

/** Saves a job, and sends it if it is due. The index lags, so the dispatcher would find the job only later. */
export async function saveAndEnqueue<J extends Job>(deps: Deps, job: J): Promise<J> {
  const saved = await saveJob(deps, job);
  if ((dueAt(saved) ?? Number.POSITIVE_INFINITY) <= deps.clock.now())
    await enqueueJob(deps.queue, job.accountId, saved);
  return saved;
}

/**
 * Brings the account up to date with a job as it is stored: counts its publication and frees its slot.
 * Under a lease, the job's worker may be about to write an intent, so the slot stays.
 */
export async function syncAccountWithJob({ ledger, clock }: Deps, job: Job): Promise<void> {
  if (job.leasedUntil !== undefined) return;
  const known = await ledger.account(job.accountId);
  if (releaseSlotAndCount(known, job, clock.now()) === known) return;
  // The post is claimed before the slot is freed, so that the next job cannot mistake this post for its own.
  const mediaId = publicationOf(job)?.mediaId;
  if (mediaId) await ledger.claim(mediaId, job.id);
  await ledger.accounts.change(known, (account) => releaseSlotAndCount(account, job, clock.now()));
}
