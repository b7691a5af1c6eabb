import type { Reason } from './language/reason.ts';

/** What went wrong, grouped by what the caller must do about it. The values appear in the log as `class`. */
export type ErrorKind =
  /** Try again later, a limited number of times. */
  | 'transient'
  /** Wait until the quota has room again. This does not count as an attempt. */
  | 'quota'
  /** Stop the account until it works again. */
  | 'account'
  /** Fail now: this content will never be accepted. */
  | 'permanent'
  /** The outcome is unknown, and the post may be live. Check Instagram before doing anything else. */
  | 'doubt'
  /** A programming error in the bridge. It says nothing about the forum, Instagram or AWS. */
  | 'internal';

export interface ErrorDetail {
  /** The shortest wait that the other service asked for, in milliseconds. */
  retryAfter?: number | undefined;
  /** The problem is in this post's own files, so other posts can still go out. */
  affectsOnlyThisPost?: boolean;
  /** No post is the cause, so every post would meet the problem. If neither is set, the publisher finds out. */
  affectsEveryPost?: boolean;
  /** The job fails after this many attempts, if the post is the cause. */
  maxAttempts?: number | undefined;
  /** The request to the forum that failed: one to its API, or one for an upload. */
  request?: 'forum' | 'upload';
  /** The index of the slide that the error is about. */
  slide?: number;
  /** A response was larger than the caller's limit. */
  isTooLarge?: boolean;
  /** The token itself was refused, so any successful call shows that the problem is fixed. */
  badToken?: boolean;
  /** The forum's own words for why it refused a post. */
  forumSays?: string;
  /** What moderators read in place of the error's message, in their own language. */
  reason?: Reason | undefined;
  cause?: unknown;
}

export class BridgeError extends Error {
  override name = 'BridgeError';

  constructor(
    readonly kind: ErrorKind,
    message: string,
    readonly detail: ErrorDetail = {},
  ) {
    super(message, { cause: detail.cause });
  }
}

/** Never empty for an error. When every address of a host fails, Node throws an `AggregateError` with no message. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [];
  return error.message || causes.map(messageOf).join('; ') || ('code' in error ? String(error.code) : error.name);
}

const PROGRAMMING_ERRORS = [TypeError, ReferenceError, RangeError, SyntaxError];

/** Node throws a TypeError for a bad URL. The AWS SDK throws a SyntaxError, with `$response`, for a bad response. */
const isCausedByOutsideData = (error: Error) =>
  ('code' in error && error.code === 'ERR_INVALID_URL') || '$response' in error;

/** Whether the error is a programming error, and not a failure of another service. */
export function isInternalError(error: unknown): boolean {
  if (error instanceof BridgeError) return error.kind === 'internal';
  return (
    error instanceof Error && PROGRAMMING_ERRORS.some((type) => error instanceof type) && !isCausedByOutsideData(error)
  );
}

/** A programming error becomes `internal`. Any other unclassified error, such as one from AWS, is `transient`. */
export function toBridgeError(error: unknown): BridgeError {
  if (error instanceof BridgeError) return error;
  if (!isInternalError(error)) return new BridgeError('transient', messageOf(error), { cause: error });
  return new BridgeError('internal', `The bridge has a bug. Please report it: ${String(error)}`, { cause: error });
}

/** For a caller that handles failures of other services as values. A programming error is thrown again. */
export function toServiceError(error: unknown): BridgeError {
  if (isInternalError(error)) throw error;
  return toBridgeError(error);
}

/** The action that a person asked for is not possible in the current state. */
export class InvalidStateError extends Error {
  override name = 'InvalidStateError';

  /** `reason` is the message as a code. `createStateError` fills in both. */
  constructor(
    message: string,
    readonly reason?: Reason,
  ) {
    super(message);
  }
}

/** The job is not as the person saw it. The job has been brought up to date, so reading it again gives the new version. */
export class PostChangedError extends InvalidStateError {
  override name = 'PostChangedError';

  /** The summary is the message's first sentence. `createPostChangedError` fills in all four. */
  constructor(
    message: string,
    reason: Reason,
    readonly summary: string,
    readonly summaryReason: Reason,
  ) {
    super(message, reason);
  }
}

/** Another worker saved the item first. Any decision that was based on the old version must be made again. */
export class VersionConflictError extends Error {
  override name = 'VersionConflictError';
}

/** For work on a job that another worker may change first. That worker is then responsible for it. */
export function ignoreConflict(error: unknown): void {
  if (!(error instanceof VersionConflictError)) throw error;
}
