import * as z from 'zod';
import { NotAccessible } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { keyUser } from './api-key.ts';
import { type CheckResult, type Finding, failed, ok, runCheck, unchecked, warning } from './finding.ts';
import { checkMessaging } from './write-access.ts';

const WATCHING = 3;
const WATCHING_FIRST_POST = 4;
/** Admins, moderators, staff and trust level 4. Only staff can put a user in these. Their names are translated. */
const APPOINTED_GROUP_IDS = [1, 2, 3, 14];

const groupResponse = z
  .object({
    group: z.object({
      id: z.number(),
      automatic: z.boolean(),
      public_admission: z.boolean(),
      default_notification_level: z.number(),
    }),
  })
  .transform(({ group }) => group);
const membersResponse = z.object({ members: z.array(z.object({ id: z.number() })) });

type Group = z.infer<typeof groupResponse>;

const groupPath = (name: string) => `/groups/${encodeURIComponent(name)}`;

export const fetchGroup = (forum: Forum, name: string): Promise<Group | NotAccessible> =>
  forum.get(`${groupPath(name)}.json`, groupResponse, 'bridge');

/** Says how anyone could become a member, and so publish. Returns undefined if members have to be appointed. */
export function describeOpenMembership(name: string, group: Group): string | undefined {
  if (group.automatic && !APPOINTED_GROUP_IDS.includes(group.id)) {
    return `The forum adds users to "${name}" by itself, and each of them could publish to Instagram. Choose a group whose members you appoint.`;
  }
  if (!group.public_admission) return undefined;
  return `Anyone can join "${name}", and could then publish to Instagram. Stop users from joining freely, under the group’s Manage > Membership.`;
}

async function checkBotRole(forum: Forum): Promise<CheckResult> {
  const { id, username, admin, staff, whisperer } = await keyUser(forum);
  const ownUser = 'Give the bridge a user of its own, who is a moderator and not an admin.';
  if (id < 0) return failed(`The forum never notifies ${username}, so the bridge would miss every mention. ${ownUser}`);
  if (admin) {
    return warning(
      `${username} is an admin, so the bridge has to read everyone’s messages to find replies. ${ownUser}`,
    );
  }
  if (!staff) {
    return failed(
      `${username} is not a moderator, so the forum limits its messages and pictures. Grant moderation on the user’s admin page.`,
    );
  }
  const note = whisperer === false ? ' It cannot read whispers, so mention it in ordinary replies.' : '';
  return ok(`${username} is a moderator.${note}`);
}

async function checkGroup(forum: Forum, name: string): Promise<CheckResult> {
  const bot = await keyUser(forum);
  const group = await fetchGroup(forum, name);
  if (group instanceof NotAccessible) {
    return failed(
      `${bot.username} can see no group "${name}". Check its name, and who can see it, under the group’s Manage > Interaction.`,
    );
  }
  const openMembership = describeOpenMembership(name, group);
  if (openMembership) return failed(openMembership);
  const messaging = await checkMessaging(forum, bot.username, name);
  if (messaging.result === 'failed') return messaging;

  const page = await forum.get(`${groupPath(name)}/members.json`, membersResponse, 'bridge');
  if (page instanceof NotAccessible) {
    return failed(
      `${bot.username} cannot see who is in "${name}", so the bridge would obey nobody. Let staff see the members, under the group’s Manage > Interaction.`,
    );
  }
  if (!page.members.some(({ id }) => id > 0 && id !== bot.id)) {
    return failed(`"${name}" has no member who could decide. Add the people who run the Instagram account.`);
  }
  return checkNotifications(name, group);
}

/** The forum shows only the group's default, and not the level that each member has chosen. */
function checkNotifications(name: string, { default_notification_level: level }: Group): CheckResult {
  if (level === WATCHING) return ok(`"${name}" has members, who are notified of the bridge’s messages by default.`);
  const missed = level === WATCHING_FIRST_POST ? 'the bridge’s replies in a message' : 'the bridge’s messages';
  return warning(
    `By default, members of "${name}" get no notification of ${missed}. Set the default notification level to Watching, under the group’s Manage > Interaction, and ask the present members to watch the group’s inbox.`,
  );
}

/** Checks what the setting `moderators` needs, apart from the key's scopes. */
export async function* runModeratorChecks(forum: Forum): AsyncGenerator<Finding> {
  const name = forum.deps.settings.moderators;
  if (!name) return;
  if (!(await forum.hasAdminApiKey()))
    return yield { check: 'moderators', subject: name, ...unchecked('Fix the key first.') };
  yield runCheck('bot', null, () => checkBotRole(forum));
  yield runCheck('moderators', name, () => checkGroup(forum, name));
}
