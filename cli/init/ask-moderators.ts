import { BridgeError } from '../../lambdas/domain/errors.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { username } from '../../lambdas/domain/settings/values.ts';
import { describeOpenMembership, fetchGroup } from '../../lambdas/features/operate/doctor/moderators.ts';
import { NotAccessible } from '../../lambdas/services/discourse/client.ts';
import type { Forum } from '../../lambdas/services/discourse/forum.ts';
import type { Prompter } from '../prompts.ts';
import { parseInput, readFlagOrAsk } from './read-input.ts';

export interface ModeratorFlags {
  moderators?: string;
}

/** Discourse allows 60 characters at most. A token or key that was pasted by mistake is longer. */
const groupName = username.refine(
  (name) => /^[\p{L}\p{M}\p{N}_.-]{1,60}$/u.test(name),
  'must be a group’s name as it is in the group’s address, such as instagram-team',
);

const OFFER = 'Should moderators approve each post first, with one tap in a forum message?';

/** Many groups are hidden from visitors, so a group that cannot be found is left to `forum-setup`. */
async function refuseOpenGroup(forum: Forum, name: string): Promise<void> {
  const group = await fetchGroup(forum, name).catch((error: unknown) => {
    if (!(error instanceof BridgeError)) throw error;
  });
  if (!group || group instanceof NotAccessible) return;
  const problem = describeOpenMembership(name, group);
  if (problem) throw new SettingsError(problem);
}

export async function askModerators(
  prompter: Prompter,
  flags: ModeratorFlags,
  forum: Forum,
): Promise<string | undefined> {
  if (flags.moderators === undefined && !(await prompter.ask?.confirm(OFFER, true))) return undefined;
  return readFlagOrAsk(prompter, {
    flag: '--moderators',
    given: flags.moderators,
    prompt: (ask) => ask.text('Their forum group, which is made if it is missing', 'instagram-team'),
    async read(answer) {
      if (!answer) return undefined;
      const name = parseInput(groupName, answer);
      await refuseOpenGroup(forum, name);
      return name;
    },
  });
}
