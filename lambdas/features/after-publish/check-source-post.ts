import { cancelRemoval, requestRemoval } from '../../domain/job/publish-transitions.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { MINUTE } from '../../domain/time.ts';
import { checkForChanges, followAuthor } from './check-for-changes.ts';
import { commentOnTags } from './comment-on-tags.ts';
import { countDeletion, findReasonNotToDelete } from './deletion-guards.ts';
import { findMissingSource, type MissingSource, readSource } from './missing-source.ts';
import type { PublishedJobContext } from './published-job-context.ts';

/** A post counts as removed only when two checks, at least this far apart, find it missing. */
export const CONFIRM_REMOVAL_AFTER = 10 * MINUTE;

/** If no rule says `delete` any more, posts that were published under such a rule are not deleted either. */
export const allowsDeleting = ({ rules }: Account): boolean => rules.some((rule) => rule.onRemoved === 'delete');

/** Checks a live post's forum post: that it is still there, and that it is as it went out. */
export async function checkSourcePost(context: PublishedJobContext): Promise<void> {
  const { deps, account, job, now } = context;
  const { removal, isKept } = job.status;
  if (removal?.by === 'person') return;
  const source = await readSource(deps, account, job);
  const mayAskToRemove = job.ruleSnapshot?.onRemoved !== 'ignore' && !isKept;
  const missing = mayAskToRemove ? await findMissingSource(deps, job, source) : undefined;
  if (!('reason' in source)) await followAuthor(context, source.post);
  if (missing) return applyOnRemoved(context, missing);

  context.change({ missingSince: undefined });
  if (removal && !removal.withdrawn) context.job = cancelRemoval(context.job, { code: 'backOnForum' }, now);
  if ('reason' in source) return;
  await checkForChanges(context, source, mayAskToRemove);
  await commentOnTags(context, source);
}

/** Acts once two checks have found the post missing. */
async function applyOnRemoved(context: PublishedJobContext, missing: MissingSource): Promise<void> {
  const { account, job, now } = context;
  const { missingSince, wasUnsure, removal } = job.status;
  // A definite result after an unsure result restarts the waiting time.
  const since = missingSince === undefined || (wasUnsure && !missing.isUnsure) ? now : missingSince;
  context.change({ missingSince: since, wasUnsure: missing.isUnsure });
  if ((removal && !removal.withdrawn) || now < since + CONFIRM_REMOVAL_AFTER) return;

  const mayDelete = job.ruleSnapshot?.onRemoved === 'delete' && allowsDeleting(account);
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
