import * as z from 'zod';
import { anyRuleAllowsPrivate } from '../../../domain/rules/match.ts';
import { NotAccessible } from '../../../services/discourse/client.ts';
import type { Forum } from '../../../services/discourse/forum.ts';
import { KEY_SCOPES } from '../../../services/discourse/key-scopes.ts';
import { type CheckResult, failed, ok, warning } from './finding.ts';

const flag = z.boolean().optional();
const currentUser = z
  .object({
    current_user: z.object({ id: z.number(), username: z.string(), admin: flag, moderator: flag, whisperer: flag }),
  })
  .transform(({ current_user: { moderator, ...user } }) => ({ ...user, staff: user.admin || moderator }));
const scopesResponse = z.object({ scopes: z.array(z.object({ resource: z.string(), action: z.string() })) });

export const keyUser = (forum: Forum) => forum.require('/session/current.json', currentUser);

/** Scopes are written as `topics: write`. Returns undefined if the forum does not list the key's scopes. */
export async function findMissingScopes(forum: Forum, needed: string[]): Promise<string[] | undefined> {
  const response = await forum.get('/session/scopes.json', scopesResponse, 'bridge');
  if (response instanceof NotAccessible) return undefined;
  const granted = response.scopes.map(({ resource, action }) => `${resource}: ${action}`);
  // A global key has no scopes.
  return granted.length === 0 ? [] : needed.filter((scope) => !granted.includes(scope));
}

export async function checkKey(forum: Forum): Promise<CheckResult> {
  const { accounts, forum: settings } = forum.deps.settings;
  if (!(await forum.hasKey())) {
    if (anyRuleAllowsPrivate(accounts)) {
      return failed('allowPrivate needs a key whose user can read those categories. Set DISCOURSE_API_KEY.');
    }
    return settings.apiUsername
      ? warning(
          'forum.apiUsername is set, but there is no key, so the forum is read anonymously. Set DISCOURSE_API_KEY.',
        )
      : ok('There is no API key, so the forum is read anonymously. That is enough for public posts.');
  }
  if ((await forum.hasAdminApiKey()) && (await findMissingScopes(forum, [...KEY_SCOPES.read]))?.length) {
    return failed('The key lacks the scope global: read. Run `ig-bridge forum-setup`, which makes a key that has it.');
  }
  const { username, admin } = await keyUser(forum);
  await forum.feed();
  if (!admin && username !== 'system') return ok(`The key reads as ${username}.`);
  return warning(
    `The key acts as ${username}, an admin, who can read every personal message. Give the bridge a user of its own, and a key for that user alone.`,
  );
}
