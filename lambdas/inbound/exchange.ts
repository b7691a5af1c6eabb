import { createHash, createHmac, timingSafeEqual } from 'node:crypto';

/** A request from the public internet, with its body as the very bytes that were sent. */
export interface Inbound {
  method: string;
  path: string;
  query: URLSearchParams;
  /** Names in lower case. */
  headers: Record<string, string | undefined>;
  body: Buffer;
}

export interface Outbound {
  status: number;
  type: 'text/plain' | 'application/json';
  body: string;
}

export type Route = (request: Inbound) => Promise<Outbound>;

/** Meta's largest batch fits, and so does Discourse's longest post. */
export const MAX_BODY_BYTES = 4 * 2 ** 20;

export const plainAnswer = (status: number, body: string): Outbound => ({ status, type: 'text/plain', body });
export const jsonAnswer = (value: unknown): Outbound => ({
  status: 200,
  type: 'application/json',
  body: JSON.stringify(value),
});
export const TOO_LARGE = plainAnswer(413, 'The request is too large.');

/** In constant time, whatever the lengths. */
export function isSame(given: string | null | undefined, expected: string): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given ?? ''), digest(expected));
}

/** The form in which both Discourse and Meta sign a webhook. */
export const isSignedWith = (secret: string, body: Buffer, signature: string | undefined): boolean =>
  isSame(signature, `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`);

export const digestOf = (body: Buffer | string): string => createHash('sha256').update(body).digest('hex');
