import * as z from 'zod';
import { anyRuleAsksConsent } from '../../../domain/rules/match.ts';
import type { Settings } from '../../../domain/settings/schema.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { KEY_SCOPES } from '../../../services/discourse/key-scopes.ts';
import { findMissingScopes, keyUser } from './api-key.ts';
import { type CheckResult, failed, ok, unchecked } from './finding.ts';

const messageableResponse = z.object({ messageable: z.boolean() });

const writeBacks = ({ accounts }: Settings) => accounts.flatMap(({ rules }) => rules.map((rule) => rule.writeBack));
const hasLinkPage = ({ accounts }: Settings) => accounts.some(({ linkInBio }) => linkInBio);
const listOf = (items: string[]) => new Intl.ListFormat('en-GB').format(items);

/** The settings that make the bridge write to the forum. */
export const settingsThatWrite = (settings: Settings): string[] => [
  ...(settings.moderators ? ['moderators'] : []),
  ...(anyRuleAsksConsent(settings) ? ['askConsent'] : []),
  ...(settings.alerts.forumGroup ? ['alerts.forumGroup'] : []),
  ...(writeBacks(settings).some((kind) => kind !== 'off') ? ['writeBack'] : []),
  ...(hasLinkPage(settings) ? ['linkInBio'] : []),
];

export async function checkMessaging(forum: Forum, username: string, group: string): Promise<CheckResult> {
  const response = await forum.get(
    `/groups/${encodeURIComponent(group)}/messageable.json`,
    messageableResponse,
    'bridge',
  );
  if (response instanceof NotAccessible) return failed(`${username} can see no group "${group}". Check its name.`);
  if (response.messageable) return ok(`${username} may message "${group}".`);
  return failed(
    `${username} may not message "${group}". Check who can message it, under the group’s Manage > Interaction, and that the user may send messages.`,
  );
}

/** Asks the forum what the key may do. Nothing is written. */
export async function checkWriting(forum: Forum): Promise<CheckResult> {
  const { settings } = forum.deps;
  const { moderators, alerts } = settings;
  const sendsPreviews = moderators || anyRuleAsksConsent(settings);
  const needed = [
    ...KEY_SCOPES.read,
    ...KEY_SCOPES.post,
    ...(sendsPreviews || hasLinkPage(settings) ? KEY_SCOPES.upload : []),
    ...(hasLinkPage(settings) ? KEY_SCOPES.edit : []),
  ];
  const fix = `Run \`ig-bridge forum-setup\`, which makes a key that has ${listOf(needed)}. A global key works too.`;
  if (!(await forum.hasKey())) return failed(`There is no key to write with. ${fix}`);
  if ((sendsPreviews || alerts.forumGroup) && !(await forum.hasAdminApiKey())) {
    return failed(`The bridge cannot send its messages with a user key. ${fix}`);
  }
  const missing = await findMissingScopes(forum, needed);
  if (missing?.length) return failed(`The key lacks ${listOf(missing)}. ${fix}`);

  const { username, staff, whisperer } = await keyUser(forum);
  if (alerts.forumGroup) {
    const messaging = await checkMessaging(forum, username, alerts.forumGroup);
    if (messaging.result === 'failed') return messaging;
  }
  if (writeBacks(settings).includes('whisper')) {
    if (whisperer === false) {
      return failed(
        `${username} may not whisper. Add one of its groups to the site setting "whispers allowed groups".`,
      );
    }
    if (whisperer === undefined && !staff) {
      return unchecked(`${username} is not staff, so it can whisper only from a group in "whispers allowed groups".`);
    }
  }
  return missing ? ok(`${username} may write.`) : unchecked('The forum does not say whether this key may write.');
}
