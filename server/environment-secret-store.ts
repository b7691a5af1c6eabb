import { createHash } from 'node:crypto';
import type { SecretStore } from '../lambdas/services/secrets.ts';
import { stateFiles } from './state-files.ts';

export type Environment = Record<string, string | undefined>;

/** Picks the forum's keys, which are the only real secrets that a rehearsal may use. */
export const forumKeysOf = ({ DISCOURSE_API_KEY, DISCOURSE_USER_API_KEY }: Environment): Environment => ({
  DISCOURSE_API_KEY,
  DISCOURSE_USER_API_KEY,
});

/**
 * Reads secrets from the environment. A refreshed token is stored in the folder, and used until the environment's token
 * changes.
 */
export function environmentSecretStore(environment: Environment, folder?: string): SecretStore {
  const tokens = folder ? stateFiles(folder).tokens : undefined;
  const digest = (name: string) =>
    createHash('sha256')
      .update(environment[name]?.trim() ?? '')
      .digest('hex');
  return {
    async read(name) {
      const stored = tokens?.read()?.[name];
      return stored?.from === digest(name) ? stored.value : environment[name];
    },
    async write(name, value) {
      if (!tokens) throw new Error(`There is no data folder in which to keep ${name}.`);
      tokens.write({ ...tokens.read(), [name]: { from: digest(name), value } });
    },
  };
}
