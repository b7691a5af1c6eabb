import { describeTokenProblem, type TokenState } from '../../domain/account/token-expiry.ts';
import { toBridgeError } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { endedWithoutAnswer } from '../../domain/job/consent.ts';
import type { Job, State } from '../../domain/job/job.ts';
import { lastingReason } from '../../domain/job/review.ts';
import { warningsAfter } from '../../domain/job/warning.ts';
import { describeReason, ENGLISH_WORDING } from '../../domain/language/reason.ts';
import { alertGroups } from '../../domain/settings/alert-groups.ts';
import type { Account } from '../../domain/settings/schema.ts';
import type { Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchGroupMembers } from '../../services/discourse/group-members.ts';
import { inlineText, verbatim } from '../../services/discourse/markdown.ts';
import { type GroupMessage, messageGroup } from '../../services/discourse/writes.ts';
import { LEDGER_RESTORED } from '../operate/recent-warnings.ts';
import { describeWarnings } from './preview-text.ts';

/**
 * Sends alerts to moderators as forum messages. An alert links to a post but never quotes it, as the post may be
 * private.
 */

const ALERT_TITLES: Partial<Record<State, string>> = {
  review: 'awaits review before it goes to Instagram',
  failed: 'could not be published on Instagram',
  skipped: 'did not get its author’s consent for Instagram',
  held: 'may or may not be on Instagram',
  published: 'should come off Instagram',
};

/** Discourse's default limit for one message. */
const MAX_RECIPIENTS = 30;

const NEXT_STEP = 'Whoever runs the bridge can deal with it in `ig-bridge console`.';

/** Returns false if sending failed and should be retried. */
async function notify(
  deps: Deps,
  message: Omit<GroupMessage, 'group'>,
  findRecipients = async () => alertGroups(deps.settings),
): Promise<boolean> {
  try {
    const group = (await findRecipients()).join(',');
    if (group) await messageGroup(new Forum(deps), { ...message, group });
    return true;
  } catch (error) {
    const { kind, message: reason } = toBridgeError(error);
    if (kind === 'internal') deps.telemetry.logError(error);
    deps.telemetry.log('error', 'alert', { reason });
    return kind === 'permanent';
  }
}

/** The moderators get a job's thread. So its alert goes only to the others in `alerts.forumGroup`. */
async function findJobAlertRecipients(deps: Deps): Promise<string[]> {
  const {
    moderators,
    alerts: { forumGroup },
  } = deps.settings;
  if (!forumGroup || forumGroup === moderators) return [];
  if (!moderators) return [forumGroup];
  const forum = new Forum(deps);
  const [members, moderating] = [
    await fetchGroupMembers(forum, forumGroup),
    await fetchGroupMembers(forum, moderators),
  ];
  const others = members.filter(({ id }) => !moderating.some((each) => each.id === id));
  return others.length === members.length || others.length > MAX_RECIPIENTS
    ? [forumGroup]
    : others.map(({ username }) => username);
}

/** Sends the alert of a job that needs a person. Returns false if sending failed and should be retried. */
export async function sendJobAlert(deps: Deps, account: Account, job: Job): Promise<boolean> {
  const { alert, postId, status } = job;
  const needsPerson =
    status.state === 'skipped' ? endedWithoutAnswer(job) : status.state !== 'published' || status.removal;
  const summary = needsPerson && ALERT_TITLES[status.state];
  // One message tells of a restore for all jobs.
  if (!alert || !summary || lastingReason(job.review)?.code === 'ledgerRestored') return true;
  const raw = `[Post P${postId}](${deps.settings.forum.url}/p/${postId}) ${summary} (${verbatim(account.name)}).\n\n${verbatim(describeReason(job.reason))}\n\n${NEXT_STEP}`;
  return notify(deps, { id: hashOf(job.id, alert.since), title: `Post P${postId} ${summary}`, raw }, () =>
    findJobAlertRecipients(deps),
  );
}

/** Sends the warnings that nobody has been told. Returns false if sending failed and should be retried. */
export async function sendWarnings(deps: Deps, account: Account, job: Job): Promise<boolean> {
  const warnings = warningsAfter(job, job.warnedTo);
  if (warnings.length === 0) return true;
  const { postId, status } = job;
  const about = `[Post P${postId}](${deps.settings.forum.url}/p/${postId}) needs a look (${verbatim(account.name)}, ${status.state}).`;
  const raw = [about, ...describeWarnings(job, warnings, ENGLISH_WORDING), NEXT_STEP].join('\n\n');
  const message = {
    id: hashOf(job.id, 'warning', warnings.at(-1)?.at),
    title: `Instagram: please look at post P${postId}`,
    raw,
  };
  return notify(deps, message, () => findJobAlertRecipients(deps));
}

/** Every account has the same `noticedAt`, so one message is sent. Returns false if sending should be retried. */
export function notifyOfRestore(deps: Deps, noticedAt: number): Promise<boolean> {
  const older = deps.settings.moderators
    ? 'If a message about a post gets no new preview, the bridge has forgotten that post. Write a reply in that message to bring it back.'
    : NEXT_STEP;
  return notify(deps, {
    id: hashOf(deps.settings.name, 'restore', noticedAt),
    title: 'Instagram: the bridge’s records went back',
    raw: `${LEDGER_RESTORED}\n\n${older}`,
  });
}

export async function notifyOfStop(deps: Deps, account: Account): Promise<void> {
  if (alertGroups(deps.settings).length === 0) return;
  const state = await deps.ledger.account(account.id);
  const { stop } = state;
  if (!stop || stop.notified) return;
  const notified = await notify(deps, {
    id: hashOf(account.id, stop.since),
    title: 'Publishing to Instagram has stopped',
    raw: `The account ${verbatim(account.name)} has stopped. Posts wait, and go out once it works again.\n\n${inlineText(stop.reason)}\n\nPlease tell whoever runs the bridge.`,
  });
  if (!notified) return;
  await deps.ledger.accounts.change(state, (now) =>
    now.stop?.since === stop.since ? { ...now, stop: { ...now.stop, notified } } : now,
  );
}

/** Called at each check while the problem lasts. The message id stays the same, so the message is sent only once. */
export async function notifyOfTokenProblem(deps: Deps, account: Account, token: TokenState = {}): Promise<void> {
  const problem = describeTokenProblem(token, deps.clock.now());
  if (!problem) return;
  await notify(deps, {
    id: hashOf(account.id, 'renewal', token.tokenExpiry?.at ?? token.tokenRefresh?.failure?.since),
    title: 'Publishing to Instagram will stop',
    raw: `The account ${verbatim(account.name)} needs whoever runs the bridge.\n\n${verbatim(problem)}`,
  });
}
