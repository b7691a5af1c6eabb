import { BridgeError } from '../../lambdas/domain/errors.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { username } from '../../lambdas/domain/settings/values.ts';
import { describeOpenMembership, fetchGroup } from '../../lambdas/features/operate/doctor/moderators.ts';
import { NotAccessible } from '../../lambdas/services/discourse/client.ts';
import type { Forum } from '../../lambdas/services/discourse/forum.ts';
import { type Prompter, parseInput, readFlagOrAsk } from './prompts.ts';

export interface ModeratorFlags {
  moderators?: string;
}

/** Discourse allows 60 characters at most. A token or key that was pasted by mistake is longer. */
const groupName = username.refine(
  (name) => /^[\p{L}\p{M}\p{N}_.-]{1,60}$/u.test(name),
  'must be a group’s name as it is in the group’s address, such as instagram-team',
);

const OFFER = `
A forum group can see, edit and approve each post in a personal message, on a phone too.
This needs a forum user and an API key for the bridge. You can also set it up later.`;

const describeNeeds = (group: string) => `
Each post will wait until a member of "${group}" approves it. For that, the bridge needs:
  - a forum user of its own, who is a moderator and not an admin
  - that user’s API key, with the scopes global: read, topics: write and uploads: create
The group sees every post that a rule selects, even from a restricted category.`;

/** Many groups are hidden from visitors, so a group that cannot be found is left to `doctor`. */
async function refuseOpenGroup({ tell }: Prompter, forum: Forum, name: string): Promise<void> {
  const group = await fetchGroup(forum, name).catch((error: unknown) => {
    if (!(error instanceof BridgeError)) throw error;
  });
  if (!group || group instanceof NotAccessible) {
    return tell(`The group "${name}" cannot be seen from here. \`ig-bridge doctor\` checks it once the key is set.`);
  }
  const problem = describeOpenMembership(name, group);
  if (problem) throw new SettingsError(problem);
}

export async function askModerators(
  prompter: Prompter,
  flags: ModeratorFlags,
  forum: Forum,
): Promise<string | undefined> {
  if (prompter.ask && flags.moderators === undefined) prompter.tell(OFFER);
  const group = await readFlagOrAsk(prompter, {
    flag: '--moderators',
    given: flags.moderators,
    text: 'The group, or leave empty for none',
    async read(answer) {
      if (!answer) return undefined;
      const name = parseInput(groupName, answer);
      await refuseOpenGroup(prompter, forum, name);
      return name;
    },
  });
  if (group) prompter.tell(describeNeeds(group));
  return group;
}
