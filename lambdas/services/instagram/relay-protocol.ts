import { createHmac } from 'node:crypto';
import * as z from 'zod';
import { KEY_PATTERN } from '../media-host.ts';

/**
 * The protocol between the bridge and its relay. They are deployed separately, so changes may only add to it.
 *
 * The one route is `POST /`, with a JSON body of up to 256 KB (else 413) that holds one operation (else 400).
 * A wrong signature, a used nonce, or a timestamp in Unix seconds that is over five minutes off gets 401.
 *
 * - `host` returns a presigned PUT for exactly that type and size, valid for five minutes, and a URL for Meta, valid
 *   for an hour. A file that gets no `delete` expires after two days.
 * - `graph` returns Meta's response. It gets 403 if `origin` is no account's `graphUrl` or the bridge never makes that
 *   call, 409 after the `deadline`, and 502 if Meta did not respond. `timeout` is in milliseconds. `deadline` is in Unix
 *   milliseconds, and only `media_publish` requires it.
 */

export const RELAY_HEADERS = {
  timestamp: 'x-relay-timestamp',
  nonce: 'x-relay-nonce',
  signature: 'x-relay-signature',
} as const;

export const relaySignature = (secret: string, timestamp: string, nonce: string, body: string | Buffer): string =>
  createHmac('sha256', secret).update(`${timestamp}\n${nonce}\n`).update(body).digest('hex');

const MAX_FILE_BYTES = 300 * 2 ** 20;

export const operationSchema = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('host'),
    type: z.enum(['image/jpeg', 'video/mp4', 'video/quicktime']),
    size: z.int().min(1).max(MAX_FILE_BYTES),
  }),
  z.object({ op: z.literal('delete'), key: z.string().regex(KEY_PATTERN) }),
  z.object({
    op: z.literal('graph'),
    method: z.enum(['GET', 'POST', 'DELETE']),
    origin: z.string(),
    path: z.string(),
    parameters: z.record(z.string(), z.string()),
    token: z.string().regex(/^\S+$/),
    timeout: z.number().min(1).max(60_000),
    deadline: z.number().optional(),
  }),
]);

export type Operation = z.infer<typeof operationSchema>;

export const hostedResponse = z.object({ key: z.string(), uploadUrl: z.string(), url: z.string() });
export const graphResponse = z.object({
  status: z.number(),
  headers: z.record(z.string(), z.string()),
  text: z.string(),
});
