import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { type Listening, listen } from '../server/listen.ts';

/** One HTTP request as plain data, so that the simulation can call a sandbox without a socket. */
export interface SandboxRequest {
  method: string;
  url: URL;
  /** Names in lower case. */
  headers: Record<string, string | undefined>;
  body?: Buffer | string | undefined;
}

export interface SandboxResponse {
  status: number;
  /** Names in lower case. */
  headers: Record<string, string>;
  body: Buffer | string;
}

/** Returning `'dropped'` closes the connection without a response. */
export type SandboxHandler = (request: SandboxRequest) => Promise<SandboxResponse | 'dropped'>;

/** A server dates every response by its own clock. */
export const withDate = (response: SandboxResponse | 'dropped', now: number): SandboxResponse | 'dropped' =>
  response === 'dropped'
    ? response
    : { ...response, headers: { ...response.headers, date: new Date(now).toUTCString() } };

export function serve(handler: SandboxHandler, port = 0): Promise<Listening> {
  const server = createServer(async (request, response) => {
    try {
      const result = await handler({
        method: request.method ?? 'GET',
        url: new URL(`http://${request.headers.host}${request.url}`),
        headers: Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)])),
        body: await buffer(request),
      });
      if (result === 'dropped') response.destroy();
      else response.writeHead(result.status, result.headers).end(result.body);
    } catch (error) {
      response.writeHead(500, { 'content-type': 'text/plain' }).end(`The sandbox failed: ${error}`);
    }
  });
  return listen(server, port);
}
