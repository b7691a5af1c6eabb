import { BridgeError } from '../../domain/errors.ts';

export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  url: string;
  headers?: Record<string, string>;
  body?: string | Buffer | NodeJS.ReadableStream | undefined;
  /** The time limit for the request and its response together, in milliseconds. */
  timeout: number;
  signal?: AbortSignal | undefined;
}

export interface HttpResponse {
  status: number;
  /** Header names are in lower case. */
  headers: Record<string, string | string[] | undefined>;
  /** The caller must read the body, or call `discard`. */
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  discard(): void;
}

/** Sends one request. It never retries and never follows a redirect. */
export type Http = (request: HttpRequest) => Promise<HttpResponse>;

export const header = (response: Pick<HttpResponse, 'headers'>, name: string): string | undefined =>
  response.headers[name]?.toString();

/** Yields the body's chunks, and throws if they exceed `maxBytes`. `what` names the body in that error. */
export async function* bounded(response: HttpResponse, maxBytes: number, what: string): AsyncGenerator<Uint8Array> {
  const tooLarge = () =>
    new BridgeError('permanent', `${what} is over the limit of ${maxBytes / 2 ** 20} MB.`, { isTooLarge: true });
  if (Number(header(response, 'content-length')) > maxBytes) {
    response.discard();
    throw tooLarge();
  }
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    yield chunk;
  }
}

export async function readBytes(response: HttpResponse, maxBytes: number, what: string): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of bounded(response, maxBytes, what)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** Returns undefined if the text is not JSON, such as a proxy's error page. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Returns the wait in milliseconds. `Retry-After` can hold a number of seconds or a date. */
export function retryAfter(response: Pick<HttpResponse, 'headers'>, now: number): number | undefined {
  const value = header(response, 'retry-after') ?? '';
  const wait = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return wait >= 0 ? wait : undefined;
}
