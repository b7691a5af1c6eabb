import { SettingsError } from '../lambdas/domain/settings/settings-error.ts';
import { adminKeysPage, type ForumAdmin, signInAsAdmin } from '../lambdas/features/operate/forum-setup/forum-admin.ts';
import type { ClientDeps } from '../lambdas/services/deps.ts';
import type { Environment } from '../server/environment-secret-store.ts';
import { readFlagOrAsk } from './init/read-input.ts';
import type { Prompter } from './prompts.ts';

/** Returns undefined if no key is given. The key stays in this process's memory. */
export function askAdminKey(
  prompter: Prompter,
  deps: ClientDeps,
  environment: Environment,
): Promise<ForumAdmin | undefined> {
  const given = environment.DISCOURSE_ADMIN_KEY?.trim() || undefined;
  if (prompter.ask && !given) {
    const page = adminKeysPage(deps.settings.forum.url);
    prompter.tell(`Make an admin’s key at ${page}\nChoose "Single user", your own username, and the scope "Global".`);
  }
  return readFlagOrAsk(prompter, {
    flag: 'DISCOURSE_ADMIN_KEY',
    given,
    prompt: (ask) => ask.secret('The admin’s key (not stored; leave empty to skip)'),
    read(key) {
      if (!key) return undefined;
      // Meta's token must not be sent to the forum.
      if (!/^[!-~]+$/.test(key) || /^(?:EAA|IGAA)/.test(key))
        throw new SettingsError('That is not a key of the forum. A key has 64 letters and digits.');
      return prompter.progress('Checking the key', () => signInAsAdmin(deps, key));
    },
  });
}
