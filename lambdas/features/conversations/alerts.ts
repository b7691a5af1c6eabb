import { reasonOfStop } from '../../domain/account/account-state.ts';
import { describeTokenProblem, expiresSoon, type TokenState } from '../../domain/account/token-expiry.ts';
import { toBridgeError } from '../../domain/errors.ts';
import { hashOf } from '../../domain/hash.ts';
import { endedWithoutAnswer } from '../../domain/job/consent.ts';
import type { Job, State } from '../../domain/job/job.ts';
import { lastingReason } from '../../domain/job/review.ts';
import { warningsAfter } from '../../domain/job/warning.ts';
import { formatLongTime } from '../../domain/language/format-time.ts';
import type { Reason, Wording } from '../../domain/language/reason.ts';
import { alertGroups } from '../../domain/settings/alert-groups.ts';
import type { Account } from '../../domain/settings/schema.ts';
import { timeZoneOf } from '../../domain/settings/time-zone.ts';
import type { Deps } from '../../services/deps.ts';
import { Forum } from '../../services/discourse/forum.ts';
import { fetchGroupMembers } from '../../services/discourse/group-members.ts';
import { inlineText, sayInMarkdown } from '../../services/discourse/markdown.ts';
import { type GroupMessage, messageGroup } from '../../services/discourse/writes.ts';
import { describeWarnings } from './preview-text.ts';

/**
 * Sends alerts to moderators as forum messages. An alert links to a post but never quotes it, as the post may be
 * private.
 */

const ALERT_OF_STATE = {
  review: 'alertReview',
  failed: 'alertFailed',
  skipped: 'alertNoConsent',
  held: 'alertHeld',
  published: 'alertOverstaying',
} as const;

type JobAlert = (typeof ALERT_OF_STATE)[keyof typeof ALERT_OF_STATE];
type AlertText = Pick<GroupMessage, 'title' | 'raw'>;

const alertOf = (state: State) => (ALERT_OF_STATE as Partial<Record<State, JobAlert>>)[state];

/** Discourse's default limit for one message. */
const MAX_RECIPIENTS = 30;

const describeNextStep = (wording: Wording) =>
  sayInMarkdown(wording, { code: 'alertNextStep', command: '`ig-bridge console`' });

/** The title is also the first line, where it links to the post. */
function writeJobAlert(
  { settings }: Deps,
  account: Account,
  { postId }: Job,
  wording: Wording,
  code: JobAlert | 'alertWarning',
  details: string[],
): AlertText {
  const post = wording.say({ code: 'alertPost', id: `P${postId}` });
  const heading = sayInMarkdown(wording, { code, post: `[${post}](${settings.forum.url}/p/${postId})` });
  return {
    title: wording.say({ code, post }),
    raw: [`${heading} (${inlineText(account.name)})`, ...details, describeNextStep(wording)].join('\n\n'),
  };
}

/** Returns false if sending failed and should be retried. */
async function notify(
  deps: Deps,
  id: string,
  write: (wording: Wording) => AlertText,
  findRecipients = async () => alertGroups(deps.settings),
): Promise<boolean> {
  try {
    const group = (await findRecipients()).join(',');
    const forum = new Forum(deps);
    if (group) await messageGroup(forum, { id, group, ...write(await forum.wording()) });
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
  const { alert, status } = job;
  const needsPerson =
    status.state === 'skipped' ? endedWithoutAnswer(job) : status.state !== 'published' || status.removal;
  const code = needsPerson && alertOf(status.state);
  // One message tells of a restore for all jobs.
  if (!alert || !code || lastingReason(job.review)?.code === 'ledgerRestored') return true;
  const write = (wording: Wording) =>
    writeJobAlert(deps, account, job, wording, code, [inlineText(wording.say(job.reason))]);
  return notify(deps, hashOf(job.id, alert.since), write, () => findJobAlertRecipients(deps));
}

/** Sends the warnings that nobody has been told. Returns false if sending failed and should be retried. */
export async function sendWarnings(deps: Deps, account: Account, job: Job): Promise<boolean> {
  const warnings = warningsAfter(job, job.warnedTo);
  if (warnings.length === 0) return true;
  const write = (wording: Wording) =>
    writeJobAlert(deps, account, job, wording, 'alertWarning', describeWarnings(job, warnings, wording, true));
  return notify(deps, hashOf(job.id, 'warning', warnings.at(-1)?.at), write, () => findJobAlertRecipients(deps));
}

/** Every account has the same `noticedAt`, so one message is sent. Returns false if sending should be retried. */
export function notifyOfRestore(deps: Deps, noticedAt: number): Promise<boolean> {
  return notify(deps, hashOf(deps.settings.name, 'restore', noticedAt), (wording) => {
    const nextStep = deps.settings.moderators ? wording.say('alertRestoreThreads') : describeNextStep(wording);
    return { title: wording.say('alertRestoreTitle'), raw: `${wording.say('alertRestore')}\n\n${nextStep}` };
  });
}

export async function notifyOfStop(deps: Deps, account: Account): Promise<void> {
  if (alertGroups(deps.settings).length === 0) return;
  const state = await deps.ledger.account(account.id);
  const { stop } = state;
  if (!stop || stop.notified) return;
  const notified = await notify(deps, hashOf(account.id, stop.since), (wording) => ({
    title: wording.say('alertStopTitle'),
    raw: `${sayInMarkdown(wording, { code: 'alertStop', account: inlineText(account.name) })}\n\n${inlineText(wording.say(reasonOfStop(stop)))}`,
  }));
  if (!notified) return;
  await deps.ledger.accounts.change(state, (now) =>
    now.stop?.since === stop.since ? { ...now, stop: { ...now.stop, notified } } : now,
  );
}

/** Sent once for each time that Meta begins to refuse private replies. */
export async function notifyOfLinkRefusal(deps: Deps, account: Account): Promise<void> {
  const state = await deps.ledger.account(account.id);
  const { linkRefusal } = state;
  if (!linkRefusal || linkRefusal.isTold) return;
  const isTold = await notify(deps, hashOf(account.id, 'links', linkRefusal.since), (wording) => ({
    title: wording.say('alertLinksTitle'),
    raw: sayInMarkdown(wording, { code: 'alertLinks', account: inlineText(account.name) }),
  }));
  if (!isTold) return;
  await deps.ledger.accounts.change(state, (now) =>
    now.linkRefusal?.since === linkRefusal.since ? { ...now, linkRefusal: { ...now.linkRefusal, isTold } } : now,
  );
}

/** Called at each check while the problem lasts. The message id stays the same, so the message is sent only once. */
export async function notifyOfTokenProblem(deps: Deps, account: Account, token: TokenState = {}): Promise<void> {
  const now = deps.clock.now();
  if (!describeTokenProblem(token, now, timeZoneOf(deps.settings, account))) return;
  const describe = ({ language }: Wording): Reason =>
    expiresSoon(token.tokenExpiry, now)
      ? { code: 'tokenEnds', time: formatLongTime(token.tokenExpiry.at, timeZoneOf(deps.settings, account), language) }
      : { code: 'tokenNotRenewed' };
  const id = hashOf(account.id, 'renewal', token.tokenExpiry?.at ?? token.tokenRefresh?.failure?.since);
  await notify(deps, id, (wording) => ({
    title: wording.say('alertTokenTitle'),
    raw: `${sayInMarkdown(wording, { code: 'alertToken', account: inlineText(account.name) })}\n\n${inlineText(wording.say(describe(wording)))}`,
  }));
}
