import { type Bridge, instagramOf, type Reach } from '../../bridge/bridge.ts';
import { Forum } from '../../discourse/forum.ts';
import { messageOf } from '../../job/setback.ts';
import type { Account } from '../../settings/schema.ts';
import { checkAccountId, checkQuota } from './account.ts';
import { checkCategory } from './categories.ts';
import { checkExclusion, exclusionsIn } from './exclusions.ts';
import { type Finding, failed, find, unchecked, type Verdict } from './finding.ts';
import { checkForum } from './forum.ts';
import { checkKey } from './key.ts';
import { checkPermissions } from './permissions.ts';
import { checkPoller, checkPublishing } from './poller.ts';
import { checkProfileField } from './profile-fields.ts';
import { checkTag } from './tags.ts';
import { checkToken } from './token.ts';
import { checkUploadHost, sampleUploads } from './uploads.ts';
import { checkWriting, writersIn } from './writing.ts';

/** A bridge with its ledger, deployed or local. */
export interface Installation {
  bridge: Bridge;
  isRunning: boolean;
  checkContainer(account: Account): Promise<Verdict>;
}

/** Why there is no ledger to look at. */
export interface Absent {
  reason: string;
}

type Findings = AsyncGenerator<Finding>;

const after = (check: string, subject: string | null, cause: string): Finding => ({
  check,
  subject,
  ...unchecked(`Mend the ${cause} first.`),
});

async function* examineForum(reach: Reach): Findings {
  const { settings } = reach;
  const forum = new Forum(reach);
  for (const [check, look] of Object.entries({ forum: checkForum, key: checkKey })) {
    const finding = await find(check, null, () => look(forum));
    yield finding;
    if (finding.result === 'failed') return yield after('rules', null, check);
  }

  const rules = settings.accounts.flatMap((account) => account.rules);
  for (const name of new Set(rules.flatMap(({ categories }) => categories))) {
    const accounts = settings.accounts.filter((account) =>
      account.rules.some((rule) => rule.categories.includes(name)),
    );
    yield find('category', name, () => checkCategory(forum, name, accounts));
  }
  for (const name of new Set(rules.flatMap(({ tags }) => tags))) yield find('tag', name, () => checkTag(forum, name));
  for (const { kind, name } of exclusionsIn(rules))
    yield find('exclusion', name, () => checkExclusion(forum, kind, name));
  for (const [purpose, field] of Object.entries(settings.forum.userFields)) {
    if (field) yield find('profile field', purpose, () => checkProfileField(forum, field));
  }
  const writers = writersIn(settings);
  if (writers.length > 0) yield find('writing', writers.join(', '), () => checkWriting(forum));
  yield* examineUploads(forum);
}

async function* examineUploads(forum: Forum): Findings {
  const none = (verdict: Verdict) => ({ check: 'uploads', subject: null, ...verdict });
  try {
    const hosts = await sampleUploads(forum);
    if (hosts.length === 0) yield none(unchecked('None of the newest posts has a picture to try.'));
    for (const [host, samples] of hosts) {
      yield find('uploads', host, () => checkUploadHost(forum, host, samples, hosts.length === 1));
    }
  } catch (error) {
    yield none(failed(messageOf(error)));
  }
}

async function* examineAccount(reach: Reach, account: Account, installed: Installation | Absent): Findings {
  const { name } = account;
  const instagram = instagramOf(reach, account);
  const looks = { token: checkToken, permissions: checkPermissions, account: checkAccountId, quota: checkQuota };
  for (const [check, look] of Object.entries(looks)) {
    const finding = await find(check, name, () => look(instagram));
    yield finding;
    if (finding.result === 'failed' && check !== 'permissions') return yield after('container', name, check);
  }
  yield find('container', name, async () =>
    'reason' in installed ? unchecked(installed.reason) : installed.checkContainer(account),
  );
  if ('bridge' in installed) yield find('publishing', name, () => checkPublishing(installed.bridge, account));
}

/** Checks each link from the forum to Instagram in turn. It publishes nothing, and writes nothing to the forum. */
export async function* examine(reach: Reach, installed: Installation | Absent): Findings {
  const parts = [examineForum(reach), ...reach.settings.accounts.map((each) => examineAccount(reach, each, installed))];
  const cleaned = (finding: Finding) => ({ ...finding, message: reach.telemetry.redactor.clean(finding.message) });
  for (const part of parts) for await (const finding of part) yield cleaned(finding);
  yield find('poller', null, async () =>
    'reason' in installed ? unchecked(installed.reason) : checkPoller(installed.bridge, installed.isRunning),
  ).then(cleaned);
}
