import { network } from '../http/network.ts';
import type { Settings } from '../settings/schema.ts';
import { type SecretStore, Secrets } from '../store/secrets.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { systemClock } from '../time/clock.ts';
import { MetaCheckedClock } from './checked-clock.ts';
import type { ClientDeps } from './deps.ts';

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
