import { createHash, createHmac, timingSafeEqual } from 'node:crypto';

/** Compares hashes of the two values, so the time taken does not depend on their lengths either. */
export function equalsInConstantTime(given: string | undefined, expected: string): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given ?? ''), digest(expected));
}

/** Checks a webhook's signature. Discourse and Meta use the same format. */
export const isSignedWith = (secret: string, body: Buffer, signature: string | undefined): boolean =>
  equalsInConstantTime(signature, `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`);

export const sha256Hex = (body: Buffer | string): string => createHash('sha256').update(body).digest('hex');
