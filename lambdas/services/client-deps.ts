import type { Settings } from '../domain/settings/schema.ts';
import { systemClock } from '../domain/time.ts';
import { MetaCheckedClock } from './checked-clock.ts';
import type { ClientDeps } from './deps.ts';
import { network } from './http/network.ts';
import { type SecretStore, Secrets } from './secrets.ts';
import type { Telemetry } from './telemetry/telemetry.ts';

/** Uses the real network and the real clock. */
export function createClientDeps(settings: Settings, secretStore: SecretStore, telemetry: Telemetry): ClientDeps {
  const http = network();
  const clock = new MetaCheckedClock(systemClock, { settings, http, telemetry });
  return {
    settings,
    telemetry,
    clock,
    http,
    forumCache: {},
    secrets: new Secrets(secretStore, clock, telemetry.redactor),
  };
}
