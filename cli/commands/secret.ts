import { text } from 'node:stream/consumers';
import { SSMClient } from '@aws-sdk/client-ssm';
import { parameterName, SECRETS, tokenName } from '../../lambdas/domain/settings/constants.ts';
import { SettingsError } from '../../lambdas/domain/settings/settings-error.ts';
import { ssmSecretStore } from '../../lambdas/services/aws/ssm.ts';
import { commandClientOptions } from '../aws-options.ts';
import { cannotReachAws } from '../deployed-session.ts';
import { dataFolder, type Options, settingsFor } from '../options.ts';
import { questions } from '../prompts.ts';
import { readSecretsFile, secretsFileOf, writeSecret } from '../secrets-file.ts';
import { print, printJson } from '../terminal.ts';

const SSM_LIMIT = 4096;

/** The value is never an argument, which would leave it in the shell's history. */
export async function setSecret(typed: string, options: Options): Promise<void> {
  const chosen = settingsFor(options);
  const { settings } = chosen;
  const names = [...settings.accounts.map((account) => tokenName(account.name)), ...SECRETS];
  const name = names.find((each) => each === typed.toUpperCase());
  // The error does not repeat the input, which may be the secret itself.
  if (!name) throw new SettingsError(`That is not the name of a secret. Choose one of: ${names.join(', ')}.`);
  // RELAY_SECRET is the exception: a local bridge's relay can be deployed, and then reads that secret from SSM.
  const file = dataFolder(options, chosen) && name !== 'RELAY_SECRET' ? secretsFileOf(options.config) : undefined;
  if (file && !readSecretsFile(file)) {
    throw new SettingsError(
      `A local bridge reads its secrets from the environment, or from ${file}. Set ${name} there.`,
    );
  }

  const value = (process.stdin.isTTY ? await questions.secret(name) : await text(process.stdin)).trim();
  if (!value) throw new SettingsError(`No value was given for ${name}.`);
  if (/\p{Cc}/u.test(value) || value.length > SSM_LIMIT) {
    throw new SettingsError(`${name} must be one line of UTF-8 text, at most ${SSM_LIMIT} characters long.`);
  }

  if (file) {
    writeSecret(file, name, value);
    return options.json ? printJson({ file }) : print(`Stored ${name} in ${file}. Restart the bridge.`);
  }
  const ssm = new SSMClient(commandClientOptions());
  await ssmSecretStore(ssm, settings.name).write(name, value).catch(cannotReachAws);
  const [parameter, region] = [parameterName(settings.name, name), await ssm.config.region()];
  if (options.json) printJson({ parameter, region });
  else print(`Stored ${parameter} in ${region}. The bridge picks it up within 15 minutes.`);
}
