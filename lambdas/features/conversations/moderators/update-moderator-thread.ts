import { toBridgeError } from '../../../domain/errors.ts';
import type { Job } from '../../../domain/job/job.ts';
import { noticeOf } from '../../../domain/job/notice.ts';
import { lastWarningNumber } from '../../../domain/job/warning.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import type { PublisherDeps } from '../../../services/deps.ts';
import type { Inbox } from '../../../services/ledger/inbox.ts';
import { changeInbox, listPendingReplies, withoutReplies } from '../pending-replies.ts';
import type { Thread } from '../thread-item.ts';
import { threadRetryAt } from '../thread-retry.ts';
import { ModeratorThread } from './moderator-thread.ts';

async function recordSuccess(
  deps: PublisherDeps,
  job: Job,
  thread: Thread,
  handled: Inbox['pendingReplies'],
): Promise<void> {
  const { jobs } = deps.ledger;
  const told = thread.told ?? '';
  await jobs.change((await jobs.get(job.id)) ?? job, (current) => {
    // A write would take the job from the worker that has its lease. That worker updates the thread afterwards.
    if (current.leasedUntil !== undefined) return current;
    const alert = (noticeOf(current) ?? told) === told ? undefined : current.alert;
    // A thread that is older than a restored ledger may have told warnings that the ledger does not know.
    const warnedTo = Math.min(thread.warnedTo ?? 0, lastWarningNumber(current)) || undefined;
    const isKnown = current.thread?.told === told && alert === current.alert && warnedTo === current.warnedTo;
    return isKnown ? current : { ...current, thread: { told }, alert, warnedTo };
  });
  await changeInbox(deps, (inbox) => {
    const next = withoutReplies(inbox, handled);
    return inbox.writeProblem?.jobId === job.id ? { ...next, writeProblem: undefined } : next;
  });
}

async function tryAgainLater({ ledger, clock }: PublisherDeps, job: Job, minWait?: number): Promise<void> {
  await ledger.jobs.change((await ledger.jobs.get(job.id)) ?? job, (current) => {
    if (current.leasedUntil !== undefined) return current;
    const since = current.alert?.since ?? clock.now();
    return { ...current, alert: { since, dueAt: threadRetryAt(since, clock.now(), minWait) } };
  });
}

/** Brings a job's thread up to date. After an error it is tried again later, and the job's own work is not affected. */
export async function updateModeratorThread(
  deps: PublisherDeps,
  account: Account,
  group: string,
  job: Job,
): Promise<void> {
  const { clock, telemetry } = deps;
  const pending = await listPendingReplies(deps, job.id, 'moderators');
  try {
    const thread = await ModeratorThread.update(deps, account, group, job);
    await (thread ? recordSuccess(deps, job, thread, pending) : tryAgainLater(deps, job));
  } catch (caught) {
    const error = toBridgeError(caught);
    telemetry.logError(error);
    const writeProblem = { reason: telemetry.redactor.clean(error.message), jobId: job.id, at: clock.now() };
    await tryAgainLater(deps, job, error.detail.retryAfter);
    await changeInbox(deps, (inbox) => ({ ...inbox, writeProblem }));
  }
}
