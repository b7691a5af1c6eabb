import * as z from 'zod';
import { ALL_KEY_SCOPES } from '../../../services/discourse/key-scopes.ts';
import { findMissingScopes } from '../doctor/api-key.ts';
import { adminKeysPage, ForumWithKey, type KeyOwner } from './forum-admin.ts';
import type { ForumSetup } from './forum-setup.ts';
import { type Step, StepRefusedError } from './step.ts';

const DESCRIPTION = 'discourse-instagram-bridge';

const createdResponse = z.object({ key: z.object({ key: z.string().min(1) }) });
const keysResponse = z.object({
  keys: z.array(
    z.object({
      description: z.string().nullish(),
      last_used_at: z.string().nullish(),
      revoked_at: z.string().nullish(),
      user: z.object({ username: z.string() }).nullish(),
    }),
  ),
});

/** The key that the bridge has now, if the forum accepts it. */
export interface WorkingKey {
  forum: ForumWithKey;
  owner: KeyOwner;
}

const isSameName = (a: string | undefined, b: string) => a?.toLowerCase() === b.toLowerCase();

/** A new key is tried before it is handed over. So nobody has a key that was never used: its response was lost. */
async function hasHandedOverKey(forum: ForumWithKey, username: string): Promise<boolean> {
  const { keys = [] } = (await forum.find('/admin/api/keys.json', keysResponse)) ?? {};
  return keys.some(
    (key) =>
      key.description === DESCRIPTION &&
      key.last_used_at &&
      !key.revoked_at &&
      isSameName(key.user?.username, username),
  );
}

export async function planKey(setup: ForumSetup, username: string, working: WorkingKey | undefined): Promise<Step> {
  const { deps, admin, presentKey } = setup;
  const page = adminKeysPage(admin.forum.url);
  const isComplete = async (forum: ForumWithKey) => !(await findMissingScopes(forum, ALL_KEY_SCOPES))?.length;
  if (working && isSameName(working.owner.username, username) && (await isComplete(working.forum)))
    return { subject: 'key', kind: 'present', text: 'The bridge’s key has every scope that a feature needs.' };
  if (!presentKey && !setup.canStoreKey && (await hasHandedOverKey(admin.forum, username))) {
    const text = `${username} has a key from an earlier run. If you have lost it, revoke it at ${page} and run forum-setup again.`;
    return { subject: 'key', kind: 'present', text };
  }

  const old = working ? `a key of ${working.owner.username}, which you can then revoke` : 'which this forum refuses';
  return {
    subject: 'key',
    kind: 'planned',
    text: `Make a key for ${username}, with the scopes ${ALL_KEY_SCOPES.join(', ')}.${presentKey ? ` It replaces DISCOURSE_API_KEY, ${old}.` : ''}`,
    byHand: `At ${page}, make a key for the single user ${username} with the scope Global, and set DISCOURSE_API_KEY to it.`,
    async run() {
      const scopes = ALL_KEY_SCOPES.map((scope) => ({ scope_id: scope.replace(' ', '') }));
      const fields = { key: { description: DESCRIPTION, username, scope_mode: 'granular', scopes } };
      const key = createdResponse.safeParse(await admin.forum.write('POST', '/admin/api/keys.json', fields)).data?.key;
      const forum = key && new ForumWithKey(deps, key.key);
      if (!key || !forum || !isSameName((await forum.owner())?.username, username) || !(await isComplete(forum)))
        throw new StepRefusedError(`The new key "${DESCRIPTION}" does not work as it should, so revoke it.`);
      await setup.handOver(key.key);
    },
  };
}
