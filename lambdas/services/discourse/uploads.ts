import { BridgeError, type ErrorDetail, type ErrorKind, isInternalError, messageOf } from '../../domain/errors.ts';
import { MINUTE } from '../../domain/time.ts';
import { bounded, header, retryAfter } from '../http/http.ts';
import { startCallLog } from '../telemetry/call-log.ts';
import type { Forum } from './forum.ts';

const MAX_REDIRECTS = 4;
const TIMEOUT = 2 * MINUTE;

const uploadError = (kind: ErrorKind, message: string, detail: ErrorDetail = {}) =>
  new BridgeError(kind, message, { ...detail, request: 'upload' });

/** The hosts that uploads may come from: the forum's, its logo's (usually the CDN), and `forum.mediaHosts`. */
export async function allowedHosts(forum: Forum): Promise<string[]> {
  const { logoUrl } = await forum.site();
  const own = [forum.url, logoUrl ?? forum.url].map((url) => new URL(url).host);
  return [...new Set([...own, ...forum.deps.settings.forum.mediaHosts])];
}

/**
 * Yields an upload's bytes. Unless `withKey` is set, the request is anonymous,
 * because a public post can embed a private upload.
 */
export async function* download(
  forum: Forum,
  source: string,
  withKey: boolean,
  maxBytes: number,
): AsyncGenerator<Uint8Array> {
  const { http, clock } = forum.deps;
  const { origin } = new URL(forum.url);
  const reader = withKey ? 'the bridge’s key' : 'an anonymous visitor';
  let url = new URL(source);

  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    if (url.origin !== origin && !(/^https?:$/.test(url.protocol) && (await allowedHosts(forum)).includes(url.host))) {
      const fix = `If the forum keeps its uploads there, add ${url.host} to forum.mediaHosts and retry.`;
      throw uploadError('permanent', `The file is on ${url.host}, which is not an allowed host. ${fix}`);
    }
    const headers = withKey && url.origin === origin ? await forum.credentials() : {};
    // A redirect's query is a signature, so only the host and path are logged.
    const logCall = startCallLog(forum.deps, 'uploads', `GET ${url.host}${url.pathname}`);
    try {
      const response = await http({ method: 'GET', url: url.href, headers, timeout: TIMEOUT });
      const { status } = response;
      logCall(status < 400 ? 'info' : 'warn', { status });
      const isWebPage = header(response, 'content-type')?.startsWith('text/html');
      if (status === 200 && !isWebPage) return yield* bounded(response, maxBytes, 'The file');

      response.discard();
      const location = header(response, 'location');
      if (status >= 300 && status < 400 && location) {
        url = new URL(location, url);
      } else if (status === 404 || status === 410) {
        throw uploadError('permanent', `The file is missing, or ${reader} may not see it (HTTP ${status}).`);
      } else {
        // A CDN or a firewall can refuse a good file for a while, with any status.
        const hint = status === 403 ? ` The file may be private, so that ${reader} may not see it.` : '';
        const message = `${url.host} responded with HTTP ${status}${isWebPage ? ' and a web page' : ''} instead of the file.${hint}`;
        throw uploadError('transient', message, { retryAfter: retryAfter(response, clock.now()) });
      }
    } catch (error) {
      if (error instanceof BridgeError || isInternalError(error)) throw error;
      logCall('warn', { error: messageOf(error) });
      throw uploadError('transient', `${url.host} did not send the file: ${messageOf(error)}`);
    }
  }
  throw uploadError('permanent', `The file’s address redirects more than ${MAX_REDIRECTS} times.`);
}
