import type { SecretStore } from '../../../lambdas/services/secrets.ts';

export function memorySecretStore(): SecretStore {
  const values = new Map<string, string>();
  return {
    read: async (name) => values.get(name),
    write: async (name, value) => void values.set(name, value),
  };
}
