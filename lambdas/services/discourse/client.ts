import type * as z from 'zod';
import { BridgeError, type ErrorKind, isInternalError, messageOf } from '../../domain/errors.ts';
import type { Settings } from '../../domain/settings/schema.ts';
import type { CheckedClock } from '../../domain/time.ts';
import { SECOND } from '../../domain/time.ts';
import {
  type Http,
  type HttpRequest,
  type HttpResponse,
  header,
  parseJson,
  readBytes,
  retryAfter,
} from '../http/http.ts';
import type { Secrets } from '../secrets.ts';
import { startCallLog } from '../telemetry/call-log.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { errorResponse } from './responses.ts';

export interface ForumDeps {
  settings: Settings;
  http: Http;
  secrets: Secrets;
  clock: CheckedClock;
  telemetry: Telemetry;
}

/** Who makes a request. `bridge` sends the forum's API key if one is set, and is anonymous otherwise. */
export type Reader = 'anonymous' | 'bridge';

/** The forum said clearly that the item does not exist, or that this reader may not see it. */
export class NotAccessible {
  constructor(readonly loginRequired: boolean) {}
}

/** The forum gave a bad response to this one request. Other requests may still work. */
export class BadResponseError extends BridgeError {
  constructor(
    kind: ErrorKind,
    message: string,
    readonly isBlocked = false,
  ) {
    super(kind, message, { request: 'forum' });
  }
}

export interface ForumResponse extends Pick<HttpResponse, 'status' | 'headers'> {
  isEmpty: boolean;
  json: unknown;
}

const EVERY_POST = { affectsEveryPost: true };
const TIMEOUT = 15 * SECOND;
const MAX_BYTES = 32 * 2 ** 20;

/** Sends requests to the forum's API. Throws a `BridgeError` unless the response is the data or a clear refusal. */
export class ForumClient {
  readonly url: string;

  /** `beforeRequest` may throw, to end a run that has used up its request budget. */
  constructor(
    readonly deps: ForumDeps,
    private readonly beforeRequest?: () => void,
  ) {
    this.url = deps.settings.forum.url;
  }

  /** The authentication headers, or none if no key is set. Send them only to the forum's own origin. */
  async credentials(): Promise<Record<string, string>> {
    const { secrets, settings } = this.deps;
    const { apiUsername } = settings.forum;
    const apiKey = await secrets.get('DISCOURSE_API_KEY');
    if (apiKey) return { 'api-key': apiKey, ...(apiUsername && { 'api-username': apiUsername }) };
    const userKey = await secrets.get('DISCOURSE_USER_API_KEY');
    return userKey ? { 'user-api-key': userKey } : {};
  }

  async hasKey(): Promise<boolean> {
    return Object.keys(await this.credentials()).length > 0;
  }

  /** Whether the key is DISCOURSE_API_KEY, which an admin made. Discourse stores `external_id` only for such a key. */
  async hasAdminApiKey(): Promise<boolean> {
    return 'api-key' in (await this.credentials());
  }

  get<T>(path: string, schema: z.ZodType<T>, reader: Reader): Promise<T | NotAccessible> {
    return this.#get(path, schema, reader, false);
  }

  async #get<T>(path: string, schema: z.ZodType<T>, reader: Reader, isKeyGood: boolean): Promise<T | NotAccessible> {
    const credentials = reader === 'bridge' ? await this.credentials() : {};
    const response = await this.#read(path, credentials);
    const isRefusal = [403, 404, 410].includes(response.status) && (response.json !== undefined || response.isEmpty);
    if (!isRefusal && (response.status !== 200 || response.json === undefined)) throw this.toError(path, response);

    if (Object.keys(credentials).length > 0 && !header(response, 'x-discourse-username')) {
      if (!isRefusal || header(response, 'set-cookie')?.includes('dosp=')) {
        const cause =
          'Discourse does that under heavy load. If it continues, check that no proxy removes the key or the X-Discourse-Username header.';
        throw new BridgeError(
          'transient',
          `The forum responded as if the bridge had sent no key. ${cause}`,
          EVERY_POST,
        );
      }
      if (!isKeyGood) {
        await this.#requireGoodKey(credentials);
        // The key may have been refused only until just now.
        return this.#get(path, schema, reader, true);
      }
    }
    if (isRefusal)
      return new NotAccessible(errorResponse.safeParse(response.json).data?.error_type === 'not_logged_in');

