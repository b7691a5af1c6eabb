import type { Job } from '../../domain/job/job.ts';
import { isSamePost } from '../../domain/job/source.ts';
import type { Reason } from '../../domain/language/reason.ts';
import { withDetails } from '../../domain/language/reason.ts';
import { anyRuleAsksConsent } from '../../domain/rules/match.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchConsent } from '../../services/discourse/members.ts';
import { readVisiblePost, type VisiblePost } from '../../services/discourse/visibility.ts';
import { hasRefused } from '../../services/ledger/member.ts';

/** Checks that a published post is still on the forum, and that its author still consents if the rule needs consent. */

export interface MissingSource {
  reason: Reason;
  /** The cause may lie with the forum or the settings, and not with the post. */
  isUnsure: boolean;
}

const CONSENT_WITHDRAWN: MissingSource = { reason: { code: 'consentWithdrawn' }, isUnsure: false };

/** Returns the job's forum post, or why it is missing. Throws on an outage or a bad API key. */
export async function readSource(deps: Deps, account: Account, job: Job): Promise<VisiblePost | MissingSource> {
  const { postId, content } = job;
  const visible = await readVisiblePost(new Forum(deps), account, postId);
  if ('reason' in visible) {
    const mayReadIt = content?.isPrivate ? visible.wasKeyRefused : !visible.loginRequired;
    return { reason: visible.reason, isUnsure: visible.isIneligible ? false : !mayReadIt };
  }
  if (!isSamePost(job, visible.post, visible.topic.title))
    return { reason: withDetails({ code: 'leftForum' }, { code: 'idTaken' }), isUnsure: true };
  return visible;
}

/** Returns undefined if the post is still there, with its author's consent. */
export async function findMissingSource(
  deps: Deps,
  job: Job,
  visible: VisiblePost | MissingSource,
): Promise<MissingSource | undefined> {
  if ('reason' in visible) return visible;
  const { postId, ruleSnapshot } = job;
  const mayBeRefused = job.consent !== undefined || anyRuleAsksConsent(deps.settings);
  if (mayBeRefused && hasRefused(await deps.ledger.authorOf(visible.post), postId)) return CONSENT_WITHDRAWN;
  // A post that was found on Instagram after a restore has no snapshot of its rule.
  const { rules = [] } = deps.settings.accounts.find(({ id }) => id === job.accountId) ?? {};
  const needsConsent = ruleSnapshot?.needsConsent ?? rules.some((rule) => rule.needsConsent);
  if (!needsConsent || !deps.settings.forum.userFields.consent) return undefined;
  const consents = await fetchConsent(new Forum(deps), visible.post.username);
  if (consents) return undefined;
  return consents === false ? CONSENT_WITHDRAWN : { reason: { code: 'consentUnreadable' }, isUnsure: true };
}
