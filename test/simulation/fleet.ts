import type { Workshop } from '../../lambdas/bridge/bridge.ts';
import { poll } from '../../lambdas/discover/poll.ts';
import { MINUTE, SECOND } from '../../lambdas/job/clock.ts';
import { messageOf, Setback } from '../../lambdas/job/setback.ts';
import { NotNow } from '../../lambdas/operate/decisions.ts';
import { work } from '../../lambdas/publish/work.ts';
import { QUEUE, TIMEOUT_SECONDS } from '../../lambdas/settings/names.ts';
import { Ledger, Overtaken } from '../../lambdas/store/ledger.ts';
import type { Message } from '../../lambdas/store/queue.ts';
import { Secrets } from '../../lambdas/store/secrets.ts';
import { type Fields, Telemetry } from '../../lambdas/telemetry/telemetry.ts';
import type { Invocation } from './evidence.ts';
import { Instance } from './instance.ts';
import type { Mutant } from './mutants.ts';
import { plainStudio } from './photos.ts';
import { bucketOf, httpOf, queueOf, tableOf, vaultOf } from './ports.ts';
import type { World } from './world.ts';

type Role = 'poller' | 'publisher' | 'operator';
type Task = (workshop: Workshop) => Promise<unknown>;

/** Async context slows every promise in the process, and adds only the job's id to a log line. */
class PlainTelemetry extends Telemetry {
  override about<T>(_: Fields, task: () => T): T {
    return task();
  }
}

/** What a function keeps between invocations, until it crashes. */
function coldStart(world: World) {
  const instance = new Instance(world);
  const clock = { now: world.now, sleep: (ms: number) => instance.sleep(ms), random: world.chance.next };
  const telemetry = new PlainTelemetry({
    log: (_, event, fields) => void world.evidence.logs.push(`${event} ${Object.values(fields).join(' ')}`),
    metric() {},
  });
  const secrets = new Secrets(vaultOf(instance), clock, telemetry.redactor);
  return { instance, kept: { clock, telemetry, secrets, memory: {} } };
}

/** Runs the production use cases as Lambda would, and a person's commands beside them. */
export class Fleet {
  #running = 0;
  readonly #warm: Record<Role, ReturnType<typeof coldStart>[]> = { poller: [], publisher: [], operator: [] };

  constructor(
    private readonly world: World,
    private readonly mutant: Mutant | undefined,
  ) {}

  get isIdle(): boolean {
    return this.#running === 0 && this.world.queue.size === 0;
  }

  poll(): void {
    const run = () => this.#invoke('poller', (bridge) => poll(bridge, { timeLeft: TIMEOUT_SECONDS.poller * SECOND }));
    run();
    if (this.#misdelivers()) this.world.timeline.after(this.world.chance.span(1, 3 * SECOND), run);
  }

  command(task: Task): void {
    this.#invoke('operator', task);
  }

  readonly #deliver = (): void => {
    const { queue, timeline, chance, trace } = this.world;
    for (let delivery = queue.receive(); delivery; delivery = queue.receive()) {
      const { message, finish } = delivery;
      if (this.#misdelivers()) {
        trace?.(`FAULT the queue loses ${JSON.stringify(message)}`);
        finish();
        continue;
      }
      // A repeat heeds no group, so it also puts two workers on one account or one job.
      if (this.#misdelivers()) timeline.after(chance.span(1, 10 * MINUTE), () => this.#work(message));
      timeline.after(QUEUE.visibilitySeconds * SECOND, this.#deliver);
      this.#work(message, () => {
        finish();
        this.#deliver();
      });
    }
  };

  #misdelivers(): boolean {
    return this.world.isStormy && this.world.chance.happens(this.world.scenario.deliveryFaultRate);
  }

  #work(message: Message, onSuccess?: () => void): void {
    const job = message.kind === 'job' ? message.id : undefined;
    this.#invoke('publisher', (workshop) => work(workshop, message), job, onSuccess);
  }

  #invoke(role: Role, task: Task, job?: string, onSuccess?: () => void): void {
    const { evidence, scenario } = this.world;
    const warm = this.#warm[role].pop() ?? coldStart(this.world);
    const { instance, kept } = warm;
    const name = `${role} ${evidence.invocations.length}`;
    const invocation: Invocation = { name, job, metFault: false, exchanges: [] };
    evidence.invocations.push(invocation);
    const timeout = role !== 'operator' && scenario.endsAtTimeout ? TIMEOUT_SECONDS[role] : Number.POSITIVE_INFINITY;
    this.#running++;
    instance.begin(invocation, timeout * SECOND, () => this.#running--);

    const ports = { table: tableOf(instance), http: httpOf(instance) };
    const { table, http } = { ...ports, ...this.mutant?.(ports) };
    const workshop: Workshop = {
      ...kept,
      settings: scenario.settings,
      http,
      ledger: new Ledger(table),
      queue: queueOf(instance, this.#deliver),
      bucket: bucketOf(instance),
      studio: plainStudio,
    };
    task(workshop).then(
      () => {
        instance.end();
        if (role !== 'operator') this.#warm[role].push(warm);
        onSuccess?.();
      },
      (error: unknown) => {
        instance.end();
        instance.say(`throws: ${messageOf(error)}`);
        // Lambda logs what a handler throws.
        evidence.logs.push(messageOf(error));
        const isRefusal = role === 'operator' && [NotNow, Overtaken, Setback].some((kind) => error instanceof kind);
        if (!isRefusal && !invocation.metFault) evidence.surprises.push(`${name} threw ${error}`);
      },
    );
  }
}
