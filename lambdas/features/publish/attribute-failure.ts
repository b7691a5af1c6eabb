import { BridgeError, toBridgeError } from '../../domain/errors.ts';
import type { Job } from '../../domain/job/job.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { PublisherDeps } from '../../services/deps.ts';
import { GraphError, isAmbiguousRefusal, toAccountError } from '../../services/instagram/errors.ts';
import { probeForum, probeInstagram, probeQuota, probeUploads } from './probes.ts';

/** An error, and what it affects. `unknown` means that nothing has been tested. */
export interface AttributedFailure {
  affects: 'thisPost' | 'everyPost' | 'unknown';
  failure: BridgeError;
}

/** Returns what the error affects, if the error itself says so. */
function knownScope(failure: BridgeError): AttributedFailure['affects'] | undefined {
  const { kind, detail } = failure;
  if (kind === 'internal') return 'unknown';
  if (detail.affectsOnlyThisPost) return 'thisPost';
  if (failure instanceof GraphError && detail.retryAfter) return 'everyPost';
  if (failure instanceof GraphError && isAmbiguousRefusal(failure)) return undefined;
  if (kind === 'account' || kind === 'quota' || detail.affectsEveryPost) return 'everyPost';
  // A host that asks for a wait is limiting every request.
  if (detail.retryAfter) return 'everyPost';
  return kind === 'permanent' && !detail.request ? 'thisPost' : undefined;
}

function probe(deps: PublisherDeps, account: Account, job: Job, failure: BridgeError): Promise<void> {
  const { request, maxAttempts } = failure.detail;
  if (request === 'forum') return probeForum(deps, job);
  if (request === 'upload') return probeUploads(deps, account, job, failure.kind);
  // Instagram has fetched and read a video that it refuses, so a test picture would show nothing new.
  return failure instanceof GraphError && maxAttempts ? probeQuota(deps, account) : probeInstagram(deps, account);
}

/** The error of a probe has no post as its cause, so it must not fail one. */
function withoutPost(error: BridgeError, account: Account): BridgeError {
  if (error.kind !== 'permanent') return error;
  return error instanceof GraphError
    ? toAccountError(error, account.name)
    : new BridgeError('account', `No upload of a recent post can be fetched. ${error.message}`, {
        reason: { code: 'forumFails' },
      });
}

/**
 * Finds out whether an error affects one post or every post. If the error does not say, a probe decides.
 * Most transient errors pass at once, so they get a probe only if `isRepeated`.
 */
export async function attributeFailure(
  deps: PublisherDeps,
  account: Account,
  job: Job,
  failure: BridgeError,
  isRepeated: boolean,
): Promise<AttributedFailure> {
  const affects = knownScope(failure);
  const isThrottled = failure instanceof GraphError && failure.detail.retryAfter;
  if (failure.kind === 'transient' && !isRepeated && !isThrottled) return { affects: 'unknown', failure };
  if (affects) return { affects, failure };

  const shared = await probe(deps, account, job, failure).then(() => undefined, toBridgeError);
  if (shared?.kind === 'internal') {
    deps.telemetry.logError(shared);
    return { affects: 'unknown', failure };
  }
  if (shared) return { affects: 'everyPost', failure: withoutPost(shared, account) };
  if (!(failure instanceof GraphError) || failure.kind !== 'account') return { affects: 'thisPost', failure };
  const message = `Instagram refused this post, although the account works: ${failure.info.message}`;
  return { affects: 'thisPost', failure: new BridgeError('transient', message) };
}
