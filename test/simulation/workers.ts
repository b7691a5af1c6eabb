import { BridgeError, InvalidStateError, messageOf, VersionConflictError } from '../../lambdas/domain/errors.ts';
import { QUEUE, TIMEOUT_SECONDS } from '../../lambdas/domain/settings/constants.ts';
import { MINUTE, SECOND } from '../../lambdas/domain/time.ts';
import { createWebhookApp } from '../../lambdas/features/inbound/webhooks.ts';
import { handleMessage } from '../../lambdas/handle-message.ts';
import { runScheduled } from '../../lambdas/scheduled-run.ts';
import type { Deps, PublisherDeps } from '../../lambdas/services/deps.ts';
import type { HttpResponse } from '../../lambdas/services/http/http.ts';
import { Ledger } from '../../lambdas/services/ledger/ledger.ts';
import type { Message } from '../../lambdas/services/queue.ts';
import { coldStart, type WarmInstance } from './cold-start.ts';
import { passThroughRenderer } from './media.ts';
import type { Mutant } from './mutants.ts';
import { bucketOf, changeCountsOf, httpOf, instantTableOf, queueOf, tableOf } from './ports.ts';
import type { Invocation } from './recording.ts';
import { Relay } from './relay.ts';
import type { World } from './world.ts';

type Role = 'poller' | 'publisher' | 'webhook' | 'operator';
type Task = (deps: PublisherDeps) => Promise<unknown>;

/** Runs the production use cases as Lambda would, and a person's commands beside them. */
export class Workers {
  #running = 0;
  readonly #warm: Record<Role, WarmInstance[]> = { poller: [], publisher: [], webhook: [], operator: [] };
  readonly #relay: Relay;
  readonly #earlierResponses = new Map<string, HttpResponse>();

  constructor(
    private readonly world: World,
    private readonly mutant: Mutant | undefined,
  ) {
    this.#relay = new Relay(world);
  }

  get isIdle(): boolean {
    return this.#running === 0 && this.#relay.isIdle && this.world.queue.size === 0;
  }

  poll(): void {
    const run = () =>
      this.#invoke('poller', (deps) => runScheduled(deps, { timeLeft: TIMEOUT_SECONDS.poller * SECOND }));
    run();
    if (this.world.hasDeliveryFault()) this.world.clock.after(this.world.random.logUniform(1, 3 * SECOND), run);
  }

  restart(): void {
    for (const instances of Object.values(this.#warm)) instances.length = 0;
  }

  command(task: Task): void {
    this.#invoke('operator', (deps) => deps.clock.check().then(() => task(deps)));
  }

  /** Dependencies for reading the ledger with no latency and no faults, so that the reader sees a single moment. */
  createReaderDeps(): Deps {
    const { instance, cached } = coldStart(this.world);
    const { queue } = this.world;
    const ports = { table: instantTableOf(this.world), http: httpOf(instance) };
    const { table, http } = { ...ports, ...this.mutant?.({ ...ports, isReader: true, earlier: new Map() }) };
    const clock = { ...cached.clock, now: this.world.now, check: async () => {} };
    return { ...cached, clock, http, ledger: new Ledger(table), changeCounts: this.world.changeCounts, queue };
  }

  /** Delivers a webhook that its sender has signed. */
  deliverWebhook(path: string, request: RequestInit): void {
    this.#invoke('webhook', async (deps) => {
      const { status } = await createWebhookApp(deps, deps.settings.webhooks).request(path, request);
      if (status !== 200) this.world.recording.unexpectedErrors.push(`${path} responded with ${status}.`);
    });
  }

  readonly #deliver = (): void => {
    const { queue, clock, random, trace } = this.world;
    for (let delivery = queue.receive(); delivery; delivery = queue.receive()) {
      const { message, finish } = delivery;
      if (this.world.hasDeliveryFault()) {
        trace?.(`FAULT the queue loses ${JSON.stringify(message)}`);
        finish();
        continue;
      }
      // A repeated message ignores its message group, so two workers can run on one account or one job.
      if (this.world.hasDeliveryFault())
        clock.after(random.logUniform(1, 10 * MINUTE), () => this.#handleMessage(message));
      clock.after(QUEUE.visibilitySeconds * SECOND, this.#deliver);
      this.#handleMessage(message, () => {
        finish();
        this.#deliver();
      });
    }
  };

  #handleMessage(message: Message, onSuccess?: () => void): void {
    const job = message.kind === 'job' ? message.id : undefined;
    this.#invoke('publisher', (deps) => handleMessage(deps, message), job, onSuccess);
  }

  #invoke(role: Role, task: Task, job?: string, onSuccess?: () => void): void {
    const { recording, scenario } = this.world;
    // A call that outlived its invocation may have crashed the instance since. A deploy replaces every instance.
    this.#warm[role] = this.#warm[role].filter(
      ({ instance, cached }) => !instance.isDead && cached.settings === this.world.deployedSettings,
    );
    const warm = this.#warm[role].pop() ?? coldStart(this.world);
    const { instance, cached } = warm;
    const name = `${role} ${recording.invocations.length}`;
    const invocation: Invocation = { name, startedAt: this.world.now(), job, hadFault: false, httpCalls: [] };
    recording.invocations.push(invocation);
    const timeout =
      (role === 'poller' || role === 'publisher') && scenario.endsAtTimeout
        ? TIMEOUT_SECONDS[role]
        : Number.POSITIVE_INFINITY;
    this.#running++;
    instance.begin(invocation, timeout * SECOND, () => this.#running--);

    const ports = { table: tableOf(instance), http: this.#relay.wrap(httpOf(instance), instance) };
    const { table, http } = { ...ports, ...this.mutant?.({ ...ports, earlier: this.#earlierResponses }) };
    const deps: PublisherDeps = {
      ...cached,
      http,
      ledger: new Ledger(table),
      changeCounts: changeCountsOf(instance),
      queue: queueOf(instance, this.#deliver),
      bucket: bucketOf(instance),
      renderer: passThroughRenderer,
    };
    task(deps).then(
      () => {
        instance.end();
        if (role !== 'operator') this.#warm[role].push(warm);
        onSuccess?.();
      },
      (error: unknown) => {
        instance.end();
        instance.log(`throws: ${messageOf(error)}`);
        // Lambda logs what a handler throws.
        recording.logs.push(messageOf(error));
        const isRefusal =
          role === 'operator' &&
          [InvalidStateError, VersionConflictError, BridgeError].some((kind) => error instanceof kind);
        const lacksTime = this.world.clockJump || invocation.httpCalls.some(({ status }) => status === undefined);
        const isClockUnknown = error instanceof BridgeError && lacksTime && /check its clock/.test(error.message);
        if (!isRefusal && !isClockUnknown && !invocation.hadFault)
          recording.unexpectedErrors.push(`${name} threw ${error}`);
      },
    );
  }
}
