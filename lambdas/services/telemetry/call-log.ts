import type { Clock } from '../../domain/time.ts';
import type { Fields, Level, Telemetry } from './telemetry.ts';

/** Starts timing a call to another service. The returned function logs the `call` event with its duration. */
export function startCallLog(
  { clock, telemetry }: { clock: Clock; telemetry: Telemetry },
  service: string,
  endpoint: string,
): (level: Level, fields: Fields) => void {
  const started = clock.now();
  return (level, fields) =>
    telemetry.log(level, 'call', { service, endpoint, durationMs: clock.now() - started, ...fields });
}
