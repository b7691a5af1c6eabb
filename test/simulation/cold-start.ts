import { MetaCheckedClock } from '../../lambdas/services/checked-clock.ts';
import { Secrets } from '../../lambdas/services/secrets.ts';
import { type Fields, Telemetry } from '../../lambdas/services/telemetry/telemetry.ts';
import { bridgeTime } from './clock-jump.ts';
import { Instance } from './instance.ts';
import { httpOf, secretStoreOf } from './ports.ts';
import type { World } from './world.ts';

/** Async context slows every promise in the process, and adds only the job's id to a log line. */
class PlainTelemetry extends Telemetry {
  override withContext<T>(_: Fields, task: () => T): T {
    return task();
  }
}

/** Creates an instance and the state that it caches between invocations, until it crashes. */
export function coldStart(world: World) {
  const instance = new Instance(world);
  const telemetry = new PlainTelemetry({
    log(_, event, fields) {
      world.recording.logs.push(`${event} ${Object.values(fields).join(' ')}`);
      if (fields.class === 'internal') world.recording.unexpectedErrors.push(String(fields.reason));
    },
    metric() {},
  });
  const settings = world.deployedSettings;
  const machine = {
    now: () => bridgeTime(world),
    monotonic: world.now,
    sleep: (ms: number) => instance.sleep(ms),
    random: world.random.next,
  };
  const clock = new MetaCheckedClock(machine, { settings, telemetry, http: httpOf(instance) });
  const secrets = new Secrets(secretStoreOf(instance), clock, telemetry.redactor);
  return { instance, cached: { settings, clock, telemetry, secrets, forumCache: {} } };
}

export type WarmInstance = ReturnType<typeof coldStart>;
