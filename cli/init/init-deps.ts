import { checkSettings } from '../../lambdas/domain/settings/load.ts';
import { createClientDeps } from '../../lambdas/services/client-deps.ts';
import type { ClientDeps } from '../../lambdas/services/deps.ts';
import { type Environment, environmentSecretStore } from '../../server/environment-secret-store.ts';
import { telemetryFor } from '../logs.ts';

export const ACCOUNT = 'main';

export interface InitSettings {
  forum: { url: string; apiUsername?: string | undefined };
  graphUrl?: string | undefined;
  /** The chosen rule, once it is known. */
  rule?: object | undefined;
}

/** Builds the dependencies that `init` needs to call the forum and Instagram before a settings file exists. */
export function createInitDeps({ forum, graphUrl, rule }: InitSettings, secrets: Environment): ClientDeps {
  const settings = checkSettings({
    forum,
    accounts: { [ACCOUNT]: { id: '0', graphUrl } },
    rules: rule ?? { wholeForum: true },
  });
  return createClientDeps(settings, environmentSecretStore(secrets), telemetryFor({}));
}
