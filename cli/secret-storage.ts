import { existsSync } from 'node:fs';
import { messageOf } from '../lambdas/domain/errors.ts';
import type { SecretStore } from '../lambdas/services/secrets.ts';
import { type ChosenSettings, dataFolder, type Options } from './options.ts';
import type { Prompter } from './prompts.ts';
import { readSecretsFile, secretsFileOf, writeSecret } from './secrets-file.ts';

/** The place where an installation keeps its secrets. */
export interface SecretStorage extends SecretStore {
  place: string;
}

const fileStorage = (file: string): SecretStorage => ({
  place: file,
  read: async (name) => readSecretsFile(file)?.[name],
  write: async (name, value) => writeSecret(file, name, value),
});

async function ssmStorage(bridgeName: string): Promise<SecretStorage> {
  // The AWS SDK is slow to load, and a local bridge does not need it.
  const [{ SSMClient }, { ssmSecretStore }, { commandClientOptions }] = await Promise.all([
    import('@aws-sdk/client-ssm'),
    import('../lambdas/services/aws/ssm.ts'),
    import('./aws-options.ts'),
  ]);
  const client = new SSMClient(commandClientOptions());
  const store = ssmSecretStore(client, bridgeName);
  await store.read('DISCOURSE_API_KEY');
  return { ...store, place: `AWS Parameter Store, under /${bridgeName}/ in ${await client.config.region()}` };
}

/** Returns undefined if AWS cannot be reached, or if a local bridge has its secrets only in the environment. */
export async function openSecretStorage(
  options: Options & { createsFile?: boolean },
  chosen: ChosenSettings,
  prompter: Prompter,
): Promise<SecretStorage | undefined> {
  if (dataFolder(options, chosen)) {
    const file = secretsFileOf(options.config);
    return readSecretsFile(file) || (options.createsFile && !existsSync(file)) ? fileStorage(file) : undefined;
  }
  return prompter
    .progress('Connecting to AWS', () => ssmStorage(chosen.settings.name))
    .catch((error: unknown) => {
      const fix = 'Sign in and set a region (AWS_PROFILE, AWS_REGION).';
      prompter.warn(`No secret can be stored, because AWS could not be reached: ${messageOf(error)}. ${fix}`);
      return undefined;
    });
}
