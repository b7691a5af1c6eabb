import { setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';
import { Readable } from 'node:stream';
import { EnvHttpProxyAgent, request } from 'undici';
import type { Http } from './http.ts';

/** This must not contain a word such as "bot", or Discourse treats the bridge as a crawler. */
const USER_AGENT = 'discourse-instagram-bridge/1.0';

/**
 * By default Node gives each address of a host 250 ms, except the last. A distant host's IPv4 address can need longer,
 * and its IPv6 address may not work at all, as from Lambda.
 */
const CONNECT_ATTEMPT_MS = 2500;

export function network(): Http {
  setDefaultAutoSelectFamilyAttemptTimeout(CONNECT_ATTEMPT_MS);
  // This agent honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY.
  const dispatcher = new EnvHttpProxyAgent();
  return async ({ method, url, headers, body, timeout, signal }) => {
    const deadline = AbortSignal.timeout(Math.ceil(timeout));
    const response = await request(url, {
      dispatcher,
      method,
      headers: { 'user-agent': USER_AGENT, ...headers },
      body: typeof body === 'string' || Buffer.isBuffer(body) || !body ? body : Readable.from(body),
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    return {
      status: response.statusCode,
      headers: response.headers,
      body: response.body,
      discard: () => void response.body.on('error', () => {}).destroy(),
    };
  };
}
