import * as z from 'zod';
import { fetchGroupMembers } from '../../../services/discourse/group-members.ts';
import { describeOpenMembership } from '../doctor/moderators.ts';
import type { ForumAdmin, ForumWithKey } from './forum-admin.ts';
import { type Confirm, type Step, StepRefusedError } from './step.ts';

const STAFF_MAY_MESSAGE = 2;
const WATCHING = 3;
/** Members and staff. */
const VISIBLE_TO_MEMBERS = 2;
const VISIBLE_TO_OWNERS = 4;

const groupResponse = z.object({
  group: z.object({
    id: z.number(),
    automatic: z.boolean(),
    public_admission: z.boolean(),
    default_notification_level: z.number(),
    messageable_level: z.number(),
    visibility_level: z.number(),
    members_visibility_level: z.number(),
  }),
});

type Group = z.infer<typeof groupResponse>['group'];

export interface WantedGroup {
  name: string;
  /** Its members can publish, so nobody may join it freely. */
  decides: boolean;
}

const findGroup = async (forum: ForumWithKey, name: string): Promise<Group | undefined> =>
  (await forum.find(`/groups/${encodeURIComponent(name)}.json`, groupResponse))?.group;

const memberNames = async (forum: ForumWithKey, name: string): Promise<string[]> =>
  (await fetchGroupMembers(forum, name)).flatMap(({ id, username }) => (id > 0 ? username : []));

/** What the admin must change before the bridge can work with the group. */
function describeProblems({ name, decides }: WantedGroup, group: Group): string[] {
  const where = `Under Manage > Interaction of the group "${name}",`;
  const isHidden = [group.visibility_level, group.members_visibility_level].includes(VISIBLE_TO_OWNERS);
  return [
    decides && describeOpenMembership(name, group),
    group.messageable_level < STAFF_MAY_MESSAGE &&
      `${where} set "Who can message this group" to "Only moderators and admins".`,
    decides && isHidden && `${where} let staff see the group and its members.`,
  ].filter((problem) => typeof problem === 'string');
}

async function requireMember({ forum, username }: ForumAdmin, name: string): Promise<void> {
  if (username && !(await memberNames(forum, name)).includes(username))
    throw new StepRefusedError(`The forum does not show ${username} in "${name}".`);
}

function createGroup(admin: ForumAdmin, wanted: WantedGroup): Step {
  const { forum, username } = admin;
  const { name } = wanted;
  return {
    subject: 'group',
    kind: 'planned',
    text: `Make the group "${name}"${username ? `, with ${username} as its first member` : ''}.`,
    byHand: `At ${forum.url}/g, make a group "${name}" that users cannot join freely, that moderators can see and message, and that has you as a member.`,
    async run() {
      await forum.write('POST', '/admin/groups.json', {
        group: {
          name,
          usernames: username,
          messageable_level: STAFF_MAY_MESSAGE,
          default_notification_level: WATCHING,
          visibility_level: VISIBLE_TO_MEMBERS,
          members_visibility_level: VISIBLE_TO_MEMBERS,
          public_admission: false,
        },
      });
      const group = await findGroup(forum, name);
      if (!group || describeProblems(wanted, group).length > 0)
        throw new StepRefusedError(`The forum does not show the group "${name}" as it was asked for.`);
      await requireMember(admin, name);
    },
  };
}

export async function planGroup(admin: ForumAdmin, wanted: WantedGroup, confirm: Confirm): Promise<Step[]> {
  const { forum, username } = admin;
  const { name } = wanted;
  const byHand = `Add the people who run the Instagram account at ${forum.url}/g/${encodeURIComponent(name)}.`;
  const addMembers: Step = { subject: 'group', kind: 'manual', text: byHand };
  const group = await findGroup(forum, name);
  if (!group) return username ? [createGroup(admin, wanted)] : [createGroup(admin, wanted), addMembers];

  const steps: Step[] = [
    { subject: 'group', kind: 'present', text: `The group "${name}" exists.` },
    ...describeProblems(wanted, group).map((text): Step => ({ subject: 'group', kind: 'manual', text })),
  ];
  if (group.automatic) return steps;
  const members = await memberNames(forum, name);
  if (!username || members.includes(username) || !(await confirm(`Add ${username} to the existing group "${name}"?`)))
    return members.length > 0 ? steps : [...steps, addMembers];
  const run = async () => {
    await forum.write('PUT', `/groups/${group.id}/members.json`, { usernames: username });
    await requireMember(admin, name);
  };
  return [...steps, { subject: 'group', kind: 'planned', text: `Add ${username} to "${name}".`, byHand, run }];
}
