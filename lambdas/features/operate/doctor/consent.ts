import { anyRuleAsksConsent } from '../../../domain/rules/match.ts';
import { alertGroups } from '../../../domain/settings/alert-groups.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { keyUser } from './api-key.ts';
import { type CheckResult, type Finding, ok, runCheck, unchecked, warning } from './finding.ts';

async function checkAsking(forum: Forum): Promise<CheckResult> {
  const { settings } = forum.deps;
  const { id, username, admin, staff } = await keyUser(forum);
  const ownUser = 'Give the bridge a user of its own, who is a moderator and not an admin.';
  if (id < 0)
    return warning(`Members would be asked by ${username}, whom they know only for the forum’s notices. ${ownUser}`);
  if (admin)
    return warning(
      `${username} is an admin, so the bridge has to read everyone’s messages to find the answers. ${ownUser}`,
    );
  if (!staff) {
    return warning(
      `${username} is not a moderator, so the forum limits its messages and pictures, and it cannot ask members who have turned messages off. Grant moderation on the user’s admin page.`,
    );
  }
  if (alertGroups(settings).length > 0) return ok(`${username} can ask authors.`);
  return warning(
    'Nobody on the forum is told when an author does not answer, or says no to a post that is live. Set `moderators` or `alerts.forumGroup`.',
  );
}

/** Checks what `askConsent` needs, apart from the key's scopes. */
export async function* runConsentChecks(forum: Forum): AsyncGenerator<Finding> {
  if (!anyRuleAsksConsent(forum.deps.settings)) return;
  yield runCheck('askConsent', null, async () =>
    (await forum.hasAdminApiKey()) ? checkAsking(forum) : unchecked('Fix the key first.'),
  );
}
