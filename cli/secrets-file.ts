import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { SECRETS } from '../lambdas/domain/settings/constants.ts';
import { SettingsError } from '../lambdas/domain/settings/settings-error.ts';
import { writeDurably } from '../server/durable-files.ts';

/** A local bridge can keep its secrets beside its settings, in a format that systemd and a shell also read. */
export const secretsFileOf = (settingsFile = 'bridge.yaml'): string => `${settingsFile.replace(/\.ya?ml$/, '')}.env`;

const isSecretName = (name: string) => name.startsWith('INSTAGRAM_TOKEN_') || SECRETS.some((each) => each === name);

/** A service's user may be unable to read the file. The service manager then passes the secrets in the environment. */
function readText(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (error instanceof Error && 'code' in error) return undefined;
    throw error;
  }
}

/** Returns undefined if there is no file that this user can read. */
export function readSecretsFile(file: string): Record<string, string | undefined> | undefined {
  const text = readText(file);
  if (text === undefined) return undefined;
  return Object.fromEntries(Object.entries(parseEnv(text)).filter(([name]) => isSecretName(name)));
}

/** A variable that is already set wins over the file. */
export function loadSecretsFile(file: string, environment = process.env): void {
  for (const [name, value] of Object.entries(readSecretsFile(file) ?? {})) environment[name] ||= value;
}

export function writeSecret(file: string, name: string, value: string): void {
  if (value.includes("'")) throw new SettingsError(`${name} must not contain a quotation mark.`);
  const lines = (readText(file) ?? '# The bridge’s secrets. Never share or commit this file.').trimEnd().split('\n');
  const others = lines.filter((line) => !new RegExp(`^\\s*(?:export\\s+)?${name}\\s*=`).test(line));
  writeDurably(file, `${[...others, `${name}='${value}'`].join('\n')}\n`);
}
