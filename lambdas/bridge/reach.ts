import { network } from '../http/network.ts';
import { systemClock } from '../job/clock.ts';
import type { Settings } from '../settings/schema.ts';
import { Secrets, type Vault } from '../store/secrets.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import type { Reach } from './bridge.ts';

/** The real network and the real clock. */
export const reachOf = (settings: Settings, vault: Vault, telemetry: Telemetry): Reach => ({
  settings,
  telemetry,
  clock: systemClock,
  http: network(),
  memory: {},
  secrets: new Secrets(vault, systemClock, telemetry.redactor),
});
