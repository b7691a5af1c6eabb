import { BridgeError, InvalidStateError, PostChangedError } from './errors.ts';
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

/** An error without a reason is told by its English message. `clean` removes secrets. */
export function reasonOfError(error: Error, clean = (text: string) => text): Reason {
  const message = clean(error.message);
  const isRefusal = error instanceof InvalidRequestError || error instanceof InvalidStateError;
  const reason = error instanceof BridgeError ? error.detail.reason : isRefusal && error.reason;
  if (!reason) return textReason(message);
  const sentence = describeReason(reason);
  if (clean(sentence) !== sentence) return textReason(message);
  return isRefusal || sentence === message ? reason : { ...reason, forAdmin: message };
}

/** Every error that stops an account has a code, if only a general one. */
export const causeOfStop = ({ kind, detail }: BridgeError): Reason =>
  (detail.request ? { code: 'forumFails' } : detail.reason) ?? {
    code: detail.badToken ? 'stopToken' : kind === 'account' ? 'stopSetup' : 'serviceFails',
  };
