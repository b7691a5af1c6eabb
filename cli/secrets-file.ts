import { readFileSync } from 'node:fs';
import { SECRETS } from '../lambdas/domain/settings/constants.ts';
import { SettingsError } from '../lambdas/domain/settings/settings-error.ts';
import { writeDurably } from '../server/durable-files.ts';

/** A local bridge can keep its secrets beside its settings, in a format that systemd and a shell also read. */
export const secretsFileOf = (settingsFile = 'bridge.yaml'): string => `${settingsFile.replace(/\.ya?ml$/, '')}.env`;

const isSecretName = (name: string) => name.startsWith('INSTAGRAM_TOKEN_') || SECRETS.some((each) => each === name);

const NAME = /^\s*(?:export\s+)?(\w+)/;
/** A value in single quotes, in double quotes or in none, and perhaps a comment. */
const VALUE = /^\s*=\s*(?:'([^']*)'|"([^"]*)"|([^'"‘“„\s].*?)??)(?:\s+#.*)?\s*$/;

/** A service's user may be unable to read the file. The service manager then passes the secrets in the environment. */
function readLines(file: string): string[] | undefined {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    if (error instanceof Error && 'code' in error) return undefined;
    throw error;
  }
  if (text.includes('\0')) throw new SettingsError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  return text.trimEnd().split(/\r\n?|\n/);
}

/**
 * Returns undefined if there is no file that this user can read. Node's `parseEnv` is not used, because it silently
 * drops a secret that follows an indented comment or a line of spaces.
 */
export function readSecretsFile(file: string): Record<string, string | undefined> | undefined {
  const secrets = readLines(file)?.flatMap((line, index): [string, string][] => {
    const [start = '', name = ''] = NAME.exec(line) ?? [];
    if (!isSecretName(name)) return [];
    const value = VALUE.exec(line.slice(start.length));
    if (!value)
      throw new SettingsError(`${file}, line ${index + 1}: Write this secret as ${name}='VALUE', on one line.`);
    return [[name, value[1] ?? value[2] ?? value[3] ?? '']];
  });
  return secrets && Object.fromEntries(secrets);
}

/** A variable that is already set wins over the file. */
export function loadSecretsFile(file: string, environment = process.env): void {
  for (const [name, value] of Object.entries(readSecretsFile(file) ?? {})) environment[name] ||= value;
}

export function writeSecret(file: string, name: string, value: string): void {
  if (value.includes("'")) throw new SettingsError(`${name} must not contain a quotation mark.`);
  const lines = readLines(file) ?? ['# The bridge’s secrets. Never share or commit this file.'];
  const others = lines.filter((line) => NAME.exec(line)?.[1] !== name);
  writeDurably(file, `${[...others, `${name}='${value}'`].join('\n')}\n`);
}
