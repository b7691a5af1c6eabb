import { InvalidStateError, PostChangedError } from './errors.ts';
import { describeReason, type Reason, textReason, withDetails } from './language/reason.ts';
import { SettingsError } from './settings/settings-error.ts';

/** Errors that refuse what a person asked for. Each has an English message, and a reason to say in any language. */

/** The request itself is wrong. The settings know no catalogue, so `SettingsError` cannot hold the reason. */
export class InvalidRequestError extends SettingsError {
  override name = 'InvalidRequestError';

  constructor(readonly reason: Reason) {
    super(describeReason(reason));
  }
}

export const createStateError = (reason: Reason): InvalidStateError =>
  new InvalidStateError(describeReason(reason), reason);

export function createPostChangedError(
  detail: Reason = { code: 'lookAtItAgain' },
  summary: Reason = { code: 'changedSinceShown' },
): PostChangedError {
  const reason = withDetails(summary, detail);
  return new PostChangedError(describeReason(reason), reason, describeReason(summary), summary);
}

/** An error without a reason is told by its English message. */
export const reasonOfError = (error: Error): Reason =>
  ((error instanceof InvalidRequestError || error instanceof InvalidStateError) && error.reason) ||
  textReason(error.message);
