import { messageOf } from '../../lambdas/domain/errors.ts';
import { MINUTE } from '../../lambdas/domain/time.ts';
import { createRelayApp, type RelayDeps } from '../../lambdas/features/inbound/relay.ts';
import type { Http, HttpRequest } from '../../lambdas/services/http/http.ts';
import type { Operation } from '../../lambdas/services/instagram/relay-protocol.ts';
import { directTransport, type GraphResponse } from '../../lambdas/services/instagram/transport.ts';
import { toHttpResponse } from '../direct-http.ts';
import { coldStart, type WarmInstance } from './cold-start.ts';
import type { Instance } from './instance.ts';
import { AWS_LATENCY, bucketOf, httpOf } from './ports.ts';
import type { HttpCall, Invocation } from './recording.ts';
import { RELAY_URL } from './scenario.ts';
import type { World } from './world.ts';

const LATENCY = 200;
/** A job makes many relay calls for each queue message, so each call gets a delivery fault less often. */
const FAULT_RATE_FACTOR = 0.25;
/** Meta accepts no idempotency key, so the bridge cannot be protected if the network repeats these after the relay. */
const UNREPEATABLE = /^POST \S+\/(?:media_publish|comments|replies)$/;

function relayDepsOf({ instance, cached }: WarmInstance): RelayDeps {
  const { world } = instance;
  const transport = directTransport(httpOf(instance));
  return {
    ...cached,
    // The relay runs on another machine.
    clock: { ...cached.clock, now: world.now },
    graphUrls: world.accounts.map(({ graphUrl }) => graphUrl),
    nonces: { put: (item) => instance.call('put nonce', AWS_LATENCY, () => world.nonces.put(item)) },
    bucket: { presignUpload: (file) => world.bucket.presignUpload(file), remove: bucketOf(instance).remove },
    async transport(call) {
      if (!UNREPEATABLE.test(`${call.method} ${call.path}`) && world.hasDeliveryFault(FAULT_RATE_FACTOR)) {
        instance.log(`FAULT ${call.method} ${call.path} is repeated`);
        await transport(call);
      }
      return transport(call);
    },
  };
}

interface RelayResponse {
  status: number;
  body: string;
}

async function invokeRelay(warm: WarmInstance, request: RequestInit): Promise<RelayResponse> {
  const response = await createRelayApp(relayDepsOf(warm)).request('/', request);
  return { status: response.status, body: await response.text() };
}

/** Runs the production relay as a separate function with its own faults, and simulates the network in front of it. */
export class Relay {
  #running = 0;
  readonly #warm: WarmInstance[] = [];

  constructor(private readonly world: World) {}

  get isIdle(): boolean {
    return this.#running === 0;
  }

  /** Handles a worker's requests to the relay, and passes all other requests to `direct`. */
  wrap(direct: Http, caller: Instance): Http {
    return (request) => (request.url === `${RELAY_URL}/` ? this.#callRelay(caller, request) : direct(request));
  }

  async #callRelay(caller: Instance, { method, headers = {}, body, timeout }: HttpRequest) {
    const { now, random } = this.world;
    const text = String(body);
    const operation: Operation = JSON.parse(text);
    const isGraph = operation.op === 'graph';
    const httpCall: HttpCall = isGraph
      ? { service: 'instagram', method: operation.method, path: operation.path, body: text, sentAt: now() }
      : { service: 'relay', method, path: operation.op, body: '', sentAt: now() };
    const { invocation } = caller;
    invocation.httpCalls.push(httpCall);

    const request = { method, headers: { ...headers, 'content-length': String(Buffer.byteLength(text)) }, body: text };
    const name = `relayed ${httpCall.method} ${httpCall.path}`;
    const response = await caller.call(name, LATENCY, async () => {
      const result = await this.#sendRequest(request, timeout, invocation);
      await caller.sleep(random.between(1, LATENCY));
      return result;
    });
    if (response?.status !== 200) caller.log(`${name} -> ${response?.body ?? 'no response in time'}`);
    if (!response) throw new Error('The request timed out.');

    const seen: GraphResponse =
      isGraph && response.status === 200 ? JSON.parse(response.body) : { status: response.status, text: response.body };
    Object.assign(httpCall, { respondedAt: now(), status: seen.status, responseBody: seen.text });
    return toHttpResponse({ ...response, headers: {} });
  }

  /**
   * Returns the first response, or undefined after the timeout. The relay keeps running after its caller has given up.
   */
  #sendRequest(request: RequestInit, timeout: number, caller: Invocation): Promise<RelayResponse | undefined> {
    const { world } = this;
    return new Promise((resolve) => {
      const serve = () => this.#serve(request, caller, resolve);
      serve();
      if (world.isFaultPhase) world.clock.after(timeout, () => resolve(undefined));
      if (!world.hasDeliveryFault(FAULT_RATE_FACTOR)) return;
      caller.hadFault = true;
      world.trace?.(`FAULT ${caller.name}’s request to the relay is repeated`);
      // An immediate repeat races with the original request for the nonce.
      if (world.random.happens(0.5)) serve();
      else world.schedule(world.random.logUniform(10, 10 * MINUTE), serve);
    });
  }

  #serve(request: RequestInit, caller: Invocation, respond: (response: RelayResponse) => void): void {
    const { recording } = this.world;
    const warm = this.#warm.pop() ?? coldStart(this.world);
    const { instance } = warm;
    const invocation: Invocation = {
      name: `relay for ${caller.name}`,
      startedAt: this.world.now(),
      job: undefined,
      hadFault: false,
      httpCalls: [],
    };
    this.#running++;
    instance.begin(invocation, Number.POSITIVE_INFINITY, () => {
      this.#running--;
      caller.hadFault ||= invocation.hadFault;
      // A Function URL gives this response when its function crashes or throws.
      respond({ status: 502, body: 'Bad Gateway' });
    });
    invokeRelay(warm, request).then(
      (response) => {
        respond(response);
        instance.end();
        this.#warm.push(warm);
      },
      (error: unknown) => {
        instance.end();
        recording.logs.push(messageOf(error));
        if (!invocation.hadFault) recording.unexpectedErrors.push(`${invocation.name} threw ${error}`);
      },
    );
  }
}