    const parsed = schema.safeParse(response.json);
    if (parsed.success) return parsed.data;
    const field = parsed.error.issues[0]?.path.join('.');
    throw new BadResponseError(
      'transient',
      `The forum’s response to ${endpointOf(path)} is not in Discourse’s format (at "${field}").`,
    );
  }

  /** Like `get`, but a refusal is an error. Use it for data that the bridge must have. */
  async require<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    const response = await this.get(path, schema, 'bridge');
    if (!(response instanceof NotAccessible)) return response;
    if (!response.loginRequired) {
      throw new BridgeError(
        'transient',
        `The forum refused ${endpointOf(path)}. Check forum.url, and the key’s scope.`,
        EVERY_POST,
      );
    }
    this.#forgetKeys();
    const fix = 'Set DISCOURSE_API_KEY, and name the categories to publish in a rule with allowPrivate.';
    throw new BridgeError('transient', `The forum requires login. ${fix}`, EVERY_POST);
  }

  /** Throws if a write was refused because of the key. The same write works once the admin has replaced the key. */
  async ruleOutBadKey(response: ForumResponse): Promise<void> {
    if (response.status === 403 && !header(response, 'x-discourse-username'))
      await this.#requireGoodKey(await this.credentials());
  }

  /** Checks the key itself, because a bad key gets the same 403 as a post that the key may not read. */
  async #requireGoodKey(credentials: Record<string, string>): Promise<void> {
    const response = await this.#read('/session/current.json', credentials);
    if (response.status === 200 && header(response, 'x-discourse-username')) return;
    if (response.status !== 403) throw this.toError('/session/current.json', response);
    this.#forgetKeys();
    const fix = 'Check that the key is not revoked, may read everything, and belongs to forum.apiUsername.';
    throw new BridgeError('transient', `The forum refuses the bridge’s key. ${fix}`, EVERY_POST);
  }

  #forgetKeys(): void {
    this.deps.secrets.forget('DISCOURSE_API_KEY');
    this.deps.secrets.forget('DISCOURSE_USER_API_KEY');
  }

  async #read(path: string, headers: Record<string, string>): Promise<ForumResponse> {
    // Discourse caches anonymous responses by URL for a minute. A unique parameter avoids that cache.
    const { clock } = this.deps;
    const unique = `${path.includes('?') ? '&' : '?'}_=${clock.now()}${Math.floor(clock.random() * 1e6)}`;
    const response = await this.send('GET', path + unique, { headers });
    // An external id redirects to its topic, and a category's list redirects when its slug has changed.
    const location = URL.parse(header(response, 'location') ?? '', this.url + path);
    // Behind a proxy that does not pass on the scheme, Discourse writes http:// for an https:// forum.
    if (location && this.url.startsWith('https:')) location.protocol = 'https:';
    const target = location?.href;
    const isMoved = [301, 302].includes(response.status) && target?.startsWith(`${this.url}/`);
    return target && isMoved ? this.send('GET', target.slice(this.url.length), { headers }) : response;
  }

  async send(method: 'GET' | 'POST' | 'PUT', path: string, options: Partial<HttpRequest>): Promise<ForumResponse> {
    this.beforeRequest?.();
    const { http } = this.deps;
    const logCall = startCallLog(this.deps, 'discourse', `${method} ${endpointOf(path)}`);
    try {
      const headers = { accept: 'application/json', ...options.headers };
      const response = await http({ timeout: TIMEOUT, ...options, method, url: this.url + path, headers });
      const text = (await readBytes(response, MAX_BYTES, 'The response')).toString();
      const json = parseJson(text);
      const { status } = response;
      const errorType = status >= 400 ? errorResponse.safeParse(json).data?.error_type : undefined;
      const code = header(response, 'discourse-rate-limit-error-code') ?? errorType;
      const level = status === 429 || status >= 500 ? 'warn' : 'info';
      logCall(level, { status, code, traceId: header(response, 'x-request-id') });
      return { status, headers: response.headers, isEmpty: text.trim() === '', json };
    } catch (error) {
      if (isInternalError(error)) throw error;
      if (!options.signal?.aborted) logCall('warn', { error: messageOf(error) });
      throw new BridgeError('transient', `The forum at ${this.url} did not respond: ${messageOf(error)}`, {
        cause: error,
        request: 'forum',
      });
    }
  }

  toError(path: string, response: ForumResponse): BridgeError {
    const { status, json } = response;
    if (status === 429 || status === 503) {
      const seconds = errorResponse.safeParse(json).data?.extras?.wait_seconds;
      const wait = retryAfter(response, this.deps.clock.now()) ?? (seconds && seconds * SECOND);
      const why = status === 429 ? 'is limiting the bridge’s requests' : 'is overloaded or read-only';
      // Discourse rounds to whole seconds, and an early request extends the block, so wait one second more.
      return new BridgeError('transient', `The forum ${why} (HTTP ${status}).`, {
        retryAfter: wait === undefined ? undefined : wait + SECOND,
        // A 503 without a wait can come from one slow page.
        ...(status === 429 || wait !== undefined ? EVERY_POST : { request: 'forum' }),
      });
    }
    const start = `The forum responded to ${endpointOf(path)} with`;
    if (status >= 300 && status < 400) {
      const target = URL.parse(header(response, 'location') ?? '', this.url);
      const fix = 'Check forum.url, and that a proxy in front of the forum passes on the Host header.';
      return new BridgeError('transient', `${start} a redirect to ${target?.origin}${target?.pathname}. ${fix}`, {
        request: 'forum',
      });
    }
    if (status >= 500) return new BadResponseError('transient', `${start} HTTP ${status}.`);
    const isBlocked = status === 403 || status === 401;
    const cause = isBlocked
      ? 'A firewall or crawler rule is blocking the bridge; ask the forum’s admin to allow discourse-instagram-bridge.'
      : 'Check forum.url, with its subfolder; the forum may also be down for maintenance.';
    return new BadResponseError(
      'transient',
      `${start} HTTP ${status} and a web page instead of JSON. ${cause}`,
      isBlocked,
    );
  }
}

const endpointOf = (path: string) => path.split('?')[0];
