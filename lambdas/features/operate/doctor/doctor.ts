import { sendsLinks } from '../../../domain/account/periodic-tasks.ts';
import { messageOf } from '../../../domain/errors.ts';
import { exclusionsOf, KnownNames } from '../../../domain/rules/known-names.ts';
import type { Account } from '../../../domain/settings/schema.ts';
import { type ClientDeps, createInstagramClient, type Deps } from '../../../services/deps.ts';
import { Forum } from '../../../services/discourse/forum.ts';
import { checkAccountId, checkQuota } from './account.ts';
import { type AlarmTopic, checkAlarmMail } from './alarm-mail.ts';
import { checkKey } from './api-key.ts';
import { checkCategory } from './categories.ts';
import { runConsentChecks } from './consent.ts';
import { checkExclusion } from './exclusions.ts';
import { type CheckResult, type Finding, failed, runCheck, unchecked } from './finding.ts';
import { checkForum } from './forum.ts';
import { checkLinkInBio } from './link-in-bio.ts';
import { runModeratorChecks } from './moderators.ts';
import { checkPermissions } from './permissions.ts';
import { checkPoller, checkPublishing } from './poller-and-publishing.ts';
import { checkPrivateReplies } from './private-replies.ts';
import { checkProfileField } from './profile-fields.ts';
import { publishesUnseenReplies, warnOfUnseenReplies } from './replies.ts';
import { runScheduleAndLikesChecks } from './schedule-and-likes.ts';
import { checkTag } from './tags.ts';
import { checkToken } from './token.ts';
import { checkUploadHost, sampleUploads } from './uploads.ts';
import { checkWriting, settingsThatWrite } from './write-access.ts';

/** A bridge with its ledger, deployed or local. */
export interface Installation {
  deps: Deps;
  isRunning: boolean;
  /** Only a local bridge with `selfHost` has a public address of its own. */
  checkPublicAddress?(): Promise<CheckResult>;
  /** Only a deployed bridge has alarms. */
  alarmTopic?: AlarmTopic;
  checkContainer(account: Account): Promise<CheckResult>;
}

/** Says why the checks that need the ledger cannot run. */
export interface NotInstalled {
  reason: string;
}

type Findings = AsyncGenerator<Finding>;

const skippedAfter = (check: string, subject: string | null, cause: string): Finding => ({
  check,
  subject,
  ...unchecked(`Fix the ${cause} first.`),
});

async function* runForumChecks(deps: ClientDeps, installed: Installation | NotInstalled): Findings {
  const { settings } = deps;
  const forum = new Forum(deps);
  for (const [check, run] of Object.entries({ forum: checkForum, key: checkKey })) {
    const finding = await runCheck(check, null, () => run(forum));
    yield finding;
    if (finding.result === 'failed') return yield skippedAfter('rules', null, check);
  }

  const rules = settings.accounts.flatMap((account) => account.rules);
  for (const name of new Set(rules.flatMap(({ categories }) => categories))) {
    const accounts = settings.accounts.filter((account) =>
      account.rules.some((rule) => rule.categories.includes(name)),
    );
    yield runCheck('category', name, () => checkCategory(forum, name, accounts));
  }
  // Without a ledger, the names are looked up as if for the first time. What the checks learn is not stored.
  const loadNames = async () =>
    'deps' in installed ? installed.deps.ledger.knownNames.load(settings.accounts) : new KnownNames();
  for (const name of new Set(rules.flatMap(({ tags }) => tags)))
    yield runCheck('tag', name, async () => checkTag(forum, await loadNames(), name));
  for (const rule of rules.filter(publishesUnseenReplies))
    yield { check: 'replies', subject: rule.tags.join(', '), ...warnOfUnseenReplies(rule) };
  for (const exclusion of exclusionsOf(settings.accounts))
    yield runCheck('exclusion', exclusion.name, async () => checkExclusion(forum, await loadNames(), exclusion));
  for (const [purpose, field] of Object.entries(settings.forum.userFields)) {
    if (field) yield runCheck('profile field', purpose, () => checkProfileField(forum, field));
  }
  yield* runScheduleAndLikesChecks(forum);
  const writeSettings = settingsThatWrite(settings);
  if (writeSettings.length > 0) yield runCheck('writing', writeSettings.join(', '), () => checkWriting(forum));
  yield* runModeratorChecks(forum);
  yield* runConsentChecks(forum);
  for (const account of settings.accounts) {
    const category = account.linkInBio?.category;
    if (category) yield runCheck('link in bio', account.name, () => checkLinkInBio(forum, account, category));
  }
  yield* runUploadChecks(forum);
}

async function* runUploadChecks(forum: Forum): Findings {
  const none = (checkResult: CheckResult) => ({ check: 'uploads', subject: null, ...checkResult });
  try {
    const hosts = await sampleUploads(forum);
    if (hosts.length === 0) yield none(unchecked('None of the newest posts has a picture to try.'));
    for (const [host, samples] of hosts) {
      yield runCheck('uploads', host, () => checkUploadHost(forum, host, samples, hosts.length === 1));
    }
  } catch (error) {
    yield none(failed(messageOf(error)));
  }
}

async function* runSelfHostChecks({ settings }: ClientDeps, installed: Installation | NotInstalled): Findings {
  if (settings.selfHost && 'deps' in installed && installed.checkPublicAddress)
    yield runCheck('public address', settings.selfHost.url, installed.checkPublicAddress);
}

async function* runAlarmChecks({ settings }: ClientDeps, installed: Installation | NotInstalled): Findings {
  const { email } = settings.alerts;
  const topic = 'deps' in installed && installed.alarmTopic;
  if (email && topic) yield runCheck('alarm mail', email, () => checkAlarmMail(email, topic));
}

async function* runAccountChecks(deps: ClientDeps, account: Account, installed: Installation | NotInstalled): Findings {
  const { name } = account;
  const instagram = createInstagramClient(deps, account);
  const checks = { token: checkToken, permissions: checkPermissions, account: checkAccountId, quota: checkQuota };
  for (const [check, run] of Object.entries(checks)) {
    const finding = await runCheck(check, name, () => run(instagram));
    yield finding;
    if (finding.result === 'failed' && check !== 'permissions') return yield skippedAfter('container', name, check);
  }
  if (sendsLinks(account)) yield runCheck('linkOnComment', name, () => checkPrivateReplies(instagram));
  yield runCheck('container', name, async () =>
    'reason' in installed ? unchecked(installed.reason) : installed.checkContainer(account),
  );
  if ('deps' in installed) yield runCheck('publishing', name, () => checkPublishing(installed.deps, account));
}

/** Runs every check, from the forum to Instagram. It publishes nothing, and writes nothing to the forum. */
export async function* runChecks(deps: ClientDeps, installed: Installation | NotInstalled): Findings {
  const parts = [
    runForumChecks(deps, installed),
    runSelfHostChecks(deps, installed),
    ...deps.settings.accounts.map((each) => runAccountChecks(deps, each, installed)),
    runAlarmChecks(deps, installed),
  ];
  const cleaned = (finding: Finding) => ({ ...finding, message: deps.telemetry.redactor.clean(finding.message) });
  for (const part of parts) for await (const finding of part) yield cleaned(finding);
  yield runCheck('poller', null, async () =>
    'reason' in installed ? unchecked(installed.reason) : checkPoller(installed.deps, installed.isRunning),
  ).then(cleaned);
}
