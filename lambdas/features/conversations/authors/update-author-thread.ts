import { toBridgeError, VersionConflictError } from '../../../domain/errors.ts';
import { authorNoticeOf } from '../../../domain/job/consent.ts';
import { giveUpAsking } from '../../../domain/job/consent-transitions.ts';
import { isIn, type Job, stepDueAt } from '../../../domain/job/job.ts';
import { startWaiting } from '../../../domain/job/transitions.ts';
import type { Reason } from '../../../domain/language/reason.ts';
import { withDetails } from '../../../domain/language/reason.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { DAY } from '../../../domain/time.ts';
import type { PublisherDeps } from '../../../services/deps.ts';
import { hasCome } from '../../publish/process-job.ts';
import { saveJob } from '../../queue/save-job.ts';
import { listPendingReplies, markRepliesHandled } from '../pending-replies.ts';
import { ThreadLease } from '../thread-lease.ts';
import { threadRetryAt } from '../thread-retry.ts';
import { fetchAuthorWording } from './author-text.ts';
import { AuthorThread } from './author-thread.ts';

const GIVE_UP_AFTER = 2 * DAY;

interface Failure {
  problem: Reason | string;
  minWait?: number | undefined;
  /** The thread could be read, so the error is not one that every post would meet. */
  wasTelling: boolean;
}

/** A job whose thread cannot be read is not published meanwhile, because the thread may hold a no. */
function afterFailure(deps: PublisherDeps, job: Job, { problem, minWait, wasTelling }: Failure): Job {
  const now = deps.clock.now();
  if (!job.consent) return job;
  const failingSince = job.consent.failingSince ?? now;
  const retryAt = threadRetryAt(failingSince, now, minWait);
  const notice = authorNoticeOf(job);
  const givesUp = now - failingSince > GIVE_UP_AFTER && (wasTelling || !isIn(job, 'waiting'));
  const told = givesUp && notice && notice.kind !== 'question' ? notice.id : job.consent.told;
  const next = { ...job, consent: { ...job.consent, failingSince, retryAt, told } };
  const isQuestion = notice?.kind === 'question';
  if (!isIn(next, 'waiting') || !(isQuestion || hasCome(deps, stepDueAt(job))))
    return job.leasedUntil === undefined ? next : job;

  const reason = withDetails({ code: 'questionFailed', username: job.username }, problem);
  if (givesUp) return giveUpAsking(next, 'undeliverable', reason, now);
  return startWaiting(next, { notBefore: retryAt, waitingFor: job.lacksConsent ? 'consent' : 'retry' }, reason, now);
}

/**
 * Reads the answers in the message to a job's author. With `tellsNews`, it then writes what the author does not know yet.
 * Returns the job as it is afterwards.
 */
export async function updateAuthorThread(
  deps: PublisherDeps,
  account: Account,
  job: Job,
  { tellsNews }: { tellsNews: boolean },
): Promise<Job> {
  const { ledger, telemetry } = deps;
  const reload = async () => (await ledger.jobs.get(job.id)) ?? job;
  let wasTelling = false;
  const fail = async (problem: Reason | string, minWait?: number) => {
    const current = await reload();
    const next = afterFailure(deps, current, { problem, minWait, wasTelling });
    return next === current ? current : saveJob(deps, next);
  };
  const pending = await listPendingReplies(deps, job.id, 'author');
  const authorId = job.consent?.userId ?? pending.at(-1)?.authorId ?? job.source?.authorId;
  if (authorId === undefined) return job;
  try {
    const thread = await ThreadLease.hold(deps, job, authorId, async (lease) => {
      const conversation = new AuthorThread(
        deps,
        account,
        lease,
        authorId,
        job,
        await fetchAuthorWording(lease.forum, job),
      );
      await conversation.readAnswers();
      wasTelling = tellsNews;
      if (tellsNews) await conversation.tellNews();
    });
    if (!thread) return await fail({ code: 'threadInUse' });
  } catch (caught) {
    if (caught instanceof VersionConflictError) throw caught;
    const error = toBridgeError(caught);
    telemetry.logError(error);
    return fail(telemetry.redactor.clean(error.message), error.detail.retryAfter);
  }
  await markRepliesHandled(deps, pending);
  return ledger.jobs.change(await reload(), (current) => {
    const { consent, leasedUntil } = current;
    const hasRecovered = consent?.failingSince !== undefined && authorNoticeOf(current)?.kind !== 'question';
    return hasRecovered && isIn(current, 'waiting') && leasedUntil === undefined
      ? { ...current, consent: { ...consent, failingSince: undefined, retryAt: undefined } }
      : current;
  });
}
