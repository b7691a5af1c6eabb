import { isInternalError, messageOf } from '../../lambdas/domain/errors.ts';
import { type SecretName, tokenName } from '../../lambdas/domain/settings/constants.ts';
import type { ForumAdmin } from '../../lambdas/features/operate/forum-setup/forum-admin.ts';
import { createClientDeps } from '../../lambdas/services/client-deps.ts';
import { type Environment, environmentSecretStore } from '../../server/environment-secret-store.ts';
import { askAdminKey } from '../ask-admin-key.ts';
import { type ForumSetupOptions, type ForumSetupResult, prepareForum } from '../commands/forum-setup.ts';
import { telemetryFor } from '../logs.ts';
import type { ChosenSettings } from '../options.ts';
import type { Prompter } from '../prompts.ts';
import { openSecretStorage, type SecretStorage } from '../secret-storage.ts';
import { askToken } from './ask-account.ts';
import { previewNewestPost } from './first-preview.ts';

export interface Finished {
  /** The secrets that the installation has now. */
  stored: SecretName[];
  forumSetup: ForumSetupResult | undefined;
}

const FROM_ENVIRONMENT = ['DISCOURSE_API_KEY', 'DISCOURSE_USER_API_KEY', 'META_APP_SECRET'] as const;

/** A stored secret may belong to a bridge that is running, so only a person can replace it. */
async function storeSecret(prompter: Prompter, storage: SecretStorage, name: SecretName, value: string) {
  const present = await storage.read(name);
  if (present === value) return;
  const conflict = `Another ${name} is stored in ${storage.place}.`;
  if (present && !(await prompter.ask?.confirm(`${conflict} Replace it?`)))
    return prompter.warn(`${conflict} It was kept.`);
  await storage.write(name, value);
  prompter.tell(`${name} is stored in ${storage.place}.`);
}

/** The part of `init` after the settings: the secrets, the forum and a preview. It is safe to repeat. */
export async function finishSetup(
  options: ForumSetupOptions,
  prompter: Prompter,
  chosen: ChosenSettings,
  known: { secrets: Environment; admin?: ForumAdmin | undefined; hasAskedToken: boolean },
): Promise<Finished> {
  const { settings } = chosen;
  const secrets = { ...known.secrets };
  const storage = await openSecretStorage({ ...options, createsFile: true }, chosen, prompter);
  const tokens = settings.accounts.map((account) => tokenName(account.name));
  const stored: SecretName[] = [];
  for (const name of [...tokens, ...FROM_ENVIRONMENT]) {
    if (!storage) break;
    const isMissingToken =
      tokens.includes(name) && !known.hasAskedToken && !secrets[name] && !(await storage.read(name));
    const value = isMissingToken ? await askToken(prompter, `The secret ${name}`) : secrets[name]?.trim();
    if (value)
      await storeSecret(prompter, storage, name, value).catch((error: unknown) =>
        prompter.warn(`${name} could not be stored: ${messageOf(error)}`),
      );
    secrets[name] = (await storage.read(name)) ?? value;
    if (await storage.read(name)) stored.push(name);
  }

  const createDeps = () => createClientDeps(settings, environmentSecretStore(secrets), telemetryFor(options));
  const deps = createDeps();
  if (prompter.ask)
    prompter.tell('Next, the forum gets what the bridge needs. You see the plan before anything changes.');
  const admin = known.admin ?? (await askAdminKey(prompter, deps, secrets));
  const forumSetup =
    admin && (await prepareForum({ deps, prompter, admin, storage, environment: known.secrets }, options));
  if (forumSetup?.key) secrets.DISCOURSE_API_KEY = forumSetup.key;
  if (forumSetup?.storedIn) stored.push('DISCOURSE_API_KEY');

  await previewNewestPost(prompter, createDeps(), chosen.folder).catch((error: unknown) => {
    if (isInternalError(error)) throw error;
    prompter.warn(`No post could be previewed. ${messageOf(error)}`);
  });
  return { stored, forumSetup };
}
