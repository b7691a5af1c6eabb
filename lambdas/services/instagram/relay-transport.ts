import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { BridgeError, isInternalError, messageOf } from '../../domain/errors.ts';
import { MINUTE, SECOND } from '../../domain/time.ts';
import { type Http, type HttpRequest, parseJson, readBytes } from '../http/http.ts';
import type { MediaHost } from '../media-host.ts';
import { startCallLog } from '../telemetry/call-log.ts';
import type { GraphDeps } from './graph.ts';
import { graphResponse, hostedResponse, type Operation, RELAY_HEADERS, relaySignature } from './relay-protocol.ts';
import type { Transport } from './transport.ts';

type RelayClientDeps = GraphDeps & { http: Http };

const ROUND_TRIP = 15 * SECOND;

async function sendRequest(deps: RelayClientDeps, endpoint: string, request: HttpRequest) {
  const logCall = startCallLog(deps, 'relay', endpoint);
  try {
    const response = await deps.http(request);
    const text = (await readBytes(response, 2 ** 22, 'The response')).toString();
    logCall(response.status === 200 ? 'info' : 'warn', { status: response.status });
    return { status: response.status, text };
  } catch (error) {
    if (isInternalError(error)) throw error;
    logCall('warn', { error: messageOf(error) });
    throw new BridgeError('transient', `The relay did not respond: ${messageOf(error)}`, { cause: error });
  }
}

async function callRelay<T>(
  deps: RelayClientDeps,
  url: string,
  operation: Operation,
  schema: z.ZodType<T>,
): Promise<T> {
  const { secrets, clock } = deps;
  const refusal = (message: string) => {
    secrets.forget('RELAY_SECRET');
    return new BridgeError('account', message, { badToken: true });
  };
  const secret = await secrets.get('RELAY_SECRET');
  if (!secret) throw refusal('The account has a relayUrl, and RELAY_SECRET is not set.');

  const body = JSON.stringify(operation);
  const [timestamp, nonce] = [String(Math.floor(clock.now() / SECOND)), randomUUID()];
  const headers = {
    'content-type': 'application/json',
    [RELAY_HEADERS.timestamp]: timestamp,
    [RELAY_HEADERS.nonce]: nonce,
    [RELAY_HEADERS.signature]: relaySignature(secret, timestamp, nonce, body),
  };
  const timeout = ROUND_TRIP + (operation.op === 'graph' ? operation.timeout : 0);
  const { status, text } = await sendRequest(deps, operation.op, {
    method: 'POST',
    url: `${url}/`,
    headers,
    body,
    timeout,
  });
  const response = status === 200 ? schema.safeParse(parseJson(text)) : undefined;
  if (response?.success) return response.data;
  const message = `The relay responded with HTTP ${status}: ${text.slice(0, 160)}`;
  if (status === 401 || status === 403)
    throw refusal(`${message} Check RELAY_SECRET on both sides, this machine’s clock, and graphUrl.`);
  throw new BridgeError('transient', message);
}

/** Sends Graph calls through the relay. After any error, the call may still have reached Meta. */
export const relayTransport =
  (deps: RelayClientDeps, url: string): Transport =>
  (call) =>
    callRelay(deps, url, { op: 'graph', ...call }, graphResponse);

/** Uploads each file directly to the relay's bucket, because a video is too large for a Lambda request. */
export const relayHost = (deps: RelayClientDeps, url: string): MediaHost => ({
  async put({ type, size, open }) {
    const { uploadUrl, ...hosted } = await callRelay(deps, url, { op: 'host', type, size }, hostedResponse);
    const headers = { 'content-type': type, 'content-length': String(size) };
    const { status } = await sendRequest(deps, 'upload', {
      method: 'PUT',
      url: uploadUrl,
      headers,
      body: open(),
      timeout: 4 * MINUTE,
    });
    if (status !== 200) throw new BridgeError('transient', `The relay’s bucket refused the file (HTTP ${status}).`);
    return hosted;
  },

  async remove(key) {
    await callRelay(deps, url, { op: 'delete', key }, z.object({}));
  },
});
