import type { Reach } from '../../lambdas/bridge/bridge.ts';
import { reachOf } from '../../lambdas/bridge/reach.ts';
import { checkSettings } from '../../lambdas/settings/load.ts';
import { type Environment, environmentVault } from '../../local/run/vault.ts';
import { telemetryFor } from '../logs.ts';

export const ACCOUNT = 'main';

export interface Known {
  forum: { url: string; apiUsername?: string | undefined };
  graphUrl?: string | undefined;
}

/** Enough of a bridge to ask the forum and Instagram, before there are settings. */
export function reachWith({ forum, graphUrl }: Known, secrets: Environment): Reach {
  const settings = checkSettings({
    forum,
    accounts: { [ACCOUNT]: { id: '0', graphUrl } },
    rules: { wholeForum: true },
  });
  return reachOf(settings, environmentVault(secrets), telemetryFor({}));
}
