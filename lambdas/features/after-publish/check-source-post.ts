import { cancelRemoval, requestRemoval } from '../../domain/job/publish-transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { MINUTE } from '../../domain/time.ts';
import { countDeletion, findReasonNotToDelete } from './deletion-guards.ts';
import { findMissingSource } from './missing-source.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/** A post counts as removed only when two checks, at least this far apart, find it missing. */
export const CONFIRM_REMOVAL_AFTER = 10 * MINUTE;

/** If no rule says `delete` any more, posts that were published under such a rule are not deleted either. */
export const allowsDeleting = ({ rules }: Account): boolean => rules.some((rule) => rule.onRemoved === 'delete');

/** Checks that the forum still shows a published post. If two checks find it missing, applies `onRemoved`. */
export async function checkSourcePost(context: PublishedJobContext): Promise<void> {
  const { deps, account, job, now } = context;
  const { missingSince, wasUnsure, removal, isKept } = job.status;
  const onRemoved = job.ruleSnapshot?.onRemoved ?? 'notify';
  if (onRemoved === 'ignore' || isKept || removal?.by === 'person') return;

  const missing = await findMissingSource(deps, account, job);
  if (!missing) {
    context.change({ missingSince: undefined });
    if (removal) context.job = cancelRemoval(context.job, { code: 'backOnForum' }, now);
    return;
  }
  // A definite result after an unsure result restarts the waiting time.
  const since = missingSince === undefined || (wasUnsure && !missing.isUnsure) ? now : missingSince;
  context.change({ missingSince: since, wasUnsure: missing.isUnsure });
  if (removal || now < since + CONFIRM_REMOVAL_AFTER) return;

  const mayDelete = onRemoved === 'delete' && allowsDeleting(account);
  const reasonNotToDelete = mayDelete ? await findReasonNotToDelete(context, missing) : undefined;
  const deletes = mayDelete && !reasonNotToDelete;
  if (deletes) await countDeletion(context);
  const reason: Reason = {
    code: deletes ? 'deleting' : 'stillLive',
    why: withDetails(missing.reason, reasonNotToDelete),
  };
  context.job = requestRemoval(context.job, { by: 'forum', cause: missing.reason, deletes }, reason, now);
  await context.save();
}
