import type { Context, Hono } from 'hono';
import { isInternalError, messageOf } from '../../domain/errors.ts';
import { TABLE } from '../../domain/settings/constants.ts';
import { type Clock, SECOND } from '../../domain/time.ts';
import { parseJson } from '../../services/http/http.ts';
import {
  type Operation,
  operationSchema,
  RELAY_HEADERS,
  relaySignature,
} from '../../services/instagram/relay-protocol.ts';
import type { GraphCall, Transport } from '../../services/instagram/transport.ts';
import type { Table } from '../../services/ledger/table.ts';
import type { UploadHost } from '../../services/media-host.ts';
import type { Secrets } from '../../services/secrets.ts';
import { startCallLog } from '../../services/telemetry/call-log.ts';
import type { Telemetry } from '../../services/telemetry/telemetry.ts';
import { createPublicApp, limitBody, readRawBody } from './public-app.ts';
import { equalsInConstantTime, sha256Hex } from './signatures.ts';

export interface RelayDeps {
  /** The only origins to which the relay forwards calls. */
  graphUrls: string[];
  secrets: Secrets;
  nonces: Pick<Table, 'put'>;
  bucket: UploadHost;
  transport: Transport;
  clock: Clock;
  telemetry: Telemetry;
}

const MAX_BYTES = 256 * 1024;
const WINDOW_SECONDS = 300;

/** The calls that the bridge makes, as `METHOD /path` without the version. */
const ALLOWED_CALLS = [
  /^POST \/\d+\/(?:media|media_publish|comments|replies)$/,
  /^GET \/\d+(?:\/(?:content_publishing_limit|media|stories|comments|replies|insights))?$/,
  /^DELETE \/\d+$/,
  /^GET \/(?:refresh_access_token|debug_token|me|me\/(?:permissions|accounts|assigned_instagram_accounts))$/,
];

/** These parameters would turn an allowed call into a different call. */
const OVERRIDES = ['method', 'batch', 'ids'];

function isAllowedCall({ method, path, parameters }: GraphCall): boolean {
  const call = `${method} ${path.replace(/^\/v\d+\.\d+(?=\/)/, '')}`;
  const names = Object.keys(parameters).filter((name) => name !== 'appsecret_proof');
  // The only change that the bridge makes to an object is to hide a comment.
  if (/^POST \/\d+$/.test(call)) return names.join() === 'hide';
  // The only direct message that the bridge sends is a private reply to a comment.
  if (/^POST \/\d+\/messages$/.test(call))
    return names.join() === 'recipient,message' && /^\{"comment_id":"\d+"\}$/.test(parameters.recipient ?? '');
  return ALLOWED_CALLS.some((operation) => operation.test(call)) && !OVERRIDES.some((name) => names.includes(name));
}

/** Returns why the request is refused, or undefined to accept it. Only a signed request can cause a write. */
async function authenticate(
  { secrets, nonces, clock }: RelayDeps,
  headers: Record<string, string | undefined>,
  body: Buffer,
): Promise<string | undefined> {
  const secret = await secrets.get('RELAY_SECRET');
  const [timestamp = '', nonce = ''] = [headers[RELAY_HEADERS.timestamp], headers[RELAY_HEADERS.nonce]];
  const signature = headers[RELAY_HEADERS.signature];
  if (!secret || !nonce || !equalsInConstantTime(signature, relaySignature(secret, timestamp, nonce, body))) {
    return 'The signature is missing or wrong.';
  }
  if (!(Math.abs(clock.now() / SECOND - Number(timestamp)) <= WINDOW_SECONDS))
    return 'The timestamp is over five minutes off.';
  const expires = Math.ceil(Number(timestamp)) + 2 * WINDOW_SECONDS;
  const isFirstUse = await nonces.put({ pk: `nonce#${sha256Hex(nonce)}`, version: 1, [TABLE.expires]: expires });
  return isFirstUse ? undefined : 'The nonce has been used.';
}

async function forwardGraphCall(deps: RelayDeps, context: Context, call: GraphCall): Promise<Response> {
  if (!deps.graphUrls.includes(call.origin)) return context.text('The relay does not forward to that host.', 403);
  if (!isAllowedCall(call)) return context.text('The relay does not forward that call.', 403);
  const deadline = call.deadline ?? (call.path.endsWith('/media_publish') ? 0 : Number.POSITIVE_INFINITY);
  if (deps.clock.now() >= deadline) return context.text('The call’s deadline has passed.', 409);

  const logCall = startCallLog(deps, 'instagram', `${call.method} ${call.path}`);
  try {
    const response = await deps.transport(call);
    logCall('info', { status: response.status, traceId: response.headers['x-fb-trace-id'] });
    return context.json(response);
  } catch (error) {
    if (isInternalError(error)) throw error;
    logCall('warn', { error: messageOf(error) });
    return context.text('Meta did not respond.', 502);
  }
}

async function runOperation(deps: RelayDeps, context: Context, operation: Operation): Promise<Response> {
  if (operation.op === 'graph') return forwardGraphCall(deps, context, operation);
  if (operation.op === 'host') return context.json(await deps.bucket.presignUpload(operation));
  await deps.bucket.remove(operation.key);
  return context.json({});
}

/** Hosts files and forwards Graph calls, for a bridge that has no public address. The relay stores no token. */
export function createRelayApp(deps: RelayDeps): Hono {
  const app = createPublicApp();
  app.post('/', limitBody(MAX_BYTES), async (context) => {
    const body = await readRawBody(context);
    const reason = await authenticate(deps, context.req.header(), body);
    if (reason) {
      deps.telemetry.log('info', 'refused', { reason });
      return context.text(reason, 401);
    }
    const operation = operationSchema.safeParse(parseJson(body.toString())).data;
    return operation ? runOperation(deps, context, operation) : context.text('The operation cannot be read.', 400);
  });
  // The bridge checks its clock against this date.
  app.all('/', (context) => context.text('Use POST.', 405, { date: new Date(deps.clock.now()).toUTCString() }));
  return app;
}
