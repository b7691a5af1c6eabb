import type { Http, HttpResponse } from '../lambdas/services/http/http.ts';
import type { SandboxHandler, SandboxResponse } from '../sandbox/http.ts';

export const toHttpResponse = ({ status, headers, body }: SandboxResponse): HttpResponse => ({
  status,
  headers,
  body: [Buffer.from(body)],
  discard() {},
});

/** Calls a sandbox without a socket. A request for any other address goes to `network`. */
export function directHttp(sandboxes: { url: string; handle: SandboxHandler }[], network: Http): Http {
  const handlers = new Map(sandboxes.map(({ url, handle }) => [new URL(url).origin, handle]));
  return async (request) => {
    const { method, headers = {}, body } = request;
    const url = new URL(request.url);
    const handle = handlers.get(url.origin);
    if (!handle || (typeof body === 'object' && !Buffer.isBuffer(body))) return network(request);
    const response = await handle({ method, url, headers, body });
    if (response === 'dropped') throw new Error('other side closed');
    return toHttpResponse(response);
  };
}
